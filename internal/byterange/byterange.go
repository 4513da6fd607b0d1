// Package byterange reads ranges of an output or a file, wherever that is kept.
package byterange

import (
	"io"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Read returns the range that a request names. An output that is not complete may
// still grow.
func Read(content *io.SectionReader, complete bool, request *pb.ReadOutputRequest) (*pb.ReadOutputResponse, error) {
	offset, size := request.GetOffset(), content.Size()
	if offset > size {
		return nil, OutOfRange(offset, size)
	}
	data := make([]byte, min(request.GetLength(), size-offset))
	if n, err := content.ReadAt(data, offset); n < len(data) {
		return nil, err
	}
	response := &pb.ReadOutputResponse{Offset: offset, Data: data, AvailableBytes: size, Complete: complete}
	if next := offset + int64(len(data)); next < size || !complete {
		response.NextOffset = &next
	}
	return response, nil
}

// OutOfRange is the error of an offset past an output's end.
func OutOfRange(offset, size int64) error {
	return fault.Invalid.Because(reason.OffsetOutOfRange, "The offset %d is past the output's %d bytes.", offset, size)
}
