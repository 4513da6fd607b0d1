package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	chunkBytes       = 1 << 20
	selectAttachment = `SELECT id, session_id, name, byte_count, sha256, mime_type FROM attachments `
)

// An attachment's progress is its file's length. Chunks are not flushed one by
// one, because the hash finds whatever a power cut took.
type attachment struct {
	*pb.Attachment
	sessionID, sha256 string
}

func (s *Store) scanAttachment(row sqlite.Scanner) (attachment, error) {
	a := attachment{Attachment: new(pb.Attachment)}
	err := row.Scan(&a.Id, &a.sessionID, &a.Name, &a.ByteCount, &a.sha256, &a.MimeType)
	a.Path = filepath.Join(s.attachments, a.sessionID, a.GetId(), a.GetName())
	return a, sqlite.IfNoRows(err, fault.NotFound.Because(reason.AttachmentNotFound, "This session has no such attachment. Upload it again."))
}

// BeginAttachment announces a file, and returns where its next chunk goes.
func (s *Store) BeginAttachment(ctx context.Context, request *pb.BeginAttachmentRequest) (next *int64, err error) {
	s.uploading.Lock()
	defer s.uploading.Unlock()
	if err := s.removeUnsent(ctx); err != nil {
		return nil, err
	}
	id := strings.ToLower(request.GetAttachmentId())
	sessionID := strings.ToLower(request.GetAppSessionId())
	var a attachment
	err = s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := refuseDeleted(tx, sessionID); err != nil {
			return err
		}
		err := tx.Exec(`INSERT INTO attachments (id, session_id, name, byte_count, sha256, begun_at) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			id, sessionID, request.GetName(), request.GetByteCount(), request.GetSha256(), sqlite.Now())
		if err == nil {
			a, err = s.scanAttachment(tx.QueryRow(selectAttachment+`WHERE id = ?`, id))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if a.sessionID != sessionID || a.GetName() != request.GetName() || a.GetByteCount() != request.GetByteCount() || a.sha256 != request.GetSha256() {
		return nil, fault.Conflict.Because(reason.AttachmentIDTaken, "The attachment id %s was already used for a different file.", id)
	}
	return s.receive(ctx, a, func(received int64) ([]byte, error) {
		free, err := s.freeBytes()
		if err == nil && a.GetByteCount()-received > free {
			err = fault.Rejected.Because(reason.DiskLow, "%s needs %s, and only %s is free.", a.GetName(), size(a.GetByteCount()), size(free))
		}
		return nil, err
	})
}

// UploadAttachment adds a chunk, and returns where the next goes.
func (s *Store) UploadAttachment(ctx context.Context, request *pb.UploadAttachmentRequest) (next *int64, err error) {
	s.uploading.Lock()
	defer s.uploading.Unlock()
	a, err := s.scanAttachment(s.db.QueryRow(ctx, selectAttachment+`
		WHERE id = lower(?) AND session_id = lower(?) AND session_id NOT IN deleted_sessions`, request.GetAttachmentId(), request.GetAppSessionId()))
	if err != nil {
		return nil, err
	}
	return s.receive(ctx, a, func(received int64) ([]byte, error) {
		switch want := min(chunkBytes, a.GetByteCount()-received); {
		case request.GetOffset() < received:
			return nil, nil
		case request.GetOffset() > received, int64(len(request.GetData())) != want:
			return nil, fault.Invalid.Because(reason.InvalidChunk, "The next chunk is %d bytes at offset %d.", want, received)
		default:
			return request.GetData(), nil
		}
	})
}

// receive writes the chunk, if any, that follows what has been received, and
// finishes a file that is whole. It returns nil for one that is finished.
func (s *Store) receive(ctx context.Context, a attachment, chunkAfter func(received int64) ([]byte, error)) (next *int64, err error) {
	if a.GetMimeType() != "" {
		return nil, nil
	}
	defer func() { err = withoutName(err, a.GetId()) }()
	if err := os.MkdirAll(filepath.Dir(a.GetPath()), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(a.GetPath(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	received, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if received < a.GetByteCount() {
		received -= received % chunkBytes // A crash may have cut one short.
	}
	chunk, err := chunkAfter(received)
	if err == nil && len(chunk) > 0 {
		crashpoint.Before(crashpoint.WriteChunk)
		_, err = file.WriteAt(chunk, received)
		crashpoint.After(crashpoint.WriteChunk)
	}
	received += int64(len(chunk))
	if err != nil || received < a.GetByteCount() {
		return &received, err
	}
	crashpoint.Before(crashpoint.FinishAttachment)
	err = s.finishAttachment(ctx, a, file)
	crashpoint.After(crashpoint.FinishAttachment)
	return nil, err
}

// withoutName keeps the user's name for a file out of an error, which goes to the log.
func withoutName(err error, id string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s attachment %s: %w", failure.Op, id, failure.Err)
	}
	return err
}

func (s *Store) finishAttachment(ctx context.Context, a attachment, file *os.File) error {
	digest, err := hashRange(file, 0, a.GetByteCount())
	if err != nil {
		return err
	}
	if hex.EncodeToString(digest) != a.sha256 {
		return errors.Join(fault.Rejected.Because(reason.HashMismatch, "%s did not arrive as it was announced. Upload it again.", a.GetName()), file.Truncate(0))
	}
	folder := filepath.Dir(a.GetPath())
	if err := errors.Join(file.Sync(), durable.SyncFolder(folder), durable.SyncFolder(filepath.Dir(folder)), durable.SyncFolder(s.attachments)); err != nil {
		return err
	}
	// By content, since that is what a model would be shown.
	start, _ := io.ReadAll(io.NewSectionReader(file, 0, 512))
	mimeType, _, _ := mime.ParseMediaType(http.DetectContentType(start))
	return s.db.Exec(context.WithoutCancel(ctx), `UPDATE attachments SET mime_type = ? WHERE id = ?`, mimeType, a.GetId())
}
