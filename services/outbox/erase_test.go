package outbox_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/erase"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/test/expect"
)

// addReplies imports so many, each with the word and a longer one of its own.
func (f *fixture) addReplies(sessionID, word string, first, count int) {
	var rows []*pb.SavedRow
	for i := first; i < first+count; i++ {
		rows = append(rows, &pb.SavedRow{Row: &pb.Row{
			Id: fmt.Sprint(i), State: pb.RowState_ROW_STATE_COMPLETED, CreatedAt: timestamppb.Now(),
			Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: fmt.Sprint(word, " n", i, word)}},
		}})
	}
	f.write(func(tx *store.Tx) error { return history.AddSaved(tx, sessionID, "conversation", rows) })
}

func (f *fixture) delete(sessionID string) {
	_, err := erase.Delete(f.t.Context(), f.DB, &pb.DeleteSessionRequest{AppSessionId: sessionID})
	expect.NoError(f.t, err)
}

// allExcerpts goes through every page of a search.
func (f *fixture) allExcerpts(words string) (excerpts []string) {
	for request := (&pb.SearchSessionsRequest{Query: words, PageSize: 333}); ; {
		page, err := query(f, request, timeline.Search)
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
	expect.Equal(t, "hits of a common word and a begun one", len(f.allExcerpts("xylophone n7")), 111)

	f.delete(doomed)
	expect.Equal(t, "hits, and words on disk", []any{len(f.allExcerpts("xylophone")), holds(t, folder, "xylophone")}, []any{0, true})
	expect.NoError(t, erase.Sessions(t.Context(), f.SQL, []string{doomed}))
	expect.Equal(t, "words on disk", holds(t, folder, "xylophone"), false)
	expect.Equal(t, "the other's hits", f.allExcerpts("marimba"), want)
}

func TestADeletedSessionHasNoOpenWorkBeforeItIsErased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "appdata.db")
	f := fixtureAt(t, path)
	f.submit("first")
	waiting := f.submit("second")
	spec := f.dispatch()
	for _, row := range []*pb.Row{
		{Id: "command", Body: &pb.Row_Command{Command: new(pb.Command)}},
		{Id: "reply", Body: &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)}},
		{Id: "subagent", Body: &pb.Row_Subagent{Subagent: &pb.Subagent{ThreadId: "thread"}}},
	} {
		row.RunId, row.State = spec.GetRunId(), pb.RowState_ROW_STATE_OPEN
		f.apply(&pb.Event{RunId: spec.GetRunId(), Kind: &pb.Event_Upsert{Upsert: row}})
	}
	f.apply(&pb.Event{Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: "reply", Text: "streamed"}}})

	f.delete(f.session)
	f.restart("reboot", nil, 0)
	inFlight, err := query(f, "", queue.InFlight)
	expect.NoError(t, err)
	abandoned, err := store.Read(t.Context(), f.DB, timeline.AbandonedOutputs)
	expect.NoError(t, err)
	expect.Equal(t, "work", []int{len(f.ready()), len(inFlight), len(abandoned)}, []int{0, 0, 0})
	edit := &pb.EditMessageRequest{AppSessionId: f.session, MessageId: waiting, Text: "late"}
	expect.Equal(t, "an edit", expect.Reason(change(f, edit, queue.Edit)), "MESSAGE_NOT_FOUND")

	expect.NoError(t, erase.Sessions(t.Context(), f.SQL, []string{f.session}))
	for _, word := range []string{waiting, spec.GetRunId(), "streamed"} {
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
	expect.Equal(t, "the tables", strings.Fields(tables), []string{"agent_threads", "messages", "runs", "timeline_rows", "turns"})
}

func TestMessagesOfAnEarlierVersionAreFoundAndErasedInEveryPart(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "appdata.db")
	released(t, path, func(tx *sqlite.Tx) error {
		err := tx.Exec(`
			INSERT INTO sessions (id, project_id, directory, agent, profile, capabilities, title, permission_mode, model, reasoning_effort, created_at, active_at)
			VALUES ('old', '', '', 1, '', '[]', '', 1, '', '', 0, 0)`)
		for _, number := range []int{1, 4095, 4096, 50000} {
			text := fmt.Sprint("用xylophone演奏", number)
			row := &pb.Row{Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
			err = errors.Join(err,
				tx.Exec(`INSERT INTO timeline_rows VALUES (?1, ?1, 'old', '', ?1, ?1, 0, 0, ?2)`, number, sqlite.Proto(&row)),
				tx.Exec(`INSERT INTO spoken (docid, text) VALUES (?, ?)`, number, text))
		}
		return err
	})

	f := fixtureAt(t, path)
	for _, word := range []string{"xylophone", "演奏", "奏"} {
		expect.Equal(t, word, f.allExcerpts(word), []string{"用xylophone演奏50000", "用xylophone演奏4096", "用xylophone演奏4095", "用xylophone演奏1"})
	}
	f.delete("old")
	expect.NoError(t, erase.Sessions(t.Context(), f.SQL, []string{"old"}))
	expect.Equal(t, "words on disk", []bool{holds(t, folder, "xylophone"), holds(t, folder, "奏")}, []bool{false, false})
}
