package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/search"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/erase"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/outputsearch"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/test/expect"
)

// releasedWithReplies writes a database whose session "old" has these replies.
func releasedWithReplies(t *testing.T, texts ...string) (path string) {
	path = filepath.Join(t.TempDir(), "appdata.db")
	released(t, path, func(tx *sqlite.Tx) error {
		err := tx.Exec(`
			INSERT INTO sessions (id, project_id, directory, agent, profile, capabilities, title, permission_mode, model, reasoning_effort, created_at, active_at)
			VALUES ('old', '', '', 1, '', '[]', '', 1, '', '', 0, 0)`)
		for i, text := range texts {
			row := &pb.Row{Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
			err = errors.Join(err,
				tx.Exec(`INSERT INTO timeline_rows VALUES (?1, ?1, 'old', '', ?1, ?1, 0, 0, ?2)`, i+1, sqlite.Proto(&row)),
				tx.Exec(`INSERT INTO spoken (docid, text) VALUES (?, ?)`, i+1, text))
		}
		return err
	})
	return path
}

func TestADamagedMessageHidesNoOtherFromASearch(t *testing.T) {
	f := fixtureAt(t, releasedWithReplies(t, "first\x00xylophone", "second xylophone", "third xylophone"))
	f.write(func(tx *store.Tx) error { return tx.Exec(`UPDATE timeline_rows SET body = x'ff' WHERE number = 2`) })
	expect.Equal(t, "hits", f.search("xylophone"), []string{"third xylophone", "first\x00xylophone"})
}

func TestTermsAreErasedFromTheIndexAndItsBackup(t *testing.T) {
	path := releasedWithReplies(t, "XYLOPHÔNEを演奏")
	f := fixtureAt(t, path)
	f.say("marimba")
	onDisk := func() (found []bool) {
		for _, spelling := range []string{"XYLOPHÔNE", "xylophone", "奏"} {
			found = append(found, holds(t, filepath.Dir(path), spelling))
		}
		return found
	}
	expect.Equal(t, "before", onDisk(), []bool{true, true, true})
	f.delete("old")
	expect.NoError(t, erase.Sessions(t.Context(), f.SQL, []string{"old"}))
	expect.Equal(t, "after", onDisk(), []bool{false, false, false})
	expect.Equal(t, "the other session's hits", f.search("marimba"), []string{"marimba"})
}

func TestATitleIsFoundByPartOfAWord(t *testing.T) {
	f := newFixture(t)
	f.write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE sessions SET title = 'Homebase: fix the CAFÉ log-in, 使用Docker部署'`)
	})
	for want, queries := range map[int]string{
		1: `base|MEBA|base fix|afe home|og-i|ase: fix th|cker部|用dock|"the cafe" base`,
		0: `basement|base login|"base"|"he cafe"|lo-in|log-n|dock部|用cker`,
	} {
		for words := range strings.SplitSeq(queries, "|") {
			found, err := query(f, &pb.SearchSessionsRequest{Query: words}, session.Search)
			expect.NoError(t, err)
			expect.Equal(t, words, len(found.GetSessions()), want)
		}
	}
}

func TestOutputSearchPagesThroughThousandsOfRows(t *testing.T) {
	const output = "hit\nmiss\nhit\n"
	// Rows are read 2,000 at a time, the newest first. Commands lie on both sides of where
	// the first batch ends, and more than a batch of other rows follows them.
	commands := []int{0, 1, 4098, 4099, 4100, 4101, 6099}
	f := newFixture(t)
	var rows []*pb.SavedRow
	var want []string
	for i := range 6100 {
		row := &pb.Row{Id: fmt.Sprint(i), State: pb.RowState_ROW_STATE_COMPLETED, CreatedAt: timestamppb.Now(), Body: &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)}}
		if slices.Contains(commands, i) {
			row.Body = &pb.Row_Command{Command: &pb.Command{CommandLine: fmt.Sprint(i)}}
			api.SetSavedOutput(row, &pb.ProtocolOutput{ByteLength: int64(len(output)), CapturedComplete: true})
			want = slices.Insert(want, 0, fmt.Sprint(i, ":1"), fmt.Sprint(i, ":3"))
		}
		rows = append(rows, &pb.SavedRow{Row: row})
	}
	f.write(func(tx *store.Tx) error { return history.AddSaved(tx, f.session, "conversation", rows) })
	searchOne := func(_ context.Context, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
		return search.Page(io.NewSectionReader(strings.NewReader(output), 0, int64(len(output))), request, time.Now().Add(search.PageTimeout))
	}

	for _, size := range []int32{1, 3, 6, 100} {
		var found []string
		request := &pb.SearchCommandsRequest{AppSessionId: f.session, Query: "hit", PageSize: size}
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := outputsearch.Page(t.Context(), f.DB, request, searchOne)
			expect.NoError(t, err)
			for _, command := range page.GetCommands() {
				for _, match := range command.GetMatches() {
					found = append(found, fmt.Sprint(command.GetCommandLine(), ":", match.GetLineNumber()))
				}
			}
			request.PageToken = page.GetNextPageToken()
		}
		expect.Equal(t, fmt.Sprint("in pages of ", size), found, want)
	}
}
