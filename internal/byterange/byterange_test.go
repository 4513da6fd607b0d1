package byterange_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/test/expect"
)

const digits = "0123456789"

func TestRead(t *testing.T) {
	content := io.NewSectionReader(strings.NewReader(digits), 0, int64(len(digits)))
	for _, test := range []struct {
		name           string
		offset, length int64
		complete       bool
		data           string
		next           *int64
	}{
		{"the middle", 2, 3, true, "234", new(int64(5))},
		{"the end", 8, 5, true, "89", nil},
		{"the end of what may grow", 8, 5, false, "89", new(int64(10))},
		{"nothing new", 10, 5, false, "", new(int64(10))},
	} {
		got, err := byterange.Read(content, test.complete, &pb.ReadOutputRequest{Offset: test.offset, Length: test.length})
		expect.NoError(t, err)
		expect.Equal(t, test.name, got, &pb.ReadOutputResponse{
			Offset: test.offset, Data: []byte(test.data), NextOffset: test.next, AvailableBytes: 10, Complete: test.complete,
		})
	}
	expect.Equal(t, "past the end", expect.Reason(byterange.Read(content, true, &pb.ReadOutputRequest{Offset: 11})), "OFFSET_OUT_OF_RANGE")
}

func TestBlocksFetchOnlyWhatTheyLack(t *testing.T) {
	var fetched []int64
	blocks := &byterange.Blocks{Held: []byte("0123"), Fetch: func(offset int64) ([]byte, error) {
		fetched = append(fetched, offset)
		return []byte(digits[offset:min(offset+4, 10)]), nil
	}}
	got := make([]byte, 7)
	_, err := blocks.ReadAt(got, 2)
	expect.NoError(t, err)
	expect.Equal(t, "the bytes and the fetches", []any{string(got), fetched}, []any{"2345678", []int64{4, 8}})

	n, err := blocks.ReadAt(got, 8)
	expect.Equal(t, "a source that ends early", []any{n, errors.Is(err, io.ErrUnexpectedEOF)}, []any{2, true})
}
