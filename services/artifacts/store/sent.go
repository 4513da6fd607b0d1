package store

import (
	"os"
	"path/filepath"

	"github.com/homebase/homebase/internal/sqlite"
)

// sentMark is an empty file beside a pinned attachment's folder. A database that is put
// back from a backup may not know of the pin, and the sweep would take a message's file.
func (s *Store) sentMark(a attachment) string {
	return filepath.Join(s.attachments, a.sessionID, a.GetId()+".sent")
}

// restorePins pins the attachments that are marked as sent, among those begun before a time.
func (s *Store) restorePins(tx *sqlite.Tx, before int64) error {
	unpinned, err := sqlite.All(tx, s.scanAttachment, selectAttachment+`WHERE NOT pinned AND begun_at < ?`, before)
	if err != nil {
		return err
	}
	for _, a := range unpinned {
		if _, err := os.Lstat(s.sentMark(a)); err != nil {
			continue
		}
		if err := tx.Exec(`UPDATE attachments SET pinned = 1 WHERE id = ?`, a.GetId()); err != nil {
			return err
		}
	}
	return nil
}
