package mesh

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const logPoll = 200 * time.Millisecond

// Logs returns `homebase logs`.
func (a *App) Logs() *cobra.Command {
	var (
		follow  bool
		count   uint
		request string
	)
	command := &cobra.Command{Use: "logs", Short: "Show the log of all services", Args: cobra.NoArgs, Annotations: cli.LocalOnly("it reads the computer's data folder")}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new records")
	command.Flags().UintVarP(&count, "lines", "n", 200, "how many past records to print")
	command.Flags().StringVar(&request, "request", "", "only the records of this request `id`")
	command.RunE = func(command *cobra.Command, _ []string) error {
		log := &logReader{path: a.Dir.Log()}
		defer log.close()
		for first := true; ; first = false {
			records, err := log.next()
			if errors.Is(err, fs.ErrNotExist) && first {
				return fault.NotFound.New("There is no log yet at %s.", log.path)
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if request != "" {
				records = slices.DeleteFunc(records, func(record []byte) bool { return !bytes.Contains(record, []byte(`"request":"`+request)) })
			}
			if first && uint(len(records)) > count {
				records = records[uint(len(records))-count:]
			}
			for _, record := range records {
				a.printRecord(record)
			}
			if !follow || wait.Sleep(command.Context(), logPoll) != nil {
				return nil
			}
		}
	}
	return command
}

func (a *App) printRecord(record []byte) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(record))
	decoder.UseNumber()
	if a.JSON || decoder.Decode(&fields) != nil {
		a.Out.JSON(record)
		return
	}
	var line strings.Builder
	fmt.Fprintf(&line, "%.23s %-5s %-11s %s", fields["time"], fields["level"], fields["process"], fields["msg"])
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"time", "level", "process", "msg"}, key) {
			fmt.Fprintf(&line, " %s=%v", key, fields[key])
		}
	}
	style := view.Plain
	if fields["level"] != "INFO" {
		style = view.Yellow
	}
	a.Out.Line(style, "%s", view.Prose(line.String()))
}

// startFailure returns why the latest start failed, if it did so after a time.
func (a *App) startFailure(after time.Time) string {
	log, _ := os.ReadFile(a.Dir.Log())
	at := bytes.LastIndex(log, []byte(supervisor.FailedMessage))
	if at <= bytes.LastIndex(log, []byte(supervisor.UpMessage)) {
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

// A logReader follows a log through its rotations.
type logReader struct {
	path    string
	file    *os.File
	partial []byte
}

// next returns the whole lines that were written since the last call.
func (r *logReader) next() (records [][]byte, err error) {
	if r.file == nil {
		if r.file, err = os.Open(r.path); err != nil {
			return nil, err
		}
	}
	// Asked before reading, so that nothing is written after our last read.
	reading, _ := r.file.Stat()
	current, _ := os.Stat(r.path)
	if !os.SameFile(reading, current) {
		defer r.close()
	}
	for lines := bufio.NewReader(r.file); ; {
		line, err := lines.ReadBytes('\n')
		r.partial = append(r.partial, line...)
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		records, r.partial = append(records, bytes.TrimSpace(r.partial)), nil
	}
}

func (r *logReader) close() {
	_ = r.file.Close()
	r.file = nil
}
