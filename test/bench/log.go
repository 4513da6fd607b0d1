package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/test/rig"
)

const (
	lastLine = "FAIL internal/package7: connection refused"

	plainLine    = "12:%02d:%02d INFO compiled internal/package%d/source%d.go in %d ms\n"
	colouredLine = "\x1b[2m12:%02d:%02d\x1b[0m \x1b[32mINFO\x1b[0m compiled \x1b[1;36minternal/package%d\x1b[0m/source%d.go in %d ms\n"
)

// writeLog writes the project's file "log", of about size bytes and ending in lastLine.
func writeLog(world *rig.World, size int) error { return writeLogOf(world, plainLine, size) }

func writeLogOf(world *rig.World, format string, size int) error {
	file, err := os.Create(filepath.Join(world.Project, "log"))
	if err != nil {
		return err
	}
	log := bufio.NewWriterSize(file, 1<<20)
	for line, left := 0, size-200; left > 0; line++ {
		n, _ := fmt.Fprintf(log, format, line/60%60, line%60, line%997, line, line%89)
		left -= n
	}
	fmt.Fprintln(log, lastLine)
	return errors.Join(log.Flush(), file.Close())
}
