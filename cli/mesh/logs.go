package mesh

import (
	"bufio"
	"bytes"
	"context"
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
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const logPoll = 200 * time.Millisecond

// Logs returns `homebase logs`.
func Logs() *cobra.Command {
	command := &cobra.Command{Use: "logs", Short: "Show the log of all services", Args: cobra.NoArgs, Annotations: cli.LocalOnly("it reads the computer's data folder")}
	follow := command.Flags().BoolP("follow", "f", false, "keep printing new records")
	count := command.Flags().UintP("lines", "n", 200, "how many past records to print")
	request := command.Flags().String("request", "", "only the records of this request `id`")
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		log := &logReader{path: e.Dir.Log()}
		defer log.close()
		for first := true; ; first = false {
			records, err := log.next()
			missing := errors.Is(err, fs.ErrNotExist)
			if missing && first {
				return fault.NotFound.New("There is no log yet at %s.", log.path)
			}
			if err != nil && !missing {
				return err
			}
			if *request != "" {
				records = slices.DeleteFunc(records, func(record []byte) bool { return !bytes.Contains(record, []byte(`"request":"`+*request)) })
			}
			if first && uint(len(records)) > *count {
				records = records[uint(len(records))-*count:]
			}
			for _, record := range records {
				printRecord(e, record)
			}
			if !*follow || wait.Sleep(ctx, logPoll) != nil {
				return nil
			}
		}
	})
	return command
}

func printRecord(e *cli.Env, record []byte) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(record))
	decoder.UseNumber()
	if e.JSON || decoder.Decode(&fields) != nil {
		e.Out.JSON(record)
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
	e.Out.Line(style, "%s", view.Prose(line.String()))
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
		r.file, err = os.Open(r.path)
		if err != nil {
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
		records = append(records, bytes.TrimSpace(r.partial))
		r.partial = nil
	}
}

func (r *logReader) close() {
	_ = r.file.Close()
	r.file = nil
}
