package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// batchBytes bounds a response, unless one row is larger.
const batchBytes = 1 << 20

// A Reading turns the steps of a saved conversation into rows, and sends them in
// batches.
type Reading struct {
	space  uuid.UUID // of the ids
	ownIDs []string
	send   func(*pb.ReadConversationResponse) error

	batch *pb.ReadConversationResponse
	size  int
}

// A SavedStep is a finished row and its place in a history.
type SavedStep struct {
	// Thread is empty for the conversation's own timeline. Turn need only be unique
	// in the conversation, and Key in the thread.
	Thread, Turn, Key string
	At                time.Time
	State             pb.RowState
	Row               *pb.Row
	// Source is where History.OpenOutput finds the whole, should the row be too
	// small for it.
	Source *pb.ProtocolOutput
}

// NewReading returns the reading that a request asks for. Flush must end it.
func NewReading(request *pb.ReadConversationRequest, send func(*pb.ReadConversationResponse) error) *Reading {
	target := request.GetTarget()
	var ownIDs []string
	for _, id := range request.GetOwnMessageIds() {
		ownIDs = append(ownIDs, id, SteerID(id))
	}
	slices.Sort(ownIDs)
	return &Reading{
		space:  uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%s %q %s", target.GetAgent(), target.GetProfileDirectory(), request.GetThreadId())),
		ownIDs: ownIDs, send: send, batch: new(pb.ReadConversationResponse),
	}
}

// Own reports whether Homebase sent a message with this client id. The later messages
// of a run add a slash and a word to the id of its first.
func (r *Reading) Own(clientID string) bool {
	messageID, _, _ := strings.Cut(clientID, "/")
	_, found := slices.BinarySearch(r.ownIDs, messageID)
	return found
}

// Begin names the conversation.
func (r *Reading) Begin(conversation *pb.Conversation) { r.batch.Conversation = conversation }

// Put adds a row, which the caller must not use again.
func (r *Reading) Put(step SavedStep) error {
	row := step.Row
	row.Id = r.id("row", step.Thread, step.Key)
	row.RunId = r.id("run", step.Turn)
	row.State, row.CreatedAt = step.State, timestamppb.New(step.At)
	if whole := clip(row); whole != "" && step.Source != nil && api.Source(row) == nil {
		step.Source.ByteLength = int64(len(whole))
		step.Source.CapturedComplete = true
		api.SetSavedOutput(row, step.Source)
	}

	size := proto.Size(row)
	if r.size > 0 && r.size+size > batchBytes {
		if err := r.Flush(); err != nil {
			return err
		}
	}
	r.batch.Rows = append(r.batch.Rows, &pb.SavedRow{ThreadId: step.Thread, Row: row})
	r.size += size
	return nil
}

// Flush sends what has been put.
func (r *Reading) Flush() error {
	batch := r.batch
	r.batch, r.size = new(pb.ReadConversationResponse), 0
	return r.send(batch)
}

func (r *Reading) id(names ...string) string {
	return uuid.NewSHA1(r.space, []byte(strings.Join(names, "\x00"))).String()
}

// SavedSubagentRow returns the row of work that a subagent did.
func SavedSubagentRow(subagent *pb.Subagent) *pb.Row {
	return &pb.Row{Body: &pb.Row_Subagent{Subagent: subagent}}
}

// InterruptedRow returns the end of a saved turn that was cut short.
func InterruptedRow() *pb.Row {
	return endRow(&pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, Reason: string(reason.Stopped), Message: "The run was stopped."})
}

// FailedRow returns the end of a saved turn that the model's provider failed.
func FailedRow(message string) *pb.Row {
	clipText(&message, previewBytes)
	failure := fault.From(ModelError(message))
	return endRow(&pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: string(failure.Reason), Message: failure.Message})
}

func endRow(end *pb.RunEnd) *pb.Row { return &pb.Row{Body: &pb.Row_RunEnd{RunEnd: end}} }
