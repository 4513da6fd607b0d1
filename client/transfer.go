package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const (
	chunkBytes     = 1 << 20
	maxUploadBytes = 2048 * chunkBytes
)

// Upload attaches a file to a session under a name, and reports the progress of one that
// takes several calls. The id comes from the session, name and content, so a second
// attempt sends only what the first did not.
func (c *Client) Upload(ctx context.Context, sessionID, path, name string, progress func(done, total int64)) (id string, err error) {
	if err := checkAttachable(path); err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	if err != nil {
		return "", err
	}

	hash := hex.EncodeToString(digest.Sum(nil))
	id = uuid.NewSHA1(uuid.Nil, []byte(sessionID+hash+name)).String()
	begun, err := c.BeginAttachment(ctx, &pb.BeginAttachmentRequest{AppSessionId: sessionID, AttachmentId: id, Name: name, ByteCount: size, Sha256: hash})
	if err != nil {
		return "", err
	}
	buffer := make([]byte, chunkBytes)
	for next := begun.NextOffset; next != nil; {
		chunk := buffer[:min(chunkBytes, size-*next)]
		if n, err := file.ReadAt(chunk, *next); n < len(chunk) {
			return "", fault.Conflict.New("%s changed while it was being sent: %v.", path, err)
		}
		sent, err := c.UploadAttachment(ctx, &pb.UploadAttachmentRequest{AppSessionId: sessionID, AttachmentId: id, Offset: *next, Data: chunk})
		if err != nil {
			return "", err
		}
		if size > chunkBytes {
			progress(*next+int64(len(chunk)), size)
		}
		next = sent.NextOffset
	}
	return id, nil
}

// checkAttachable comes before opening, which a named pipe would block, and before
// hashing a file that the service would then refuse.
func checkAttachable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fault.Invalid.New("Cannot attach %s: %v.", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return fault.Invalid.New("Cannot attach %s: it is not a file.", path)
	case info.Size() > maxUploadBytes:
		return fault.Invalid.New("Cannot attach %s: it is larger than %s.", path, humanize.IBytes(maxUploadBytes))
	default:
		return nil
	}
}

// Download copies a file of any size, and fails if it changes meanwhile.
func (c *Client) Download(ctx context.Context, request *pb.ReadBinaryRequest, into io.Writer, progress func(done, total int64)) (size int64, err error) {
	request = proto.CloneOf(request)
	for {
		block, err := c.ReadBinary(ctx, request)
		if err != nil {
			return 0, err
		}
		if _, err := into.Write(block.GetData()); err != nil {
			return 0, err
		}
		progress(block.GetOffset()+int64(len(block.GetData())), block.GetByteCount())
		if block.NextOffset == nil {
			return block.GetByteCount(), nil
		}
		request.Offset = block.GetNextOffset()
		request.ContentVersion = block.GetContentVersion() // The service refuses a block of any other.
	}
}
