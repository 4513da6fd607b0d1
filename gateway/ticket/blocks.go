package ticket

import "io"

// A blockReader is an io.ReaderAt, for one goroutine, that holds one block of its
// source at a time.
type blockReader struct {
	fetch func(offset int64) ([]byte, error)
	start int64
	block []byte
}

func (b *blockReader) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at := offset + int64(n)
		if at < b.start || at >= b.start+int64(len(b.block)) {
			b.start = at
			if b.block, err = b.fetch(at); err != nil {
				return n, err
			}
			if len(b.block) == 0 {
				return n, io.ErrUnexpectedEOF
			}
		}
		n += copy(into[n:], b.block[at-b.start:])
	}
	return n, nil
}
