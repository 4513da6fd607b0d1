package byterange

import "io"

// Blocks is an io.ReaderAt, for one goroutine, over a source that comes a block at a
// time. It does not know where that ends, so put it in an io.SectionReader.
type Blocks struct {
	// Fetch returns the block that starts at an offset.
	Fetch func(offset int64) ([]byte, error)
	// Held is the latest block. A caller that has the first may put it here.
	Held  []byte
	start int64
}

// ReadAt implements io.ReaderAt.
func (b *Blocks) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at := offset + int64(n)
		if at < b.start || at >= b.start+int64(len(b.Held)) {
			b.start = at
			b.Held, err = b.Fetch(at)
			if err != nil {
				return n, err
			}
			if len(b.Held) == 0 {
				return n, io.ErrUnexpectedEOF
			}
		}
		n += copy(into[n:], b.Held[at-b.start:])
	}
	return n, nil
}
