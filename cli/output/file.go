package output

import (
	"fmt"
	"io"
	"os"
)

// An outputFile is a regular file that standard output leads to. Unlike a pipe, it
// can give back what was written to it.
type outputFile struct {
	file  *os.File
	start int64 // its size before anything was written
}

// asOutputFile returns nil for a pipe, a terminal or any other device.
func asOutputFile(file *os.File) *outputFile {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return &outputFile{file: file, start: info.Size()}
}

// takeBack removes so many written bytes from the file's end. It reports false, and
// changes nothing, if someone else has written to the file too.
func (f *outputFile) takeBack(written int64) (bool, error) {
	info, err := f.file.Stat()
	if err != nil || info.Size() != f.start+written {
		return false, err
	}
	if err := f.file.Truncate(f.start); err != nil {
		return false, fmt.Errorf("replace the output that was written: %w", err)
	}
	_, err = f.file.Seek(f.start, io.SeekStart)
	return err == nil, err
}
