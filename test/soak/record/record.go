// Package record is what a run of the crash suite saw: what was done to the mesh, what
// its clients were told, and what the model and the commands noticed. It judges nothing.
package record

import (
	"slices"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A Record is one run.
type Record struct {
	Seed   uint64
	Faults []Fault
	// LastRestart may cut short the run of a message that landed very late.
	LastRestart Fault
	Sessions    []*Session
	Checkouts   []Checkout
	// Titles are those of the sessions that exist at the end.
	Titles []string
	// Requests are the model's, in order.
	Requests []Request
	// Traces are what commands wrote down about themselves, by tag.
	Traces map[string]Trace
	Calls  []Call
	// Hangs are the things that were awaited in vain.
	Hangs []string
	// Wiretap is all that crossed the relay, and Secrets what it must not hold.
	Wiretap []byte `json:"-"`
	Secrets []string
}

// A Fault is one that took place.
type Fault struct {
	Kind, Target string
	// Victim is what was killed, if anything.
	Victim string
	// Provoked is set if agentbridge was killed to bring a process to the crash point.
	Provoked     bool
	Began, Ended time.Time
	// Working counts the sessions that had work in progress when it struck.
	Working int
	// NoStore is when outbox's database was not in its place.
	NoStore Span
	// Survivors counts the services and agents that ran when `homebase down` returned.
	Survivors int
}

// A Span is a stretch of time.
type Span struct{ From, To time.Time }

// A Checkout is a new worktree whose making a fault has met.
type Checkout struct {
	Branch string
	// SetUpSaw is Tree if the set-up ran once, with every file in place.
	SetUpSaw string
	// Remains counts the processes of the first attempt that ran afterwards.
	Remains int
}

// Tree is the content of a worktree's files, one after another.
const Tree = "abc"

// EndsRuns reports whether the fault took an agent or its link away.
func (f Fault) EndsRuns() bool {
	return f.Provoked || f.Kind == Remove || slices.Contains([]string{"agentbridge", "supervisor", "codex", "claude"}, f.Victim)
}

// The kinds of fault.
const (
	Kill        = "kill"
	Freeze      = "freeze"
	Cut         = "cut"
	Fill        = "full disk"
	Crash       = "crash point"
	Stall       = "long freeze"
	DropStop    = "dropped stop"
	CutCheckout = "cut checkout"
	Protect     = "read-only"
	Remove      = "removal"
	ClosePipe   = "closed pipe"
)

// Kinds returns them all.
func Kinds() []string {
	return []string{Kill, Freeze, Cut, Fill, Crash, Stall, DropStop, CutCheckout, Protect, Remove, ClosePipe}
}

// A Session is all that one user did in it, and how it was left.
type Session struct {
	ID, Title string
	// Word is in its title, replies, commands, outputs and attachments, and nowhere else.
	Word  string
	Agent pb.Agent
	// Asks is set if its commands need approval.
	Asks     bool
	Messages []*Message
	// Stopped holds the runs that the user has tried to stop.
	Stopped map[string]bool
	Views   []*View
	Deleted bool
	// Remains are its processes, once it was at rest, and its files, once deleted.
	Remains []string
	// WordIn are the files of the data folder that hold its word, before the last restart.
	WordIn []string

	// The rest is read after the last restart, unless the session was deleted.
	Working    bool
	HoldReason string
	Queue      Protos[*pb.Message]
	Rows       Protos[*pb.Row]
	Turns      Protos[*pb.Turn]
	// Outputs holds, by row, all that can be read.
	Outputs map[string]string
	// Digests holds the SHA-256 of each attachment's file, by id.
	Digests map[string]string
}

// A Message is one that a user has tried to submit. Without a receipt it may or may
// not have been stored.
type Message struct {
	Prompt string
	Steer  bool
	// The model says the preface, runs the command, if any, and says the reply.
	Preface, Reply string
	Command        *Command
	// Digests holds the SHA-256 of each attachment, by id.
	Digests map[string]string

	// Receipts has the message id that each successful call gave.
	Receipts           []string
	Submitted, Settled time.Time
	Cancelled          bool
	// Doubted counts how often it was shown as uncertain, and Resent how often the
	// user then asked to send it again.
	Doubted, Resent int
}

// A Request is a conversation as the model was shown it.
type Request struct {
	// Prompts are the users' messages in it, in order.
	Prompts []string
	// Opening is set if the model had not yet responded to the last.
	Opening bool
}

// A View is the timeline that one device put together from its watch.
type View struct {
	Route string
	// Seqs has that of each change, as it came.
	Seqs []int64
	Rows Protos[*pb.Row]
	// Drafts holds, by row, the text as it stood after the latest append.
	Drafts map[string]string
}

// A Call is a kind of call, with how often it got one answer.
type Call struct {
	Purpose     Purpose
	What, Route string
	// Want and Got are reasons for a refusal, or empty for a success.
	Want, Got string
	Count     int
}

// A Purpose is why a call was made.
type Purpose string

// The purposes.
const (
	Use       Purpose = "use"
	BreakRule Purpose = "break a rule"
	Intrude   Purpose = "intrude"
)

// The routes by which a client reaches the mesh.
const (
	Socket    = "socket"
	WebSocket = "websocket"
	Device    = "device"
)

// Routes returns them all.
func Routes() []string { return []string{Socket, WebSocket, Device} }

// Unsettled reports whether a row, or its output, has yet to end.
func Unsettled(row *pb.Row) bool {
	artifact := api.Output(row).GetArtifact()
	return api.Unfinished(row) || artifact != nil && !artifact.GetComplete()
}
