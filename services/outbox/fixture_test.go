package outbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/drain"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/services/outbox/turn"
	"github.com/homebase/homebase/test/expect"
)

// A fixture is a database with one session, and plays agentbridge's part.
type fixture struct {
	*store.DB
	t       *testing.T
	session string
	number  int64
}

func newFixture(t *testing.T) *fixture { return fixtureAt(t, filepath.Join(t.TempDir(), "appdata.db")) }

func open(t *testing.T, path string) *fixture {
	db, err := store.Open(t.Context(), path)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, db.Close()) })
	expect.NoError(t, turn.Backfill(t.Context(), db))
	return &fixture{DB: db, t: t}
}

func fixtureAt(t *testing.T, path string) *fixture {
	f := open(t, path)
	f.session = f.create()
	f.restart("boot", nil, 0)
	return f
}

// released writes a database as the last release would have.
func released(t *testing.T, path string, fill func(*sqlite.Tx) error) {
	scripts := fstest.MapFS{}
	for _, name := range []string{"migrations/0001_sessions.sql", "migrations/0002_news.sql"} {
		script, err := os.ReadFile("store/" + name)
		expect.NoError(t, err)
		scripts[name] = &fstest.MapFile{Data: script}
	}
	db, err := sqlite.Open(t.Context(), path, scripts)
	expect.NoError(t, err)
	expect.NoError(t, db.Write(t.Context(), fill))
	expect.NoError(t, db.Close())
}

func query[Q, R any](f *fixture, argument Q, view func(*store.Tx, Q) (R, error)) (R, error) {
	return store.Query(f.t.Context(), f.DB, argument, view)
}

func change[Q, R proto.Message](f *fixture, request Q, body func(*store.Tx, Q) (R, error)) (R, error) {
	return store.Once(f.t.Context(), f.DB, request, body)
}

func submit(tx *store.Tx, request *pb.SubmitRequest) (*pb.Receipt, error) {
	queue.Normalize(request)
	return queue.Submit(tx, request, nil)
}

func (f *fixture) write(body func(*store.Tx) error) {
	expect.NoError(f.t, f.Write(f.t.Context(), body))
}

func (f *fixture) create() (id string) {
	f.write(func(tx *store.Tx) error {
		created, err := session.Create(tx, &pb.CreateSessionRequest{Agent: pb.Agent_AGENT_CODEX}, nil)
		id = created.GetSession().GetId()
		return err
	})
	return id
}

func (f *fixture) restart(bootID string, spec *pb.RunSpec, delivery pb.Delivery) {
	f.number = 0
	f.write(drain.Epoch{ID: uuid.NewString(), BootID: bootID, Deliveries: map[string]pb.Delivery{spec.GetMessageId(): delivery}}.Begin)
}

func (f *fixture) submit(text string) string {
	receipt, err := change(f, queue.Request(f.session, text), submit)
	expect.NoError(f.t, err)
	return receipt.GetMessageId()
}

func (f *fixture) tryCancel(sessionID, messageID string) error {
	return f.Write(f.t.Context(), func(tx *store.Tx) error { return queue.Cancel(tx, sessionID, messageID) })
}

func (f *fixture) ready() []queue.Head {
	heads, err := store.Read(f.t.Context(), f.DB, queue.Heads)
	expect.NoError(f.t, err)
	return heads
}

func (f *fixture) dispatchHead(head queue.Head) *pb.RunSpec {
	spec, err := (&drain.Drain{DB: f.DB}).Dispatch(f.t.Context(), head, nil)
	expect.NoError(f.t, err)
	return spec
}

func (f *fixture) dispatch() *pb.RunSpec { return f.dispatchHead(f.ready()[0]) }

func (f *fixture) apply(event *pb.Event) {
	f.number++
	event.Number, event.SessionId = f.number, f.session
	// Twice, as after a confirmation that was lost.
	expect.NoError(f.t, drain.Apply(f.t.Context(), f.DB, []*pb.Event{event, event}))
}

func (f *fixture) queue() (states []string) {
	messages, err := query(f, f.session, queue.List)
	expect.NoError(f.t, err)
	for _, message := range messages {
		states = append(states, strings.TrimPrefix(message.GetState().String(), "MESSAGE_STATE_"))
	}
	return states
}

func (f *fixture) rows(pageSize int32) (rows []*pb.Row) {
	for request := (&pb.ListRowsRequest{AppSessionId: f.session, PageSize: pageSize}); ; {
		page, err := query(f, request, timeline.List)
		expect.NoError(f.t, err)
		rows = append(page.GetRows(), rows...)
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return rows
		}
	}
}

func (f *fixture) changes(afterSeq int64) []*pb.WatchRowsResponse {
	batch, err := store.Read(f.t.Context(), f.DB, func(tx *store.Tx) (timeline.Batch, error) {
		return timeline.Changes(tx, timeline.ID{SessionID: f.session}, afterSeq)
	})
	expect.NoError(f.t, err)
	return batch.Changes
}
