package e2e_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/kept"
	"github.com/homebase/homebase/test/model"
)

// No two begin alike, since the search index stores a shared beginning once.
var sessionWords = struct{ title, renamed, prompt, edited, reply, command, output, name, content string }{
	"qajtitle", "qbjrenamed", "qcjprompt", "qdjedited", "qejreply", "qfjcommand", "qgjoutput", "qhjname", "qijcontent",
}

// wordEnds are what is sought: each word without the letter that they all share.
var wordEnds = []string{"ajtitle", "bjrenamed", "cjprompt", "djedited", "ejreply", "fjcommand", "gjoutput", "hjname", "ijcontent"}

// traces lists, as "word in file", where the data folder holds any of the words.
func traces(t *testing.T, m *harness.Mesh, words ...string) (found []string) {
	t.Helper()
	folder := os.DirFS(string(m.Dir()))
	expect.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "profiles" {
			return fs.SkipDir // The agents' own histories.
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // It has just been removed.
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, _ := fs.ReadFile(folder, path)
		for _, word := range words {
			if strings.Contains(path, word) || bytes.Contains(content, []byte(word)) {
				found = append(found, word+" in "+path)
			}
		}
		return nil
	}))
	return found
}

func expectPresent(t *testing.T, m *harness.Mesh, words ...string) {
	t.Helper()
	expect.Contains(t, "what the data folder holds", strings.Join(traces(t, m, words...), "\n"), words...)
}

// awaitErased looks once, when outbox has confirmed every deletion: it would not try again.
func awaitErased(t *testing.T, m *harness.Mesh, words ...string) {
	t.Helper()
	db, err := sql.Open("sqlite3", "file:"+m.Dir().Data("appdata.db")+"?mode=ro")
	expect.NoError(t, err)
	expect.Eventually(t, "the deletion to be confirmed", func() bool {
		var waiting int
		return db.QueryRowContext(m.Ctx, `SELECT count(*) FROM deleted_sessions`).Scan(&waiting) == nil && waiting == 0
	})
	expect.NoError(t, db.Close())
	expect.Equal(t, "what is left", traces(t, m, words...), nil)
}

// A keyedCall goes through the gateway, which claims its key.
type keyedCall struct{ key, method, params string }

func (c keyedCall) send(g *harness.Gateway) string {
	_, body := g.Request("POST", "/rpc", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "idempotencyKey": %q, "method": %q, "params": %s}`, c.key, c.method, c.params))
	return body
}

// leaveWords makes a session that has put words in every place. It returns the calls whose
// responses hold some, and the one that gave a receipt.
func leaveWords(t *testing.T, m *harness.Mesh, agent pb.Agent) (s *harness.Session, worded []keyedCall, submit keyedCall) {
	t.Helper()
	g, w := m.Gateway(), sessionWords
	call := func(method string, params object) object {
		c := keyedCall{uuid.NewString(), method, harness.Encode(t, params)}
		worded = append(worded, c)
		body := c.send(g)
		expect.Contains(t, method, body, `"result"`)
		return harness.Decode(t, body)["result"].(object)
	}
	created := call("session.create", object{"projectDirectory": m.Project, "agent": agent.String(), "permissionMode": harness.Full.String(), "title": w.title})
	s = m.Session(harness.Dig(created, "session", "id").(string))

	var picture bytes.Buffer
	expect.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2100, 2))))
	m.Write("wide.png", picture.String())
	m.Write(w.name+".txt", w.content)
	m.Write("printed", w.output+"\n")
	release := make(chan struct{})
	m.MustCLI("send", s.ID, "--attach", w.name+".txt", "--attach", "wide.png", w.prompt+" "+m.Model.Script(
		model.Step{Command: "cat printed # " + w.command}, model.Step{Text: "It says " + w.reply, Hold: release}))
	s.AwaitOutput(harness.Complete)

	queued := call("outbox.submit", object{"appSessionId": s.ID, "operationId": uuid.NewString(), "text": "Later."})
	submit, worded = worded[len(worded)-1], worded[:len(worded)-1]
	call("outbox.edit", object{"appSessionId": s.ID, "messageId": harness.Dig(queued, "receipt", "messageId"), "text": w.edited})
	call("session.update", object{"appSessionId": s.ID, "title": w.renamed})
	close(release)
	s.AwaitSuccess()

	wide := s.Rows()[0].GetUserMessage().GetAttachments()[1].GetPath()
	g.Call("files.readMediaRendition", harness.Encode(t, object{"projectDirectory": m.Project, "path": wide, "allowExternalFile": true}))
	expect.Equal(t, "renditions", len(renditions(t, m)), 1)
	expectPresent(t, m, wordEnds...)
	return s, worded, submit
}

func renditions(t *testing.T, m *harness.Mesh) []os.DirEntry {
	t.Helper()
	entries, err := os.ReadDir(m.Dir().Data("renditions"))
	expect.NoError(t, err)
	return entries
}

func TestDeletingASessionErasesItsWords(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		other := m.NewSession(agent, harness.Full)
		other.Play(model.Step{Command: "echo spared"}, model.Step{Text: "It is spared."})
		before := other.Rows()
		s, worded, submit := leaveWords(t, m, agent)
		g := m.Gateway()
		receipt := submit.send(g)

		m.MustCLI("delete", s.ID)
		awaitErased(t, m, wordEnds...)
		expect.Equal(t, "renditions", len(renditions(t, m)), 0)

		for _, c := range worded {
			expect.Contains(t, c.method+" from the gateway's claim", c.send(g), "SESSION_NOT_FOUND")
			expect.Contains(t, c.method+" from outbox's key", m.CLI("call", "--json", "--idempotency-key="+c.key, c.method, c.params).Stderr, "SESSION_NOT_FOUND")
		}
		expect.Equal(t, "the receipt", submit.send(g), receipt)
		expect.Equal(t, "sessions", len(g.Call("session.list", "{}")["sessions"].([]any)), 1)
		expect.Equal(t, "the other's rows", other.Rows(), before)
		expect.Equal(t, "its output", other.Output(other.Commands()[0]), "spared\n")
		expect.Contains(t, "a search", m.MustCLI("search", "spared"), "It is spared.")
		m.MustCLI("doctor")
	})
}

func TestErasureGoesOnAfterACrash(t *testing.T) {
	m := harness.Start(t)
	s, _, _ := leaveWords(t, m, codex)
	// A reader keeps the log from being emptied, so outbox too is left half way.
	db, err := sql.Open("sqlite3", "file:"+m.Dir().Data("appdata.db")+"?mode=ro")
	expect.NoError(t, err)
	defer db.Close()
	reader, err := db.BeginTx(m.Ctx, nil)
	expect.NoError(t, err)
	expect.NoError(t, reader.QueryRowContext(m.Ctx, `SELECT count(*) FROM sessions`).Scan(new(int)))
	frozen := []string{"artifacts", "gateway", "files"}
	for _, service := range frozen {
		m.Signal(service, syscall.SIGSTOP)
	}
	expect.Equal(t, "deleting", expect.Reason(m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})), "")
	m.Crash("outbox")
	expect.Equal(t, "the session", expect.Reason(m.GetSession(m.Ctx, &pb.GetSessionRequest{AppSessionId: s.ID})), "SESSION_NOT_FOUND")
	expectPresent(t, m, wordEnds...)

	expect.NoError(t, reader.Rollback())
	for _, service := range frozen {
		m.Crash(service)
	}
	awaitErased(t, m, wordEnds...)
}

// Under this limit not a byte can be written, even over another.
func TestDeletingWhileServicesCannotWrite(t *testing.T) {
	m := harness.Start(t)
	s, _, _ := leaveWords(t, m, codex)
	remove := keyedCall{"k", "session.delete", fmt.Sprintf(`{"appSessionId": %q}`, s.ID)}
	g := m.Gateway()
	freeOutbox, freeArtifacts, freeGateway := m.FillDisk("outbox"), m.FillDisk("artifacts"), m.FillDisk("gateway")
	expect.Contains(t, "with no way to record it", remove.send(g), "DISK_FULL")
	expect.Equal(t, "the output", s.Output(s.Commands()[0]), sessionWords.output+"\n")

	freeOutbox()
	expect.Contains(t, "with outbox alone", remove.send(g), `"result"`)
	expect.Eventually(t, "all to go that takes no write", func() bool {
		return !slices.ContainsFunc(traces(t, m, wordEnds...), func(trace string) bool {
			return !strings.Contains(trace, "artifacts.db") && !strings.Contains(trace, "gateway.db")
		})
	})
	freeArtifacts()
	freeGateway()
	awaitErased(t, m, wordEnds...)
}

func TestErasesSessionsOfEarlierVersions(t *testing.T) {
	forEachKeptFolder(t, func(t *testing.T, m *harness.Mesh, record kept.Record) {
		m.Up()
		backups, err := filepath.Glob(m.Dir().Data("backups/*"))
		expect.NoError(t, err)
		words := []string{"Play script", "to wait for", "Count first", "ounting", "café", "cafe", "touch counted", "2999\n3000", "long edit", "codex.bin", "attached for"}
		expectPresent(t, m, words...)
		expect.Contains(t, "where words are", strings.Join(traces(t, m, words...), "\n"), "backups/appdata.db")

		for id := range record.Held {
			m.MustCLI("delete", id)
		}
		awaitErased(t, m, words...)
		left, err := filepath.Glob(m.Dir().Data("backups/*"))
		expect.NoError(t, err)
		expect.Equal(t, "the backups", left, backups)

		// The backup still serves, and has lost no other session.
		sessions := func() object { return m.Gateway().Call("session.list", "{}") }
		others := sessions()
		m.MustCLI("down")
		expect.NoError(t, os.Rename(backups[0], m.Dir().Data("appdata.db")))
		m.Up()
		expect.Equal(t, "sessions", sessions(), others)
	})
}
