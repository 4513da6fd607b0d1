package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// From https://sqlite.org/fileformat.html.
const (
	fileHeaderBytes  = 100
	logHeaderBytes   = 32
	frameHeaderBytes = 24

	// The first byte of a b-tree page.
	interiorIndex, interiorTable = 2, 5
	leafIndex, leafTable         = 10, 13

	// Overflow and freelist pages begin with a page number, whose first byte is below all
	// of those in a file of fewer pages than this.
	maxPlainPages = 1 << 25
)

const pagesPerRead = 64

// A pageFile is a database's file, while SQLite does not write to it.
type pageFile struct {
	*os.File
	pageBytes, pageCount int64
	// hasPlainPages is set if a page's first byte tells whether it belongs to a b-tree.
	hasPlainPages bool
	buffer        []byte
}

func readPageFile(file *os.File) (pageFile, error) {
	var header [fileHeaderBytes]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return pageFile{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return pageFile{}, err
	}
	f := pageFile{File: file, pageBytes: int64(binary.BigEndian.Uint16(header[16:]))}
	if f.pageBytes == 1 {
		f.pageBytes = 1 << 16
	}
	f.pageCount = info.Size() / f.pageBytes
	f.buffer = make([]byte, pagesPerRead*f.pageBytes)
	// With auto_vacuum there are pointer maps too. The margin is for growth during a scrub.
	autoVacuum := binary.BigEndian.Uint32(header[52:]) != 0
	f.hasPlainPages = !autoVacuum && f.pageCount < maxPlainPages/2
	return f, nil
}

func (f pageFile) zeroAllGaps(ctx context.Context) error {
	for first := int64(1); first <= f.pageCount; first += pagesPerRead {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.zeroGaps(first, pagesPerRead); err != nil {
			return err
		}
	}
	return f.Sync() // Or the next checkpoint would, with all writes waiting.
}

// zeroGaps zeroes the gaps of some pages in a row. It changes no byte that SQLite reads,
// so it may be cut off anywhere.
func (f pageFile) zeroGaps(first, count int64) error {
	start := (first - 1) * f.pageBytes
	n, err := f.ReadAt(f.buffer[:count*f.pageBytes], start)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for offset := int64(0); offset+f.pageBytes <= int64(n); offset += f.pageBytes {
		page := f.buffer[offset : offset+f.pageBytes]
		from, to := gapOf(page, start+offset == 0)
		gap := page[from:to]
		if bytes.Count(gap, []byte{0}) == len(gap) {
			continue
		}
		clear(gap)
		if _, err := f.WriteAt(gap, start+offset+int64(from)); err != nil {
			return err
		}
	}
	return nil
}

// gapOf returns the unused space between a b-tree page's cell pointers and its cells.
// Other pages have none.
func gapOf(page []byte, isFirst bool) (from, to int) {
	if isFirst {
		from = fileHeaderBytes
	}
	header := page[from:]
	switch header[0] {
	case interiorIndex, interiorTable:
		from += 12
	case leafIndex, leafTable:
		from += 8
	default:
		return 0, 0
	}
	cells := int(binary.BigEndian.Uint16(header[3:]))
	from += 2 * cells
	to = int(binary.BigEndian.Uint16(header[5:]))
	if to == 0 {
		to = 1 << 16
	}
	if from > to || to > len(page) {
		return 0, 0
	}
	return from, to
}

// pagesInLog returns the numbers of the pages that a log has frames for.
func (f pageFile) pagesInLog(path string) (numbers []int64, _ error) {
	log, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	var number [4]byte
	for offset := int64(logHeaderBytes); ; offset += frameHeaderBytes + f.pageBytes {
		if _, err := log.ReadAt(number[:], offset); errors.Is(err, io.EOF) {
			slices.Sort(numbers)
			return slices.Compact(numbers), nil
		} else if err != nil {
			return nil, err
		}
		// A write that met a full disk may have left a frame empty.
		numbers = append(numbers, max(1, int64(binary.BigEndian.Uint32(number[:]))))
	}
}
