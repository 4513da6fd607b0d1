package supervisor

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/homebase/homebase/internal/home"
)

const (
	logMegabytes = 10
	logBackups   = 3
)

// Each start ends with one of these in the log.
const (
	upMessage     = "mesh is up"
	failedMessage = "mesh failed"
)

func openLog(dir home.Dir) io.WriteCloser {
	return &lumberjack.Logger{Filename: dir.Log(), MaxSize: logMegabytes, MaxBackups: logBackups}
}

// StartFailure returns why the latest start failed, if it did so after a time.
func StartFailure(dir home.Dir, after time.Time) string {
	log, _ := os.ReadFile(dir.Log())
	at := bytes.LastIndex(log, []byte(failedMessage))
	if at <= bytes.LastIndex(log, []byte(upMessage)) {
		return ""
	}
	var record struct {
		Time  time.Time
		Error string
	}
	line := log[bytes.LastIndexByte(log[:at], '\n')+1:]
	if json.NewDecoder(bytes.NewReader(line)).Decode(&record) != nil || record.Time.Before(after) {
		return ""
	}
	return record.Error
}
