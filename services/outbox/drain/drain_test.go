package drain_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/services/outbox/drain"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/services/outbox/worktrees"
	"github.com/homebase/homebase/test/expect"
)

// A mesh stands in for agentbridge and files, which cannot be made to fail for one
// session alone. Unless a test says otherwise, every run succeeds at once.
type mesh struct {
	pb.BridgeServiceClient
	pb.ProjectServiceClient
	t  *testing.T
	db *store.DB

	resolve func(directory string) (*pb.Workspace, error)
	start   func(*pb.RunSpec) ([]*pb.Event, error)
	find    func() error

	attachments atomic.Int32
	appended    broadcast.Signal
	mu          sync.Mutex
	events      []*pb.Event
}

func newMesh(t *testing.T) *mesh {
	t.Parallel()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "appdata.db"))
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, db.Close()) })
	return &mesh{
		t: t, db: db,
		resolve: func(directory string) (*pb.Workspace, error) { return &pb.Workspace{Directory: directory}, nil },
		start:   func(*pb.RunSpec) ([]*pb.Event, error) { return nil, nil },
	}
}

func (m *mesh) drain() {
	var running sync.WaitGroup
	m.t.Cleanup(running.Wait)
	d := &drain.Drain{DB: m.db, Importer: &history.Importer{DB: m.db}, Bridge: m, Worktrees: worktrees.Worktrees{DB: m.db, Projects: m}}
	running.Go(func() { d.Run(m.t.Context()) })
}

// send makes a session whose folder and message are both this text.
func (m *mesh) send(text string) (sessionID string) {
	expect.NoError(m.t, m.db.Write(m.t.Context(), func(tx *store.Tx) error {
		created, err := session.Create(tx, &pb.CreateSessionRequest{Agent: pb.Agent_AGENT_CODEX}, &pb.Workspace{Directory: text})
		if err != nil {
			return err
		}
		sessionID = created.GetSession().GetId()
		_, err = queue.Submit(tx, queue.Request(sessionID, text), nil)
		return err
	}))
	return sessionID
}

func (m *mesh) awaitIdle(sessionID string) (idle *pb.Session) {
	m.t.Helper()
	expect.Eventually(m.t, "the session to be idle", func() bool {
		var err error
		idle, err = store.Query(m.t.Context(), m.db, sessionID, session.View)
		expect.NoError(m.t, err)
		return idle.GetState() == pb.SessionState_SESSION_STATE_IDLE
	})
	return idle
}

func (m *mesh) expectAnotherSessionToWork() {
	m.t.Helper()
	end := m.awaitIdle(m.send("sound")).GetLastRunEnd()
	expect.Equal(m.t, "another session's run", end.GetOutcome(), pb.RunOutcome_RUN_OUTCOME_SUCCEEDED)
}

func (m *mesh) expectKept(sessionID string, state pb.MessageState, cause string) {
	m.t.Helper()
	expect.Equal(m.t, "held", m.awaitIdle(sessionID).GetQueueHeld(), true)
	waiting, err := store.Query(m.t.Context(), m.db, sessionID, queue.List)
	expect.NoError(m.t, err)
	expect.Equal(m.t, "the message", waiting[0].GetState(), state)
	expect.Contains(m.t, "its reason", waiting[0].GetReason(), cause)
}

func (m *mesh) ResolveWorktree(_ context.Context, request *pb.ResolveWorktreeRequest, _ ...grpc.CallOption) (*pb.ResolveWorktreeResponse, error) {
	workspace, err := m.resolve(request.GetDirectory())
	return &pb.ResolveWorktreeResponse{Workspace: workspace}, err
}

func (m *mesh) FindMessage(context.Context, *pb.FindMessageRequest, ...grpc.CallOption) (*pb.FindMessageResponse, error) {
	return nil, m.find()
}

func (m *mesh) StartRun(_ context.Context, request *pb.StartRunRequest, _ ...grpc.CallOption) (*pb.StartRunResponse, error) {
	spec := request.GetSpec()
	events, err := m.start(spec)
	if err != nil {
		return nil, err
	}
	success := &pb.RunEnded{End: &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}, Delivery: pb.Delivery_DELIVERY_FOUND}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, event := range append(events, &pb.Event{Kind: &pb.Event_RunEnded{RunEnded: success}}) {
		event.Number, event.SessionId, event.RunId = int64(len(m.events)+1), spec.GetSessionId(), spec.GetRunId()
		m.events = append(m.events, event)
	}
	m.appended.Notify()
	return new(pb.StartRunResponse), nil
}

func (m *mesh) Attach(ctx context.Context, _ ...grpc.CallOption) (pb.BridgeService_AttachClient, error) {
	m.attachments.Add(1)
	return &stream{ctx: ctx, mesh: m}, nil
}

type stream struct {
	grpc.ClientStream
	ctx     context.Context
	mesh    *mesh
	stored  int64
	greeted bool
}

func (s *stream) Send(cursor *pb.AttachRequest) error {
	s.stored = cursor.GetStored()
	return nil
}

func (s *stream) Recv() (*pb.AttachResponse, error) {
	if !s.greeted {
		s.greeted = true
		return &pb.AttachResponse{Epoch: "epoch"}, nil
	}
	for {
		appended := s.mesh.appended.Next()
		s.mesh.mu.Lock()
		events := s.mesh.events[s.stored:]
		s.mesh.mu.Unlock()
		if len(events) > 0 {
			return &pb.AttachResponse{Events: events}, nil
		}
		if err := wait.For(s.ctx, appended); err != nil {
			return nil, err
		}
	}
}

func TestTurnThatIsRefusedFailsAlone(t *testing.T) {
	m := newMesh(t)
	m.start = func(spec *pb.RunSpec) ([]*pb.Event, error) {
		if spec.GetText() == "refused" {
			return nil, fault.Invalid.New("The message is too large.")
		}
		return nil, nil
	}
	refused := m.send("refused")
	m.drain()
	m.expectKept(refused, pb.MessageState_MESSAGE_STATE_FAILED, "too large")
	expect.Equal(t, "its run", m.awaitIdle(refused).GetLastRunEnd().GetReason(), "NOT_STARTED")
	m.expectAnotherSessionToWork()
}

func TestTurnThatCannotBeStoredFailsAlone(t *testing.T) {
	m := newMesh(t)
	m.resolve = func(directory string) (*pb.Workspace, error) {
		return &pb.Workspace{Directory: strings.Replace(directory, "malformed", "\xff", 1)}, nil
	}
	malformed := m.send("malformed")
	m.drain()
	m.expectKept(malformed, pb.MessageState_MESSAGE_STATE_FAILED, "could not start")
	m.expectAnotherSessionToWork()
}

func TestTurnThatMustWaitWaitsAlone(t *testing.T) {
	m := newMesh(t)
	var tries atomic.Int32
	var answering atomic.Bool
	m.resolve = func(directory string) (*pb.Workspace, error) {
		if directory == "away" && !answering.Load() {
			tries.Add(1)
			return nil, fault.Unavailable.New("Try again.")
		}
		return new(pb.Workspace), nil
	}
	away := m.send("away")
	m.drain()
	expect.Eventually(t, "a second try", func() bool { return tries.Load() > 1 })
	m.expectAnotherSessionToWork()
	expect.Equal(t, "attachments", m.attachments.Load(), 1)

	answering.Store(true)
	expect.Equal(t, "its run", m.awaitIdle(away).GetLastRunEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_SUCCEEDED)
}

func TestEventThatCannotBeStoredIsLeftOut(t *testing.T) {
	notice := func(text string) *pb.Event {
		row := &pb.Row{Id: uuid.NewString(), State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_Notice{Notice: &pb.Notice{Text: text}}}
		return &pb.Event{Kind: &pb.Event_Upsert{Upsert: row}}
	}
	unstorableEnd := &pb.RunEnded{End: &pb.RunEnd{Message: "\xff"}, Delivery: pb.Delivery_DELIVERY_FOUND}
	for name, c := range map[string]struct {
		event  *pb.Event
		reason string // of the run's end
	}{
		"an unknown kind": {new(pb.Event), ""},
		"a second start":  {&pb.Event{Kind: &pb.Event_RunStarted{RunStarted: new(pb.RunStarted)}}, ""},
		"a malformed row": {notice("\xff"), ""},
		"a malformed end": {&pb.Event{Kind: &pb.Event_RunEnded{RunEnded: unstorableEnd}}, "INTERNAL"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMesh(t)
			m.start = func(spec *pb.RunSpec) ([]*pb.Event, error) {
				if spec.GetText() == "troubled" {
					return []*pb.Event{notice("Before."), c.event, notice("After.")}, nil
				}
				return nil, nil
			}
			troubled := m.send("troubled")
			m.drain()
			expect.Equal(t, "its run's end", m.awaitIdle(troubled).GetLastRunEnd().GetReason(), c.reason)
			m.expectAnotherSessionToWork()

			page, err := store.Query(t.Context(), m.db, &pb.ListRowsRequest{AppSessionId: troubled}, timeline.List)
			expect.NoError(t, err)
			var notices strings.Builder
			ends := 0
			for _, row := range page.GetRows() {
				notices.WriteString(row.GetNotice().GetText())
				if row.GetRunEnd() != nil {
					ends++
				}
			}
			expect.Contains(t, "its notices", notices.String(), "Before.Homebase could not store", "After.")
			expect.Equal(t, "its ends", ends, 1)
		})
	}
}

func TestMessageThatCannotBeSoughtIsLeftToTheUser(t *testing.T) {
	for name, failure := range map[string]error{"an error": errors.New("no such agent"), "a crash": fault.Unavailable.New("It has stopped.")} {
		t.Run(name, func(t *testing.T) {
			m := newMesh(t)
			m.find = func() error { return failure }
			inFlight := m.send("in flight")
			heads, err := store.Read(t.Context(), m.db, queue.Heads)
			expect.NoError(t, err)
			expect.Equal(t, "dispatch", expect.Reason((&drain.Drain{DB: m.db}).Dispatch(t.Context(), heads[0], nil)), "")

			m.drain()
			m.expectKept(inFlight, pb.MessageState_MESSAGE_STATE_UNCERTAIN, "may or may not")
			m.expectAnotherSessionToWork()
		})
	}
}
