package store

import (
	"context"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// continuation is what the agent is told. The message that began the work has reached
// it, and sending that again would have it start over.
const continuation = "Your last turn was cut short. Continue from where you left off."

// ContinueWork puts a request to finish the last run's work at the head of a session's
// queue, and releases that now or when the usage limit resets.
func (s *Store) ContinueWork(ctx context.Context, request *pb.ContinueWorkRequest) (*pb.ContinueWorkResponse, error) {
	if request.GetAtReset() && request.GetIgnoreLimit() {
		return nil, fault.Invalid.New("Give atReset or ignoreLimit, not both.")
	}
	return writeOnce(ctx, s, request, func(c *change) (*pb.ContinueWorkResponse, error) {
		session, err := liveSession(c.Tx, request.GetAppSessionId())
		if err != nil {
			return nil, err
		}
		if err := checkContinuable(c.Tx, session); err != nil {
			return nil, err
		}
		if err := c.retryMessages(session.GetId(), false); err != nil {
			return nil, err
		}
		messageID, err := c.queueContinuation(session.GetId())
		if err != nil {
			return nil, err
		}
		limited, err := limitHolds(c.Tx, session)
		if err != nil {
			return nil, err
		}
		response := &pb.ContinueWorkResponse{Receipt: &pb.Receipt{MessageId: messageID}}
		if request.GetAtReset() || limited && !request.GetIgnoreLimit() {
			response.ResumesAt = session.GetLastRunEnd().GetResetsAt()
			return response, c.holdUntilReset(session.GetId())
		}
		return response, c.releaseNow(session.GetId())
	})
}

func checkContinuable(tx *sqlite.Tx, session *pb.Session) error {
	lasts, err := holdLasts(tx, session.GetId())
	switch {
	case err != nil:
		return err
	case session.GetActiveRun() != nil, session.GetQueuedCount() > 0 && !session.GetQueueHeld():
		return fault.Conflict.Because(reason.RunInProgress, "The agent is already at work in this session.")
	case !session.GetLastRunEnd().GetContinuable():
		return fault.Rejected.Because(reason.NothingToContinue, "The last run left no unfinished work with the agent.")
	case lasts:
		return fault.Rejected.Because(reason.QueueHeld, "%s Resume the queue first.", session.GetHoldReason())
	default:
		return nil
	}
}

// queueContinuation goes ahead of the waiting messages, which may assume finished work.
// It adds none if one is there already.
func (c *change) queueContinuation(sessionID string) (messageID string, err error) {
	waiting, err := undelivered(c.Tx, sessionID)
	if err != nil {
		return "", err
	}
	if len(waiting) > 0 && waiting[0].GetText() == continuation {
		return waiting[0].GetId(), nil
	}
	request := &pb.SubmitRequest{AppSessionId: sessionID, OperationId: uuid.NewString(), Text: continuation, SendMode: pb.SendMode_SEND_MODE_QUEUE}
	digest, err := idempotency.Digest(request)
	if err != nil {
		return "", err
	}
	messageID, err = c.enqueue(request, digest, new(pb.AttachmentList))
	if err != nil || len(waiting) == 0 {
		return messageID, err
	}
	return messageID, c.Exec(`UPDATE messages SET position = (SELECT min(position) - 1 FROM messages) WHERE id = ?`, messageID)
}

// leavesWork reports whether a run that has ended like this left work that the agent
// knows of and could finish.
func leavesWork(tx *sqlite.Tx, r run, end *pb.RunEnd) (bool, error) {
	if end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED || end.GetReason() == string(reason.TerminalOnly) {
		return false, nil
	}
	// A run that the agent began has no message.
	return sqlite.Value[bool](tx.QueryRow(`
		SELECT NOT EXISTS (SELECT 1 FROM runs r JOIN messages m ON m.id = r.message_id WHERE r.id = ? AND m.state != ?)`, r.id, delivered))
}
