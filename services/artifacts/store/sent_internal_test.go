package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestSentAttachmentOutlastsAnOlderDatabase(t *testing.T) {
	f := newFixture(t)
	empty := &pb.BeginAttachmentRequest{AppSessionId: "session", AttachmentId: "sent", Name: "empty", Sha256: fmt.Sprintf("%x", sha256.Sum256(nil))}
	expect.Equal(t, "upload", expect.Reason(f.BeginAttachment(t.Context(), empty)), "")
	pinned, err := f.PinAttachments(t.Context(), "session", []string{"sent"})
	expect.NoError(t, err)

	// As a backup from before the message has it.
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(`UPDATE attachments SET pinned = 0, begun_at = 0`) }))
	expect.NoError(t, f.removeUnsent(t.Context()))
	_, err = os.Stat(pinned[0].GetPath())
	expect.NoError(t, err)
}
