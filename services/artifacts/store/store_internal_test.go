package store

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

var key = &pb.OutputKey{SessionId: "session", RunId: "run", CommandId: "command"}

type fixture struct {
	*Store
	t    *testing.T
	root string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, root: t.TempDir()}
	f.open()
	t.Cleanup(func() { expect.NoError(t, f.Close()) })
	return f
}

func (f *fixture) open() {
	store, err := Open(f.t.Context(), filepath.Join(f.root, "artifacts.db"), filepath.Join(f.root, "outputs"), filepath.Join(f.root, "attachments"), Limits{MaxOutputBytes: 1 << 20})
	expect.NoError(f.t, err)
	f.Store = store
}

func (f *fixture) restart() {
	expect.NoError(f.t, f.Close())
	f.open()
}

func (f *fixture) append(generation, offset int64, data string) (*pb.StoredOutput, error) {
	return f.Append(f.t.Context(), &pb.AppendOutputRequest{Key: key, Generation: generation, Offset: offset, Data: []byte(data)})
}

func (f *fixture) mustAppend(offset int64, data string) *pb.StoredOutput {
	f.t.Helper()
	output, err := f.append(1, offset, data)
	expect.NoError(f.t, err)
	return output
}

func (f *fixture) finish(request *pb.CompleteOutputRequest) *pb.StoredOutput {
	f.t.Helper()
	request.Key = key
	output, err := f.Complete(f.t.Context(), request)
	expect.NoError(f.t, err)
	return output
}

// read returns the content, or else the error's reason.
func (f *fixture) read(generation int64, part pb.OutputPart) string {
	content, err := f.OpenContent(f.t.Context(), "session", &pb.Artifact{RunId: "run", CommandId: "command", Generation: generation}, part)
	if err != nil {
		return expect.Reason(nil, err)
	}
	defer content.Close()
	all, err := io.ReadAll(content)
	expect.NoError(f.t, err)
	return string(all)
}

func (f *fixture) entry() *entry {
	e, err := f.load(f.t.Context(), key)
	expect.NoError(f.t, err)
	return e
}

func (f *fixture) files() (names []string) {
	files, err := os.ReadDir(f.folder)
	expect.NoError(f.t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestRecovery(t *testing.T) {
	const missing = "no file"
	crashes := map[string]struct {
		pending bool
		file    string
		// want is what the file and the catalogue agree on afterwards.
		want, reason string
	}{
		"after the pending row":        {true, "old", "old", ""},
		"in the middle of the write":   {true, "oldn", "old", ""},
		"before the confirmation":      {true, "oldnew", "oldnew", ""},
		"with other bytes at the end":  {true, "oldbad", "old", "OUTPUT_DAMAGED"},
		"with bytes that no row names": {false, "oldstray", "old", ""},
		"with lost bytes":              {false, "ol", "", "OUTPUT_DAMAGED"},
		"with a lost file":             {false, missing, "", "OUTPUT_DAMAGED"},
	}
	// Each use returns the reason for which it fails.
	uses := map[string]func(f *fixture) string{
		"append": func(f *fixture) string { return expect.Reason(f.append(1, 3, "")) },
		"read": func(f *fixture) string {
			return regexp.MustCompile(`^[A-Z_]*`).FindString(f.read(1, 0))
		},
		"completion": func(f *fixture) string {
			return expect.Reason(f.Complete(f.t.Context(), &pb.CompleteOutputRequest{Key: key}))
		},
		"sweep": nil,
	}
	for crashName, crash := range crashes {
		for useName, use := range uses {
			t.Run(crashName+"/"+useName, func(t *testing.T) {
				f := newFixture(t)
				f.mustAppend(0, "old")
				e := f.entry()
				path := f.path(e.file, outputExtension)
				if crash.pending {
					digest := sha256.Sum256([]byte("new"))
					e.pending = &pendingAppend{offset: 3, length: 3, generation: 1, digest: digest[:]}
					expect.NoError(t, f.save(t.Context(), e))
				}
				expect.NoError(t, os.WriteFile(path, []byte(crash.file), 0o600))
				if crash.file == missing {
					expect.NoError(t, os.Remove(path))
				}

				if use == nil {
					f.restart()
				} else {
					expect.Equal(t, "reason", use(f), crash.reason)
				}
				if crash.want == "" {
					output := f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("head and tail")})
					expect.Equal(t, "the aggregate takes over", []any{f.read(2, 0), output.GetArtifact().GetSourceIncomplete()}, []any{"head and tail", true})
					return
				}
				onDisk, err := os.ReadFile(path)
				expect.NoError(t, err)
				e = f.entry()
				expect.Equal(t, "file, length and pending row", []any{string(onDisk), int(e.length), e.pending == nil}, []any{crash.want, len(crash.want), true})
			})
		}
	}
}

func TestAppendsAreSafeToRepeat(t *testing.T) {
	f := newFixture(t)
	for _, step := range []struct {
		offset int64
		data   string
	}{{0, "abc"}, {0, "abc"}, {3, "de"}, {0, "abc"}, {3, "defg"}} {
		f.mustAppend(step.offset, step.data)
	}
	expect.Equal(t, "content", f.read(1, 0), "abcdefg")
	expect.Equal(t, "a gap", expect.Reason(f.append(1, 9, "x")), "OFFSET_OUT_OF_RANGE")
	expect.Equal(t, "file name", regexp.MustCompile(`^[0-9a-f]{32}\.output$`).MatchString(f.files()[0]), true)

	expect.Equal(t, "starting over", expect.Reason(f.append(2, 0, "new")), "")
	expect.Equal(t, "a late append", expect.Reason(f.append(1, 7, "x")), "GENERATION_GONE")
	expect.Equal(t, "generations", []string{f.read(1, 0), f.read(2, 0)}, []string{"GENERATION_GONE", "new"})

	first := f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("final"), Replace: true})
	expect.Equal(t, "completing again", f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("other"), Replace: true}), first)
	expect.Equal(t, "content and files", []any{f.read(3, 0), f.read(3, pb.OutputPart_OUTPUT_PART_ENDS), len(f.files())}, []any{"final", "NO_SUCH_PART", 1})
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	f.limits.MaxOutputBytes = 4
	expect.Contains(t, "notice", f.mustAppend(0, "abcdef").GetNotice(), "first 4 B")
	output := f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("abcdef"), Replace: true})
	expect.Equal(t, "at the size limit", []any{f.read(2, 0), f.read(2, pb.OutputPart_OUTPUT_PART_ENDS), output.GetArtifact().GetSourceIncomplete()}, []any{"abcd", "abcdef", true})

	f = newFixture(t)
	f.mustAppend(0, "ab")
	f.limits.MinFreeBytes = math.MaxInt64
	expect.Contains(t, "notice", f.mustAppend(2, "cd").GetNotice(), "is free")
	output = f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("abcd"), Replace: true})
	expect.Equal(t, "on a low disk", []any{f.read(1, 0), output.GetArtifact().GetSourceIncomplete(), len(f.files())}, []any{"ab", true, 1})
}

func TestSweep(t *testing.T) {
	f := newFixture(t)
	f.mustAppend(0, "listed")
	listed, longAgo := f.files()[0], time.Now().Add(-unlistedGrace-time.Minute)
	for _, name := range []string{listed, "old.output", "old.ends", "old.txt", "new.output", "new.staging", "doomed.output"} {
		path := filepath.Join(f.folder, name)
		expect.NoError(t, os.WriteFile(path, []byte("listed"), 0o600))
		if name == listed || strings.HasPrefix(name, "old") {
			expect.NoError(t, os.Chtimes(path, longAgo, longAgo))
		}
	}
	// As after a crash between deleting a session's rows and its files.
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(`INSERT INTO doomed_files VALUES ('doomed')`) }))
	// As with a restored backup, which is older than files that it does not list.
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Exec(`UPDATE goose_db_version SET tstamp = datetime('now', '-1 day')`)
	}))
	f.restart()
	spared := []string{listed, "new.output", "old.ends", "old.output", "old.txt"}
	expect.Equal(t, "after a start", f.files(), spared)

	expect.NoError(t, f.Prune(t.Context(), longAgo.Add(-time.Minute)))
	expect.Equal(t, "after pruning what is older", f.files(), spared)
	expect.NoError(t, f.Prune(t.Context(), time.Now()))
	expect.Equal(t, "after pruning all", f.files(), []string{listed, "new.output", "old.txt"})
}

func TestDeletedSessionStoresNothingMore(t *testing.T) {
	f := newFixture(t)
	f.mustAppend(0, "abc")
	expect.NoError(t, f.DeleteSession(t.Context(), "session"))
	expect.Equal(t, "a late append", expect.Reason(f.append(1, 0, "abc")), "SESSION_DELETED")
	expect.Equal(t, "what is left", []any{f.read(1, 0), len(f.files())}, []any{"OUTPUT_NOT_FOUND", 0})
}

func TestPruneSparesWhatIsRecentOrOpen(t *testing.T) {
	f := newFixture(t)
	f.mustAppend(0, "abc")
	expect.NoError(t, f.Prune(t.Context(), time.Now().Add(time.Hour)))
	f.finish(&pb.CompleteOutputRequest{Aggregate: []byte("ac"), SourceIncomplete: true})
	expect.NoError(t, f.Prune(t.Context(), time.Now().Add(-time.Hour)))
	usage, err := f.Usage(t.Context())
	expect.NoError(t, err)
	expect.Equal(t, "spared", []any{f.read(1, 0), usage.GetUsedBytes()}, []any{"abc", int64(5)})

	expect.NoError(t, f.Prune(t.Context(), time.Now().Add(time.Hour)))
	expect.Equal(t, "pruned", []any{f.read(1, 0), len(f.files())}, []any{"OUTPUT_PRUNED", 0})
}

func TestUnsentAttachmentsAreSwept(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"sent", "unsent", "recent"} {
		_, err := f.BeginAttachment(t.Context(), &pb.BeginAttachmentRequest{
			AppSessionId: "session", AttachmentId: id, Name: "empty", Sha256: fmt.Sprintf("%x", sha256.Sum256(nil)),
		})
		expect.NoError(t, err)
	}
	expect.Equal(t, "pin", expect.Reason(f.PinAttachments(t.Context(), "session", []string{"sent"})), "")
	expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Exec(`UPDATE attachments SET begun_at = begun_at - ? WHERE id != 'recent'`, unsentLifetime.Microseconds())
	}))
	f.restart()
	kept, err := fs.Glob(os.DirFS(f.attachments), "session/*/*")
	expect.NoError(t, err)
	expect.Equal(t, "files", kept, []string{"session/recent/empty", "session/sent/empty"})
}

func TestFit(t *testing.T) {
	limits := Limits{MaxOutputBytes: 5, MinFreeBytes: 100}
	for name, c := range map[string]struct {
		free, length int64
		data, want   string
		notice       bool
	}{
		"exactly":               {100, 2, "abc", "abc", false},
		"too long":              {100, 3, "abc", "ab", true},
		"after a lowered limit": {100, 9, "abc", "", true},
		"a low disk":            {99, 0, "abc", "", true},
		"nothing, past both":    {0, 9, "", "", false},
	} {
		got, notice := limits.fit(c.free, c.length, []byte(c.data))
		expect.Equal(t, name, []any{string(got), notice != ""}, []any{c.want, c.notice})
	}
}
