package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/erase"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/test/expect"
)

func TestMessageInFlightAtACrash(t *testing.T) {
	for _, c := range []struct {
		bootID   string
		delivery pb.Delivery
		queue    []string
		held     bool
	}{
		{"boot", pb.Delivery_DELIVERY_FOUND, []string{"QUEUED"}, true},
		{"boot", pb.Delivery_DELIVERY_ABSENT, []string{"QUEUED", "QUEUED"}, false},
		{"boot", pb.Delivery_DELIVERY_UNCERTAIN, []string{"UNCERTAIN", "QUEUED"}, true},
		{"reboot", pb.Delivery_DELIVERY_FOUND, []string{"QUEUED"}, true},
		{"reboot", pb.Delivery_DELIVERY_ABSENT, []string{"UNCERTAIN", "QUEUED"}, true},
	} {
		f := newFixture(t)
		f.submit("first")
		f.submit("second")
		f.restart(c.bootID, f.dispatch(), c.delivery)
		expect.Equal(t, fmt.Sprint(c.delivery, " after ", c.bootID), []any{f.queue(), len(f.ready()) == 0}, []any{c.queue, c.held})
	}
}

func TestMessageThatKeepsCrashingTheBridgeStops(t *testing.T) {
	f := newFixture(t)
	f.submit("poison")
	attempts := 0
	for ; len(f.ready()) > 0 && attempts < 10; attempts++ {
		f.restart("boot", f.dispatch(), pb.Delivery_DELIVERY_ABSENT)
	}
	expect.Equal(t, "attempts and queue", []any{attempts, f.queue()}, []any{3, []string{"FAILED"}})
}

func TestOnlyWaitingMessagesChange(t *testing.T) {
	f := newFixture(t)
	first, second := f.submit("first"), f.submit("second")
	stale := f.ready()[0]
	expect.NoError(t, f.tryCancel(f.session, first))
	spec := f.dispatchHead(stale)
	expect.Equal(t, "dispatch of a message cancelled meanwhile", spec, nil)

	edit := &pb.EditMessageRequest{AppSessionId: f.session, MessageId: second, Text: " "}
	expect.Equal(t, "edit to nothing", expect.Reason(change(f, edit, queue.Edit)), "EMPTY_MESSAGE")
	edit.Text = "edited"
	expect.Equal(t, "edit", expect.Reason(change(f, edit, queue.Edit)), "")
	expect.Equal(t, "cancel from another session", expect.Reason(nil, f.tryCancel(f.create(), second)), "MESSAGE_NOT_FOUND")
	expect.Equal(t, "dispatched text", f.dispatch().GetText(), "edited")
	expect.Equal(t, "edit in flight", expect.Reason(change(f, edit, queue.Edit)), "MESSAGE_NOT_WAITING")
	expect.Equal(t, "cancel in flight", expect.Reason(nil, f.tryCancel(f.session, second)), "MESSAGE_NOT_WAITING")
}

func TestAFullQueueTakesNoMore(t *testing.T) {
	f, longest := newFixture(t), strings.Repeat("x", 1<<20)
	short := f.submit("Short.")
	for range 23 {
		f.submit(longest)
	}
	more := &pb.SubmitRequest{AppSessionId: f.session, OperationId: uuid.NewString(), Text: longest}
	expect.Equal(t, "one more", expect.Reason(change(f, more, submit)), "QUEUE_FULL")
	edit := &pb.EditMessageRequest{AppSessionId: f.session, MessageId: f.submit("Short too."), Text: longest}
	expect.Equal(t, "a longer text", expect.Reason(change(f, edit, queue.Edit)), "QUEUE_FULL")
	expect.NoError(t, f.tryCancel(f.session, short))
	expect.Equal(t, "once there is room", expect.Reason(change(f, edit, queue.Edit)), "")
}

func TestPagesOfSessions(t *testing.T) {
	f := newFixture(t)
	want := []string{f.session}
	for range 6 {
		want = slices.Insert(want, 0, f.create())
	}
	var got []string
	for request := (&pb.ListSessionsRequest{PageSize: 3}); len(got) == 0 || request.GetPageToken() != ""; {
		page, err := query(f, request, session.List)
		expect.NoError(t, err)
		for _, listed := range page.GetSessions() {
			got = append(got, listed.GetId())
		}
		request.PageToken = page.GetNextPageToken()
	}
	expect.Equal(t, "sessions", got, want)
	expect.Equal(t, "a made-up token", expect.Reason(query(f, &pb.ListSessionsRequest{PageToken: "abc"}, session.List)), "INVALID_PAGE_TOKEN")
}

// A watcher may stop after any change and resume at any later time. It must end
// up with exactly the rows that listing gives.
func TestWatchersConverge(t *testing.T) {
	for seed := range uint64(20) {
		f, random := newFixture(t), rand.New(rand.NewPCG(seed, 0))
		seq, seen := int64(0), map[string]*pb.Row{}
		watch := func(most int) {
			changes := f.changes(seq)
			for _, change := range changes[:min(most, len(changes))] {
				seq = change.GetSeq()
				if row := change.GetUpsert(); row != nil {
					seen[row.GetId()] = row
				} else if more := change.GetAppend(); more != nil {
					seen[more.GetRowId()].GetAgentMessage().Text += more.GetText()
					seen[more.GetRowId()].Seq = seq
				}
				delete(seen, change.GetRemove().GetRowId())
			}
		}

		for step := range 120 {
			id, text := fmt.Sprint("row", step/10+random.IntN(3)), fmt.Sprint(step, " ")
			switch choice := random.IntN(10); {
			case choice < 3:
				state := []pb.RowState{pb.RowState_ROW_STATE_OPEN, pb.RowState_ROW_STATE_OPEN, pb.RowState_ROW_STATE_COMPLETED}[choice]
				row := &pb.Row{Id: id, State: state, Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
				f.apply(&pb.Event{Kind: &pb.Event_Upsert{Upsert: row}})
			case choice < 8:
				f.apply(&pb.Event{Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: id, Text: text}}})
			case choice < 9:
				f.apply(&pb.Event{Kind: &pb.Event_Remove{Remove: &pb.RowRemoval{RowId: id}}})
			default:
				watch(random.IntN(6))
			}
		}
		watch(1 << 30)
		watched := slices.SortedFunc(maps.Values(seen), func(a, b *pb.Row) int { return int(a.GetPosition() - b.GetPosition()) })
		expect.Equal(t, fmt.Sprint("rows with seed ", seed), watched, f.rows(4))
	}
}

func TestStreamedTextCostsItsLength(t *testing.T) {
	f := newFixture(t)
	f.apply(&pb.Event{Kind: &pb.Event_Upsert{Upsert: &pb.Row{
		Id: "row", State: pb.RowState_ROW_STATE_OPEN, Body: &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)},
	}}})
	const deltas = 200
	delta, seq, sent := strings.Repeat("x", 100), int64(1), 0
	for range deltas {
		f.apply(&pb.Event{Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: "row", Text: delta}}})
		changes := f.changes(seq)
		seq, sent = changes[0].GetSeq(), sent+proto.Size(changes[0])
	}
	if length := deltas * len(delta); sent > length*3/2 {
		t.Errorf("a watcher was sent %d bytes for a text of %d", sent, length)
	}
	expect.Equal(t, "text", f.rows(1)[0].GetAgentMessage().GetText(), strings.Repeat(delta, deltas))
}

func (f *fixture) say(text string) (rowID string) {
	row := &pb.Row{Id: uuid.NewString(), State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
	f.apply(&pb.Event{Kind: &pb.Event_Upsert{Upsert: row}})
	return row.GetId()
}

// search reads pages of two hits.
func (f *fixture) search(words string) (excerpts []string) {
	for request := (&pb.SearchSessionsRequest{Query: words, PageSize: 2}); ; {
		page, err := query(f, request, timeline.Search)
		if err != nil {
			return []string{expect.Reason(nil, err)}
		}
		for _, hit := range page.GetHits() {
			excerpts = append(excerpts, hit.GetExcerpt())
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return excerpts
		}
	}
}

func TestSearchTakesEveryQueryAsWords(t *testing.T) {
	const (
		cats, dogs = "Cats OR dogs, but NOT near birds.", "Dogs chase cats."
		code       = "Don't call os.Exit(1) in text:main_test.go"
		accents    = "Crème brûlée für Ødegård, Việt, ПРИВЕТ"
		japanese   = "東京に行きます"
	)
	f := newFixture(t)
	for _, text := range []string{cats, dogs, code, accents, japanese} {
		f.say(text)
	}
	f.apply(&pb.Event{Kind: &pb.Event_Remove{Remove: &pb.RowRemoval{RowId: f.say("Withdrawn cats.")}}})

	for query, want := range map[string][]string{
		"cats DOGS": {dogs, cats}, "chase ca": {dogs}, "cats b": {cats}, "cats z": nil, "ca chase": nil, "c": {accents, code, dogs, cats},
		`"chase cats"`: {dogs}, `"cats chase"`: nil, `"chase ca"`: nil, `"chase ca`: {dogs}, `"" chase "`: {dogs},
		"cats OR dogs": {cats}, "cats NOT birds": {cats}, "cats NEAR/2 dogs": nil, "cats -chase": {dogs}, "(^cats* AND": nil,
		"don't": {code}, "os.Exit(1)": {code}, "text:main": {code}, "text:cats": nil, "main_test.go": {code},
		"creme BRULEE": {accents}, "cre\u0300me": {accents}, "viet привет": {accents}, "ødegard": {accents},
		"東京": {japanese}, "行きます": {japanese},
		"'; DROP TABLE spoken; --": nil, "chase\x00cats": {dogs}, strings.Repeat("a ", 512): nil,
		`*`: {"INVALID_PARAMETERS"}, `"`: {"INVALID_PARAMETERS"}, " ?! - ": {"INVALID_PARAMETERS"}, "\u0301": {"INVALID_PARAMETERS"},
	} {
		expect.Equal(t, fmt.Sprintf("%.40q", query), f.search(query), want)
	}

	// The next session's rows get the numbers that the index knew these by.
	_, err := erase.Delete(t.Context(), f.DB, &pb.DeleteSessionRequest{AppSessionId: f.session})
	expect.NoError(t, err)
	f.session = f.create()
	f.apply(&pb.Event{Kind: &pb.Event_Upsert{Upsert: &pb.Row{Id: "notice", Body: &pb.Row_Notice{Notice: new(pb.Notice)}}}})
	expect.Equal(t, "after a deletion", f.search("cats"), nil)
}

func TestSlowWatcherOfSessionsGetsTheNewestState(t *testing.T) {
	f := newFixture(t)
	rename := func(id, title string, archived bool) {
		_, err := change(f, &pb.UpdateSessionRequest{AppSessionId: id, Title: &title, Archived: &archived}, session.Configure)
		expect.NoError(t, err)
	}
	hidden := f.create()
	rename(hidden, "hidden", true)
	rename(f.session, "first", false)

	// The watcher stalls in each change until the test asks for the next.
	ctx, cancel := context.WithCancel(t.Context())
	changes, proceed, ended := make(chan *pb.WatchSessionsResponse), make(chan struct{}), make(chan error)
	go func() {
		<-proceed
		ended <- session.Watch(ctx, f.DB, func(change *pb.WatchSessionsResponse) error {
			changes <- change
			<-proceed
			return nil
		})
	}()
	next := func() *pb.WatchSessionsResponse {
		proceed <- struct{}{}
		return <-changes
	}
	expect.Equal(t, "the start", []any{next().GetUpsert().GetTitle(), next().GetCaughtUp()}, []any{"first", true})

	for i := range 50 {
		rename(f.session, fmt.Sprint("title ", i), false)
	}
	expect.Equal(t, "after many changes", next().GetUpsert().GetTitle(), "title 49")

	f.say("A row alone is no change to its session.")
	rename(hidden, "doomed", false)
	_, err := erase.Delete(t.Context(), f.DB, &pb.DeleteSessionRequest{AppSessionId: hidden})
	expect.NoError(t, err)
	expect.Equal(t, "after a change and a deletion", next().GetDeleted(), hidden)

	rename(f.session, "last", true)
	expect.Equal(t, "after archiving", next().GetUpsert().GetArchived(), true)
	cancel()
	close(proceed)
	expect.Equal(t, "its end", expect.Reason(nil, <-ended), "CANCELLED")
}

func TestLimitReadingsAreKeptWhenTheyChange(t *testing.T) {
	f := newFixture(t)
	for _, r := range []*pb.LimitReading{
		{Window: "day", UsedPercent: 1}, {Window: "week", UsedPercent: 1}, {Window: "day", UsedPercent: 1},
		{Window: "day", UsedPercent: 2}, {Window: "day", UsedPercent: 1},
	} {
		f.apply(&pb.Event{Kind: &pb.Event_LimitRead{LimitRead: r}})
	}
	for latest, want := range map[bool][]string{false: {"day 1", "week 1", "day 2", "day 1"}, true: {"week 1", "day 1"}} {
		var got []string
		for request := (&pb.ListLimitReadingsRequest{Latest: latest, PageSize: 1}); len(got) == 0 || request.GetPageToken() != ""; {
			page, err := query(f, request, profile.ListReadings)
			expect.NoError(t, err)
			reading := page.GetReadings()[0]
			got, request.PageToken = append(got, fmt.Sprint(reading.GetWindow(), " ", reading.GetUsedPercent())), page.GetNextPageToken()
		}
		expect.Equal(t, fmt.Sprint("with latest ", latest), got, want)
	}
}

// Watchers share their reads, and each still gets everything: one that leaves at once,
// and a log of several batches, take nothing from the others.
func TestWatchersSideBySide(t *testing.T) {
	f := newFixture(t)
	var want []string
	for range 3 {
		want = append(want, f.say(strings.Repeat(".", 3<<19)))
	}
	const later = 100
	errEnough := errors.New("enough")
	seen := make([][]string, 6)
	shared := &timeline.Watchers{DB: f.DB}
	var watchers sync.WaitGroup
	for i := range seen {
		watchers.Go(func() {
			err := shared.Watch(t.Context(), &pb.WatchRowsRequest{AppSessionId: f.session}, func(change *pb.WatchRowsResponse) error {
				if seen[i] = append(seen[i], change.GetUpsert().GetId()); i == 0 || len(seen[i]) == 3+later {
					return errEnough
				}
				return nil
			})
			if !errors.Is(err, errEnough) {
				t.Error(err)
			}
		})
	}
	for range later {
		want = append(want, f.say("more"))
	}
	watchers.Wait()
	expect.Equal(t, "rows", seen[1:], slices.Repeat([][]string{want}, len(seen)-1))
}
