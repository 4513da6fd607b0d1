package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

const unsentLifetime = 24 * time.Hour

// PinAttachments keeps attachments from the sweep.
func (s *Store) PinAttachments(ctx context.Context, sessionID string, ids []string) (pinned []*pb.Attachment, err error) {
	crashpoint.Before(crashpoint.PinAttachments)
	err = s.db.Write(ctx, func(tx *sqlite.Tx) error {
		for _, id := range ids {
			a, err := s.scanAttachment(tx.QueryRow(selectAttachment+`WHERE id = lower(?) AND session_id = ?`, id, sessionID))
			if err != nil {
				return err
			}
			if a.GetMimeType() == "" {
				return fault.Rejected.Because(reason.AttachmentIncomplete, "%s has not been uploaded to its end.", a.GetName())
			}
			if err := tx.Exec(`UPDATE attachments SET pinned = 1 WHERE id = ?`, a.GetId()); err != nil {
				return err
			}
			pinned = append(pinned, a.Attachment)
		}
		return nil
	})
	crashpoint.After(crashpoint.PinAttachments)
	if err != nil {
		return nil, err
	}
	for _, a := range pinned {
		if err := os.WriteFile(sentMark(a), nil, 0o600); err != nil {
			return nil, fmt.Errorf("mark an attachment as sent: %w", err)
		}
	}
	return pinned, nil
}

// removeUnsent removes the files inside the transaction, so that a crash leaves
// rows for the next sweep rather than files that nothing lists.
func (s *Store) removeUnsent(ctx context.Context) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		expired, err := sqlite.All(tx, s.scanAttachment, selectAttachment+`WHERE NOT pinned AND begun_at < ?`, sqlite.Now()-unsentLifetime.Microseconds())
		for _, a := range expired {
			err = errors.Join(err, s.removeUnlessSent(tx, a))
		}
		return err
	})
}

func (s *Store) removeUnlessSent(tx *sqlite.Tx, a attachment) error {
	if _, err := os.Lstat(sentMark(a.Attachment)); err == nil {
		return tx.Exec(`UPDATE attachments SET pinned = 1 WHERE id = ?`, a.GetId())
	}
	if err := tx.Exec(`DELETE FROM attachments WHERE id = ?`, a.GetId()); err != nil {
		return err
	}
	return s.removeAttachments(a.sessionID + "/" + a.GetId())
}

func (s *Store) removeAttachments(folder string) error {
	if !filepath.IsLocal(folder) || filepath.Clean(folder) == "." {
		return fault.Invalid.New("%q is not a session's id.", folder)
	}
	return os.RemoveAll(filepath.Join(s.attachments, folder))
}

// sentMark is an empty file beside a pinned attachment's folder. A database that is put
// back from a backup may not know of the pin, and the sweep would take a message's file.
func sentMark(a *pb.Attachment) string { return filepath.Dir(a.GetPath()) + ".sent" }
