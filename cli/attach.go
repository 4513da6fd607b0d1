package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

const (
	chunkBytes = 1 << 20
	maxChunks  = 2048
)

// upload sends a file, or the rest of it. Its id comes from its session, name and
// content, so running the same command again resumes.
func (c *client) upload(ctx context.Context, progress *view.Screen, sessionID, path string) (id string, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", fault.Invalid.New("Cannot attach %s: %v.", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", fault.Invalid.New("Cannot attach %s: it is not a file.", path)
	case info.Size() > maxChunks*chunkBytes: // Said now, rather than after hashing it all.
		return "", fault.Invalid.New("Cannot attach %s: it is larger than %s.", path, view.Size(maxChunks*chunkBytes))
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

	name, hash := strings.ToValidUTF8(view.OneLine(filepath.Base(path)), "_"), hex.EncodeToString(digest.Sum(nil))
	id = uuid.NewSHA1(uuid.Nil, []byte(sessionID+hash+name)).String()
	begun, err := c.BeginAttachment(ctx, &pb.BeginAttachmentRequest{AppSessionId: sessionID, AttachmentId: id, Name: name, ByteCount: size, Sha256: hash})
	if err != nil {
		return "", err
	}
	bar := progress.Bar(name)
	defer bar.Close()
	for next, buffer := begun.NextOffset, make([]byte, chunkBytes); next != nil; {
		chunk := buffer[:min(chunkBytes, size-*next)]
		if n, err := file.ReadAt(chunk, *next); n < len(chunk) {
			return "", fault.Conflict.New("%s changed while it was being sent: %v.", path, err)
		}
		sent, err := c.UploadAttachment(ctx, &pb.UploadAttachmentRequest{AppSessionId: sessionID, AttachmentId: id, Offset: *next, Data: chunk})
		if err != nil {
			return "", err
		}
		if size > chunkBytes {
			bar.Set(*next+int64(len(chunk)), size)
		}
		next = sent.NextOffset
	}
	return id, nil
}
