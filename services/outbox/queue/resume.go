package queue

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// continuation is what the agent is told. The message that began the work has reached
// it, and sending that again would have it start over.
const continuation = "Your last turn was cut short. Continue from where you left off."

// Resume releases a held queue, now or when the usage limit resets.
func Resume(tx *store.Tx, request *pb.ResumeQueueRequest) (*pb.ResumeQueueResponse, error) {
	if err := retry(tx, request.GetAppSessionId(), request.GetResendUncertain()); err != nil {
		return nil, err
	}
	return new(pb.ResumeQueueResponse), release(tx, request.GetAppSessionId(), request.GetAtReset())
}

// Continue puts a request to finish the last run's work at the head of a session's queue,
// and releases that now or when the usage limit resets.
func Continue(tx *store.Tx, request *pb.ContinueWorkRequest) (*pb.ContinueWorkResponse, error) {
	if request.GetAtReset() && request.GetIgnoreLimit() {
		return nil, fault.Invalid.New("Give atReset or ignoreLimit, not both.")
	}
	owner, err := session.Live(tx, request.GetAppSessionId())
	if err != nil {
		return nil, err
	}
	if err := checkContinuable(owner.Session); err != nil {
		return nil, err
	}
	if err := retry(tx, owner.GetId(), false); err != nil {
		return nil, err
	}
	receipt, err := queueContinuation(tx, owner.GetId())
	if err != nil {
		return nil, err
	}
	response := &pb.ContinueWorkResponse{Receipt: receipt}
	atReset := request.GetAtReset() || limitHolds(owner) && !request.GetIgnoreLimit()
	if atReset {
		response.ResumesAt = owner.GetLastRunEnd().GetResetsAt()
	}
	return response, release(tx, owner.GetId(), atReset)
}

func checkContinuable(s *pb.Session) error {
	switch {
	case s.GetActiveRun() != nil, s.GetQueuedCount() > 0 && !s.GetQueueHeld():
		return fault.Conflict.Because(reason.RunInProgress, "The agent is already at work in this session.")
	case !s.GetLastRunEnd().GetContinuable():
		return fault.Rejected.Because(reason.NothingToContinue, "The last run left no unfinished work with the agent.")
	case HoldOf(s).lasts():
		return fault.Rejected.Because(reason.QueueHeld, "%s Resume the queue first.", s.GetHoldReason())
	default:
		return nil
	}
}

// queueContinuation goes ahead of the waiting messages, which may assume finished work.
// It adds none if one is there already.
func queueContinuation(tx *store.Tx, sessionID string) (*pb.Receipt, error) {
	waiting, err := List(tx, sessionID)
	if err != nil {
		return nil, err
	}
	waiting = slices.DeleteFunc(waiting, func(m *pb.Message) bool { return m.GetState() == blocked })
	if len(waiting) > 0 && waiting[0].GetText() == continuation {
		return &pb.Receipt{MessageId: waiting[0].GetId()}, nil
	}
	request := Request(sessionID, continuation)
	request.IgnoreLimit = true // Continue decides that.
	receipt, err := Submit(tx, request, nil)
	if err != nil || len(waiting) == 0 {
		return receipt, err
	}
	return receipt, tx.Exec(`UPDATE messages SET position = (SELECT min(position) - 1 FROM messages) WHERE id = ?`, receipt.GetMessageId())
}

// retry queues a session's failed and uncertain messages again.
func retry(tx *store.Tx, sessionID string, resendUncertain bool) error {
	messages, err := List(tx, sessionID)
	if err != nil {
		return err
	}
	for _, message := range messages {
		if message.GetState() == uncertain && !resendUncertain {
			return fault.Rejected.Because(reason.DeliveryUncertain,
				"Message %s may already have reached the agent. Cancel it, or resume and ask to resend it.", message.GetId())
		}
	}
	return tx.Exec(`UPDATE messages SET state = ?, reason = '', attempts = 0 WHERE session_id = ? AND undelivered AND state NOT IN (?, ?)`,
		queued, sessionID, dispatching, blocked)
}

// release lets messages leave at the reset, or else now, even against a usage limit.
func release(tx *store.Tx, sessionID string, atReset bool) error {
	owner, err := session.Get(tx, sessionID)
	switch {
	case err != nil:
		return err
	case atReset && owner.GetLastRunEnd().GetResetsAt() == nil:
		return fault.Rejected.Because(reason.NoResetTime, "The last run did not end at a usage limit with a known reset time.")
	case atReset:
		return SetHold(tx, sessionID, HoldOf(owner.Session).untilReset(owner.GetLastRunEnd()))
	}
	if err := session.Update(tx, sessionID, func(r *session.Record) { r.LimitedModel = nil }); err != nil {
		return err
	}
	return SetHold(tx, sessionID, Hold{})
}

// limitHolds reports whether a session's next message is sure to meet a usage limit.
// Some limits are for one model, so one says nothing of another model or session.
func limitHolds(r *session.Record) bool {
	return r.GetLastRunEnd().GetResetsAt().AsTime().After(time.Now()) && r.LimitedModel != nil && *r.LimitedModel == r.GetModel()
}

// waitOutLimit keeps a message that has just been queued from being spent against a
// usage limit. It leaves alone a queue that is held or moving.
func waitOutLimit(tx *store.Tx, sessionID string) error {
	owner, err := session.Get(tx, sessionID)
	if err != nil || owner.GetQueueHeld() || !limitHolds(owner) {
		return err
	}
	if err := owner.FillActivity(tx); err != nil || owner.GetActiveRun() != nil || owner.GetQueuedCount() > 1 {
		return err
	}
	return release(tx, sessionID, true)
}

// ReleaseDue releases the queues whose time has come. It returns the earliest time that
// it knew of, or nil.
func ReleaseDue(ctx context.Context, db *store.DB) (earliest *timestamppb.Timestamp, err error) {
	err = db.SQL.QueryRow(ctx, `SELECT min(resumes_at) FROM sessions WHERE resumes_at IS NOT NULL`).Scan(sqlite.Time(&earliest))
	if err != nil || earliest == nil || earliest.AsTime().After(time.Now()) {
		return earliest, err
	}
	return earliest, db.Write(ctx, func(tx *store.Tx) error {
		due, err := tx.Strings(`SELECT id FROM sessions WHERE resumes_at <= ?`, sqlite.Now())
		for _, sessionID := range due {
			if err := SetHold(tx, sessionID, Hold{}); err != nil {
				return err
			}
		}
		return err
	})
}
