package turn

import (
	"cmp"
	"math"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Dispatch records that a message is leaving, and begins its turn unless it steers a
// run. It returns what to hand to agentbridge, or nil if the message is refused after all.
func Dispatch(tx *store.Tx, head queue.Head, workspace *pb.Workspace) (*pb.RunSpec, error) {
	spec, err := specFor(tx, head, workspace)
	if fault.Is(err, fault.Rejected) {
		return nil, queue.Refuse(tx, head, fault.From(err).Message)
	} else if err != nil {
		return nil, err
	}
	if err := queue.Depart(tx, spec); err != nil || spec.GetSteer() {
		return spec, err
	}
	err = session.Update(tx, head.SessionID, func(r *session.Record) {
		r.NeedsSync = false
		r.WorkingMode = r.GetPermissionMode()
		r.LimitedModel = new(r.GetModel())
		if spec.GetRecap() != "" {
			r.RecappedIn = head.MessageID
		}
	})
	if err != nil {
		return nil, err
	}

	// A message that is sent again starts its turn over, as the newest.
	if err := tx.Exec(`DELETE FROM turns WHERE session_id = ? AND id = ?`, head.SessionID, head.MessageID); err != nil {
		return nil, err
	}
	run := Run{head.SessionID, spec.GetRunId()}
	return spec, run.open(tx, &pb.Turn{Id: head.MessageID, MessageId: head.MessageID}, head.MessageID, preparing)
}

func specFor(tx *store.Tx, head queue.Head, workspace *pb.Workspace) (*pb.RunSpec, error) {
	message, err := queue.Get(tx, head.SessionID, head.MessageID)
	if err != nil {
		return nil, err
	}
	owner, err := session.Get(tx, head.SessionID)
	if err != nil {
		return nil, err
	}
	// An earlier message may have replaced it too, or cleared the conversation.
	if err := queue.CheckReplaceable(tx, owner, message.GetReplaceMessageId()); err != nil {
		return nil, err
	}
	account, err := profile.Find(tx, owner.GetAgent(), owner.GetProfile())
	if err != nil {
		return nil, err
	}
	directories, err := tx.Strings(`SELECT directory FROM profiles ORDER BY directory`)
	if err != nil {
		return nil, err
	}
	spec := &pb.RunSpec{
		SessionId: head.SessionID, MessageId: head.MessageID, RequestId: head.RequestID,
		RunId: cmp.Or(head.Joins, uuid.NewString()), Steer: head.Joins != "",
		Text: message.GetText(), Attachments: message.GetAttachments(), SpeedMode: message.GetSpeedMode(), ReplaceMessageId: message.GetReplaceMessageId(),
		Target: profile.Target(account, workspace), ProfileDirectories: directories,
		AgentThreadId: owner.GetAgentThreadId(), HasHistory: owner.HasHistory,
		PermissionMode: owner.GetPermissionMode(), AllowedRules: owner.GetAllowedRules(),
		Model: owner.GetModel(), ReasoningEffort: owner.GetReasoningEffort(),
	}
	if _, _, isCommand := api.SlashCommand(spec.GetText()); isCommand || spec.GetSteer() {
		return spec, nil // Neither can carry a recap.
	}
	from, err := awaitingRecap(tx, owner, math.MaxInt64)
	if err != nil || from == 0 {
		return spec, err
	}
	spec.Recap, err = timeline.Recap(tx, head.SessionID, from)
	return spec, err
}

// BeginOwn opens a run that the agent began.
func (run Run) BeginOwn(tx *store.Tx) error {
	open, err := openTurns(tx, run.SessionID)
	if err != nil {
		return err
	}
	return run.open(tx, cmp.Or(followedUp(open), &pb.Turn{Id: run.ID}), "", running)
}

// open adds a run to a turn, which may be a new one.
func (run Run) open(tx *store.Tx, t *pb.Turn, messageID string, state pb.TurnState) error {
	now := timestamppb.Now()
	if t.GetStartedAt() == nil {
		seq, err := timeline.Seq(tx, timeline.ID{SessionID: run.SessionID})
		if err != nil {
			return err
		}
		t.StartedAt = now
		t.Position = seq + 1
	}
	addRun(t, run.ID, state)
	if err := save(tx, run.SessionID, t); err != nil {
		return err
	}
	tx.Changed(run.SessionID)
	return tx.Exec(`INSERT INTO runs (id, session_id, turn_id, message_id, started_at) VALUES (?, ?, ?, ?, ?)`,
		run.ID, run.SessionID, t.GetId(), messageID, sqlite.Time(&now))
}
