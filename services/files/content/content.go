// Package content reads an open file as blocks or as text, and never returns a
// mix of two versions.
package content

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/charset"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/services/files/confine"
)

const (
	// BlockBytes is the most that one read returns.
	BlockBytes = rpc.BlockBytes
	// MaxTextBytes is the size of the largest file that is read as text.
	MaxTextBytes = 2 << 20
	// sniffBytes is where Git looks for a NUL to tell binary from text.
	sniffBytes = 8000
)

// Version identifies one state of a file.
func Version(path string, info fs.FileInfo) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%d", path, info.Size(), info.ModTime().UnixNano()))
	return fmt.Sprintf("%x", digest[:16])
}

// Block reads up to length bytes. An empty version takes the file as it is.
func Block(ctx context.Context, file *confine.File, offset, length int64, version string) (*pb.ReadBinaryResponse, error) {
	size := file.Info.Size()
	current := Version(file.Path, file.Info)
	if offset > size || version != "" && version != current {
		return nil, confine.ErrChanged
	}
	data := rpc.Buffer(ctx, min(length, size-offset))
	n, readErr := file.ReadAt(data, offset)
	after, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case Version(file.Path, after) != current:
		return nil, confine.ErrChanged
	case n < len(data):
		return nil, fmt.Errorf("read %s: %w", file.Path, readErr)
	}
	block := &pb.ReadBinaryResponse{
		Offset: offset, Data: data, ByteCount: size, ContentVersion: current,
		ModifiedAt: timestamppb.New(file.Info.ModTime()), MimeType: MIMEType(file),
	}
	if next := offset + int64(n); next < size {
		block.NextOffset = &next
	}
	return block, nil
}

// MIMEType goes by the extension first, since scripts and styles sniff as text.
func MIMEType(file *confine.File) string {
	full := mime.TypeByExtension(filepath.Ext(file.Path))
	if full == "" {
		start, _ := io.ReadAll(io.NewSectionReader(file, 0, min(512, file.Info.Size())))
		full = http.DetectContentType(start)
	}
	mediaType, _, _ := mime.ParseMediaType(full)
	return mediaType
}

// Text reads a whole file as text, in the encoding with a label.
func Text(ctx context.Context, file *confine.File, label string) (*pb.ReadContentResponse, error) {
	if file.Info.Size() > MaxTextBytes {
		return nil, fault.Rejected.Because(reason.TextTooLarge, "Text preview is too large")
	}
	block, err := Block(ctx, file, 0, MaxTextBytes, "")
	if err != nil {
		return nil, err
	}
	text, err := charset.Decode(block.GetData(), label)
	if err != nil {
		return nil, err
	}
	if IsBinary(text.Content) {
		return nil, fault.Rejected.Because(reason.FileIsBinary, "%s is a binary file, not text.", filepath.Base(file.Path))
	}
	return &pb.ReadContentResponse{
		Content: text.Content, ContentVersion: block.GetContentVersion(),
		Encoding: text.Encoding, ByteOrderMark: text.Marked, Lossy: text.Lossy, Exact: text.Exact,
	}, nil
}

// IsBinary judges as Git does.
func IsBinary(text string) bool { return strings.Contains(text[:min(len(text), sniffBytes)], "\x00") }
