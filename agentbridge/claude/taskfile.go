package claude

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	// persistedLimit is where Claude cuts the file of a command that succeeded.
	persistedLimit = 64 << 20
	// overlapBytes is how much of what was read is compared before reading on.
	overlapBytes = 256
	endBytes     = 512 << 10
)

// trailer matches the line that Claude adds to a background command's file.
var trailer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\[(exited with code -?\d+|killed)\]\n$`) })

// A taskFile is the file that Claude has a command write to, as an output.Source.
// Holding it open keeps it readable after Claude has deleted it.
type taskFile struct {
	file *os.File
	id   string
	// foreground is set once the command has ended without a trailer of Claude's.
	foreground atomic.Bool

	// These belong to the reader.
	offset   int64
	overlap  []byte
	checksum uint32
	// persistedChecksum covers the part that survives the cut.
	persistedChecksum uint32
	restarted         bool
}

// openTaskFile never writes or links, either of which would fail the command.
func openTaskFile(id, path string) (*taskFile, error) {
	// Commands can write to its folder, so it could be anything.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("not a regular file"), file.Close())
	}
	return &taskFile{file: file, id: id}, nil
}

// Close implements output.Source.
func (f *taskFile) Close() error { return f.file.Close() }

func (f *taskFile) size() int64 {
	info, err := f.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// running reports whether Claude has yet to delete the file.
func (f *taskFile) running() bool {
	_, err := os.Lstat(f.file.Name())
	return err == nil
}

// section returns as much of a range as there is.
func (f *taskFile) section(offset, length int64) []byte {
	content := make([]byte, length)
	n, _ := f.file.ReadAt(content, offset)
	return content[:n]
}

// printed is the file's size without what Claude has added.
func (f *taskFile) printed() int64 {
	size := f.size()
	if f.foreground.Load() {
		return size
	}
	return size - int64(len(trailer().Find(f.section(max(0, size-overlapBytes), min(size, overlapBytes)))))
}

// ends returns all that was printed if that is short, and else its head and tail.
func (f *taskFile) ends() (content []byte, length int64) {
	length = f.printed()
	if length <= 2*endBytes {
		return f.section(0, length), length
	}
	content = fmt.Appendf(f.section(0, endBytes), "\n... %d bytes omitted ...\n", length-2*endBytes)
	return append(content, f.section(length-endBytes, endBytes)...), length
}

// Read implements output.Source.
func (f *taskFile) Read(buffer []byte) (int, error) {
	if string(f.section(f.offset-int64(len(f.overlap)), int64(len(f.overlap)))) != string(f.overlap) {
		if f.size() == persistedLimit {
			return 0, io.EOF
		}
		// `> /dev/stderr` empties the file. What came before is still worth having.
		f.offset = 0
		f.overlap = nil
		f.restarted = true
	}
	size := f.printed()
	if f.offset < persistedLimit {
		size = min(size, persistedLimit)
	}
	if size <= f.offset {
		return 0, io.EOF
	}
	n, err := f.file.ReadAt(buffer[:min(int64(len(buffer)), size-f.offset)], f.offset)
	f.offset += int64(n)
	f.checksum = crc32.Update(f.checksum, crc32.IEEETable, buffer[:n])
	if f.offset <= persistedLimit {
		f.persistedChecksum = f.checksum
	}
	f.overlap = append(f.overlap, buffer[max(0, n-overlapBytes):n]...)
	f.overlap = f.overlap[max(0, len(f.overlap)-overlapBytes):]
	return n, err
}

// intact reports whether what was read is what the file holds now. A command may
// have rewritten part of it between two reads.
func (f *taskFile) intact() bool {
	if f.size() == persistedLimit {
		return !f.restarted && f.sum(min(f.offset, persistedLimit)) == f.persistedChecksum
	}
	return !f.restarted && f.sum(f.offset) == f.checksum
}

func (f *taskFile) sum(length int64) uint32 {
	checksum := crc32.NewIEEE()
	_, _ = io.Copy(checksum, io.NewSectionReader(f.file, 0, length)) // A short read gives another sum.
	return checksum.Sum32()
}
