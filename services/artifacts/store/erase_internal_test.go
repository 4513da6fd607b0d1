package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestDeletingFindsFilesThatNoRowLists(t *testing.T) {
	f := newFixture(t)
	// As after a crash between writing an aggregate and saving its row.
	ours, others := &entry{key: key}, &entry{key: &pb.OutputKey{SessionId: "other"}}
	expect.NoError(t, f.nextGeneration(ours, []byte("words")))
	expect.NoError(t, f.nextGeneration(others, []byte("words")))
	expect.NoError(t, f.DeleteSession(t.Context(), "session"))
	expect.Equal(t, "files", f.files(), []string{others.file + outputExtension})
}

func TestDeletingTakesAnyNumberOfRows(t *testing.T) {
	f := newFixture(t)
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO attachments SELECT i, iif(i = 0, 'other', 'session'), 'name', 0, '', '', 1, 0 FROM n`, 2*maxErasedAtOnce+1)
	}))
	expect.NoError(t, f.DeleteSession(t.Context(), "session"))
	left, err := sqlite.Select(t.Context(), f.db, sqlite.Value[string], `SELECT session_id FROM attachments`)
	expect.NoError(t, err)
	expect.Equal(t, "the rows", left, []string{"other"})
}

// The log keeps such errors, and is not erased.
func TestAFailedUploadDoesNotNameItsFile(t *testing.T) {
	f := newFixture(t)
	expect.NoError(t, os.MkdirAll(filepath.Join(f.attachments, "session", "id", "private.txt"), fs.ModePerm))
	_, err := f.BeginAttachment(t.Context(), &pb.BeginAttachmentRequest{AppSessionId: "session", AttachmentId: "id", Name: "private.txt"})
	expect.Equal(t, "the error", fmt.Sprint(err), "open attachment id: is a directory")
}

// Deleting a session stops its agent, so its commands end at that very time.
func TestAnOutputThatEndsDuringItsDeletionLeavesNoFile(t *testing.T) {
	f := newFixture(t)
	f.mustAppend(0, "words")
	// The deletion has begun, and may have looked through the folder already.
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(`INSERT INTO deleted_sessions VALUES ('session')`) }))
	ending := &pb.CompleteOutputRequest{Key: key, SourceIncomplete: true, Aggregate: []byte("last words")}
	expect.Equal(t, "ending", expect.Reason(f.Complete(t.Context(), ending)), "SESSION_DELETED")
	expect.Equal(t, "files", f.files(), nil)
}
