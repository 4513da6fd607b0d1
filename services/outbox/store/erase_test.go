package store_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/test/expect"
)

func fixtureAt(t *testing.T, path string) *fixture {
	db, err := store.Open(t.Context(), path)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, db.Close()) })
	f := &fixture{Store: db, t: t}
	f.session = f.create()
	f.restart("boot", nil, 0)
	return f
}

// addReplies imports so many, each with the word and a longer one of its own.
func (f *fixture) addReplies(sessionID, word string, first, count int) {
	var rows []*pb.SavedRow
	for i := first; i < first+count; i++ {
		rows = append(rows, &pb.SavedRow{Row: &pb.Row{
			Id: fmt.Sprint(i), State: pb.RowState_ROW_STATE_COMPLETED, CreatedAt: timestamppb.Now(),
			Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: fmt.Sprint(word, " n", i, word)}},
		}})
	}
	expect.NoError(f.t, f.AddSaved(f.t.Context(), sessionID, "conversation", rows))
}

func (f *fixture) delete(sessionID string) {
	_, err := f.DeleteSession(f.t.Context(), &pb.DeleteSessionRequest{AppSessionId: sessionID})
	expect.NoError(f.t, err)
}

// allExcerpts goes through every page of a search.
func (f *fixture) allExcerpts(query string) (excerpts []string) {
	for request := (&pb.SearchSessionsRequest{Query: query, PageSize: 333}); ; {
		page, err := f.Search(f.t.Context(), request)
		expect.NoError(f.t, err)
		for _, hit := range page.GetHits() {
			excerpts = append(excerpts, hit.GetExcerpt())
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return excerpts
		}
	}
}

// holds reads in another process, since closing a file would drop this one's locks.
func holds(t *testing.T, folder, word string) bool {
	grep := exec.CommandContext(t.Context(), "grep", "-rqF", word, folder)
	_ = grep.Run()
	expect.Equal(t, "grep worked", grep.ProcessState.ExitCode() < 2, true)
	return grep.ProcessState.Success()
}

func TestErasesASessionFromAmongAnothersRows(t *testing.T) {
	folder := t.TempDir()
	f := fixtureAt(t, filepath.Join(folder, "appdata.db"))
	doomed := f.create()
	var want []string
	for first := 0; first < 4500; first += 900 { // Three parts of the index.
		f.addReplies(doomed, "xylophone", first, 900)
		f.addReplies(f.session, "marimba", first, 900)
	}
	for i := 4499; i >= 0; i-- {
		want = append(want, fmt.Sprint("marimba n", i, "marimba"))
	}
	expect.Equal(t, "hits", len(f.allExcerpts("xylophone")), 4500)

	f.delete(doomed)
	expect.Equal(t, "hits, and words on disk", []any{len(f.allExcerpts("xylophone")), holds(t, folder, "xylophone")}, []any{0, true})
	expect.NoError(t, f.EraseSessions(t.Context(), []string{doomed}))
	expect.Equal(t, "words on disk", holds(t, folder, "xylophone"), false)
	expect.Equal(t, "the other's hits", f.allExcerpts("marimba"), want)
}

func TestADeletedSessionHasNoOpenWorkBeforeItIsErased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "appdata.db")
	f := fixtureAt(t, path)
	f.submit("first")
	waiting := f.submit("second")
	turn := f.dispatch()
	for _, row := range []*pb.Row{
		{Id: "command", Body: &pb.Row_Command{Command: new(pb.Command)}},
		{Id: "reply", Body: &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)}},
		{Id: "subagent", Body: &pb.Row_Subagent{Subagent: &pb.Subagent{ThreadId: "thread"}}},
	} {
		row.RunId, row.State = turn.GetRunId(), pb.RowState_ROW_STATE_OPEN
		f.apply(&pb.Event{RunId: turn.GetRunId(), Kind: &pb.Event_Upsert{Upsert: row}})
	}
	f.apply(&pb.Event{Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: "reply", Text: "streamed"}}})

	f.delete(f.session)
	f.restart("reboot", nil, 0)
	inFlight, err := f.InFlight(t.Context())
	expect.NoError(t, err)
	abandoned, err := f.AbandonedOutputs(t.Context())
	expect.NoError(t, err)
	expect.Equal(t, "work", []int{len(f.ready()), len(inFlight), len(abandoned)}, []int{0, 0, 0})
	edit := &pb.EditMessageRequest{AppSessionId: f.session, MessageId: waiting, Text: "late"}
	expect.Equal(t, "an edit", expect.Reason(f.EditMessage(t.Context(), edit)), "MESSAGE_NOT_FOUND")

	expect.NoError(t, f.EraseSessions(t.Context(), []string{f.session}))
	for _, word := range []string{waiting, turn.GetRunId(), "streamed"} {
		expect.Equal(t, word+" on disk", holds(t, filepath.Dir(path), word), false)
	}
}

// Nothing cascades from a session's row, so a new table must be added to its deletion.
func TestDeletionKnowsEveryTableOfASession(t *testing.T) {
	path := filepath.Join(t.TempDir(), "appdata.db")
	fixtureAt(t, path)
	db, err := sql.Open("sqlite3", path)
	expect.NoError(t, err)
	defer db.Close()
	var tables string
	expect.NoError(t, db.QueryRowContext(t.Context(), `
		SELECT group_concat(s.name, ' ' ORDER BY s.name) FROM sqlite_schema s, pragma_foreign_key_list(s.name) k WHERE k."table" = 'sessions'`).Scan(&tables))
	expect.Equal(t, "the tables", strings.Fields(tables), []string{"agent_threads", "messages", "runs", "timeline_rows"})
}

func TestMessagesOfAnEarlierVersionAreFoundAndErasedInEveryPart(t *testing.T) {
	folder := t.TempDir()
	path, released := filepath.Join(folder, "appdata.db"), fstest.MapFS{}
	for _, name := range []string{"migrations/0001_sessions.sql", "migrations/0002_news.sql"} {
		script, err := os.ReadFile(name)
		expect.NoError(t, err)
		released[name] = &fstest.MapFile{Data: script}
	}
	db, err := sqlite.Open(t.Context(), path, released)
	expect.NoError(t, err)
	expect.NoError(t, db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Exec(`
			INSERT INTO sessions (id, project_id, directory, agent, profile, capabilities, title, permission_mode, model, reasoning_effort, created_at, active_at)
			VALUES ('old', '', '', 1, '', '[]', '', 1, '', '', 0, 0);
			INSERT INTO timeline_rows SELECT value, value, 'old', '', value, value, 0, 0, x'' FROM json_each('[1, 4095, 4096, 50000]');
			INSERT INTO spoken (docid, text) SELECT number, 'xylophone ' || number FROM timeline_rows`)
	}))
	expect.NoError(t, db.Close())

	f := fixtureAt(t, path)
	expect.Equal(t, "hits", f.allExcerpts("xylophone"), []string{"xylophone 50000", "xylophone 4096", "xylophone 4095", "xylophone 1"})
	f.delete("old")
	expect.NoError(t, f.EraseSessions(t.Context(), []string{"old"}))
	expect.Equal(t, "words on disk", holds(t, folder, "xylophone"), false)
}
