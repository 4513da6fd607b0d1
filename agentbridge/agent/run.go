package agent

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
)

// A Host is the part of agentbridge that runs report to. Only AwaitStored blocks.
type Host interface {
	Append(event *pb.Event) (number int64)
	AwaitStored(ctx context.Context, number int64) error
	// Expect has the first answer to a request passed to answered. After
	// cancel has returned true, none will be.
	Expect(requestID string, answered func(*pb.AnswerRequest)) (cancel func() bool)
	Artifacts() pb.ArtifactServiceClient
	KnownProblems() *KnownProblems
	// Supervise runs work as the body of a run that the agent began.
	Supervise(run *Run, work func(context.Context) error)
}

// A Run turns what an adapter reports into events. Rows are named by keys of the
// adapter's choice, which need only be unique in the run.
//
// A run is new until Bind, after which its message may have been sent, and then Delivered.
// One from Follow has no message, and starts as delivered. When the adapter returns, the
// runner calls CloseSteers and AwaitOutputs, emits the end and calls Close. The Run stays
// usable even then, for commands and subagents that outlive it.
type Run struct {
	host          Host
	sessionID, id string
	threadID      string // empty unless it reports for a subagent
	root          *Run   // itself, unless it reports for a subagent
	steers        chan *pb.RunSpec
	finishing     sync.Map // a set of *Output
	mode          atomic.Int32
	order         order

	mu           sync.Mutex // guards the rest, and is taken before order's
	progress     Progress
	retry        *pb.Row         // the open notice of Retrying
	unknown      map[string]bool // the names given to Unknown
	unsettled    []*pb.RunSpec   // steers whose delivery is not reported yet
	steersClosed bool
}

// Progress is what agentbridge needs to know to end a run.
type Progress struct {
	// ConversationID is set once the message may have been sent.
	ConversationID string
	Delivered      bool
	Usage          *pb.TokenUsage
	Context        *pb.ContextUse
}

// NewRun returns the reporter for a run.
func NewRun(host Host, sessionID, id string) *Run {
	r := &Run{host: host, sessionID: sessionID, id: id, steers: make(chan *pb.RunSpec, maxWaitingSteers), unknown: map[string]bool{}}
	r.root = r
	return r
}

// ID returns the run's id.
func (r *Run) ID() string { return r.id }

// SessionID returns the id of the run's session.
func (r *Run) SessionID() string { return r.sessionID }

// Progress returns what has been reported so far.
func (r *Run) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress
}

// Mode returns the permission mode that the user last chose for the run. It is
// unspecified for one that the agent began, until the user chooses.
func (r *Run) Mode() pb.PermissionMode { return pb.PermissionMode(r.mode.Load()) }

// SetMode records a choice. It is for the adapter to put it in force.
func (r *Run) SetMode(mode pb.PermissionMode) { r.mode.Store(int32(mode)) }

// Emit adds an event of this run to the stream. It returns the event's number, or 0 if
// the event waits for an earlier run's end.
func (r *Run) Emit(event *pb.Event) int64 {
	event.SessionId, event.RunId, event.ThreadId = r.sessionID, r.id, r.threadID
	return r.root.send(event)
}

// Bind names the conversation that the message is about to be sent to. If
// that is a new one, it waits until outbox has stored the id, so that no crash
// can leave the message in a history that nobody knows of.
func (r *Run) Bind(ctx context.Context, spec *pb.RunSpec, conversationID string) error {
	if conversationID != spec.GetAgentThreadId() {
		if spec.GetHasHistory() {
			r.Notice("The agent no longer has this conversation's history, so it starts afresh.")
		}
		crashpoint.Before(crashpoint.BindThread)
		number := r.Emit(&pb.Event{Kind: &pb.Event_ThreadBound{ThreadBound: conversationID}})
		if err := r.host.AwaitStored(ctx, number); err != nil {
			return err
		}
		crashpoint.After(crashpoint.BindThread)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.ConversationID = conversationID
	return nil
}

// Delivered reports that the message is in the agent's history.
func (r *Run) Delivered() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.progress.Delivered {
		r.progress.Delivered = true
		r.Emit(&pb.Event{Kind: &pb.Event_MessageDelivered{MessageDelivered: new(pb.MessageDelivered)}})
	}
}

// Cleared reports that the message was Clear, and has been carried out.
func (r *Run) Cleared() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Delivered = true
	r.Emit(&pb.Event{Kind: &pb.Event_Cleared{Cleared: new(pb.Cleared)}})
}

// HistoryUnsaved reports that the agent could not save its history, at some point from
// this run on.
func (r *Run) HistoryUnsaved() {
	r.Emit(&pb.Event{Kind: &pb.Event_HistoryUnsaved{HistoryUnsaved: new(pb.HistoryUnsaved)}})
}

// Reverted reports that a message has left the history, with all that followed it.
func (r *Run) Reverted(messageID string) {
	r.Emit(&pb.Event{Kind: &pb.Event_RevertedTo{RevertedTo: messageID}})
}

// Follow opens a run that the agent began by itself in the same session.
// wait is to that run what Adapter.Run is to others.
func (r *Run) Follow(wait func(context.Context) error) *Run {
	next := NewRun(r.host, r.sessionID, uuid.NewString())
	next.progress.Delivered = true
	next.After(r)
	r.host.Supervise(next, wait)
	return next
}

// Put adds or replaces a row. The caller may go on changing its copy.
func (r *Run) Put(key string, state pb.RowState, row *pb.Row) {
	r.endRetry()
	r.put(key, state, row)
}

func (r *Run) put(key string, state pb.RowState, row *pb.Row) {
	row = proto.CloneOf(row)
	row.Id = r.rowID(key)
	row.RunId = r.id
	row.State = state
	whole := clip(row)
	r.Emit(&pb.Event{Kind: &pb.Event_Upsert{Upsert: row}})
	if whole != "" && state != Open && state != Background {
		r.storeDetail(key, cmp.Or(row.GetToolCall().GetName(), "an edit"), whole)
	}
}

// Append extends the text of an open message or of open reasoning.
func (r *Run) Append(key, text string) {
	clipText(&text, maxTextBytes)
	r.Emit(&pb.Event{Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: r.rowID(key), Text: text}}})
}

// Remove drops a row.
func (r *Run) Remove(key string) {
	r.Emit(&pb.Event{Kind: &pb.Event_Remove{Remove: &pb.RowRemoval{RowId: r.rowID(key)}}})
}

// Notice adds a remark.
func (r *Run) Notice(text string) { r.put(uuid.NewString(), Completed, NoticeRow(text)) }

// Retrying shows why the agent is waiting, until it reports another row.
func (r *Run) Retrying(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := cmp.Or(r.retry.GetId(), uuid.NewString())
	r.retry = NoticeRow(text)
	r.retry.Id = key
	r.put(key, Open, r.retry)
}

func (r *Run) endRetry() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.retry != nil {
		r.put(r.retry.GetId(), Completed, r.retry)
		r.retry = nil
	}
}

// Unknown records something that the adapter does not understand, once for each
// name, since a new kind of delta may come by the thousand.
func (r *Run) Unknown(name string, event []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.unknown[name] {
		r.unknown[name] = true
		r.put("unknown/"+name, Completed, UnknownRow(name, event))
	}
}

func (r *Run) rowID(key string) string {
	return uuid.NewSHA1(uuid.Nil, []byte(r.id+"/"+r.threadID+key)).String()
}
