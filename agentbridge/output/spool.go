package output

import (
	"errors"
	"io"
	"os"
	"sync"
)

// A Spool is a Source for output that an agent pushes. It waits in a file that
// has no name, which a crash therefore cannot leave behind.
type Spool struct {
	folder string

	mu            sync.Mutex
	file          *os.File
	written, read int64
	err           error
}

// NewSpool returns a spool whose file, once it needs one, is in a folder.
func NewSpool(folder string) *Spool { return &Spool{folder: folder} }

// Add appends text. After a failure it drops all that follows, and the reader
// gets the error where the text is missing.
func (s *Spool) Add(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil && s.err == nil {
		s.file, s.err = os.CreateTemp(s.folder, "spool")
		if s.err == nil {
			s.err = os.Remove(s.file.Name())
		}
	}
	if s.err == nil {
		var n int
		n, s.err = s.file.WriteString(text)
		s.written += int64(n)
	}
}

// Read implements Source.
func (s *Spool) Read(buffer []byte) (int, error) {
	s.mu.Lock()
	file, waiting, err := s.file, s.written-s.read, s.err
	s.mu.Unlock()
	switch {
	case waiting == 0 && err != nil:
		return 0, err
	case waiting == 0:
		return 0, io.EOF
	}
	n, err := file.ReadAt(buffer[:min(int64(len(buffer)), waiting)], s.read)
	s.read += int64(n) // Only the reader uses it.
	return n, err
}

// Close implements Source.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = errors.Join(s.err, os.ErrClosed)
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
