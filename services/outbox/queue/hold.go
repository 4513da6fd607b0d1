package queue

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// A Hold keeps a queue's messages from leaving. The zero Hold is none.
type Hold struct {
	Kind pb.HoldKind
	// Reason is for a person.
	Reason string
	// Until is when it ends by itself, if it does.
	Until *timestamppb.Timestamp
	// SetupID is the set-up that a hold of either set-up kind is about.
	SetupID string
}

// HoldOf returns a session's hold.
func HoldOf(s *pb.Session) Hold {
	return Hold{s.GetHoldKind(), s.GetHoldReason(), s.GetResumesAt(), s.GetSetupId()}
}

// lasts reports whether a hold is for the session's own state, and so for later messages
// too. Any other is for the messages that wait, which may assume work that did not finish.
func (h Hold) lasts() bool {
	switch h.Kind {
	case pb.HoldKind_HOLD_KIND_IN_TERMINAL, pb.HoldKind_HOLD_KIND_MOVED, pb.HoldKind_HOLD_KIND_SETUP, pb.HoldKind_HOLD_KIND_SETUP_FAILED:
		return true
	default:
		return false
	}
}

// With returns the hold on a queue once there is another cause for one.
func (h Hold) With(cause Hold, waiting bool) Hold {
	switch {
	case cause.lasts():
		return cause
	case !waiting:
		return h
	case h.lasts() && h.Kind != pb.HoldKind_HOLD_KIND_SETUP: // That one would release itself.
		h.Until = nil
		return h
	default:
		return cause
	}
}

// AfterRun returns the hold that a run's end leaves. arrived is false if the run had a
// message that is not known to have reached the agent.
func (h Hold) AfterRun(end *pb.RunEnd, arrived, waiting bool) Hold {
	switch {
	case end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		return h
	case !arrived && end.GetReason() == string(reason.PromptBlocked):
		return h // The message has left its own.
	case h.Until != nil && end.GetResetsAt() != nil:
		return h.untilReset(end) // A run that the agent began during the wait met the same limit.
	case !arrived:
		return h.With(Hold{Kind: pb.HoldKind_HOLD_KIND_UNDELIVERED, Reason: end.GetMessage()}, waiting)
	default:
		return h.With(Hold{Kind: pb.HoldKind_HOLD_KIND_RUN_UNFINISHED, Reason: end.GetMessage()}, waiting)
	}
}

// untilReset has a queue release itself when the limit that ended a run resets.
func (h Hold) untilReset(end *pb.RunEnd) Hold {
	if !h.lasts() {
		h.Kind = pb.HoldKind_HOLD_KIND_USAGE_LIMIT
	}
	h.Reason = cmp.Or(h.Reason, end.GetMessage(), "The usage limit has been reached.")
	h.Until = end.GetResetsAt()
	return h
}

// afterCancel ends a hold that has no message left to keep back.
func (h Hold) afterCancel(waiting bool) Hold {
	if waiting || h.lasts() {
		return h
	}
	return Hold{}
}

// AddHold gives a queue another cause to be held.
func AddHold(tx *store.Tx, sessionID string, cause Hold) error {
	return changeHold(tx, sessionID, func(h Hold, waiting bool) Hold { return h.With(cause, waiting) })
}

// HoldAfterRun applies AfterRun.
func HoldAfterRun(tx *store.Tx, sessionID string, end *pb.RunEnd, arrived bool) error {
	return changeHold(tx, sessionID, func(h Hold, waiting bool) Hold { return h.AfterRun(end, arrived, waiting) })
}

// SetHold replaces a queue's hold, whatever it was.
func SetHold(tx *store.Tx, sessionID string, hold Hold) error {
	return changeHold(tx, sessionID, func(Hold, bool) Hold { return hold })
}

func changeHold(tx *store.Tx, sessionID string, rule func(h Hold, waiting bool) Hold) error {
	waiting, err := sqlite.Value[bool](tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages WHERE session_id = ? AND undelivered AND state != ?)`, sessionID, blocked))
	if err != nil {
		return err
	}
	return session.Update(tx, sessionID, func(r *session.Record) {
		h := rule(HoldOf(r.Session), waiting)
		r.HoldKind, r.HoldReason, r.ResumesAt, r.SetupId = h.Kind, h.Reason, h.Until, h.SetupID
	})
}

// Reword replaces each reason, of a hold or of a waiting message, that mentions a text
// which is out of date.
func Reword(tx *store.Tx, sessionID, outdated, replacement string) error {
	err := session.Update(tx, sessionID, func(r *session.Record) {
		if strings.Contains(r.GetHoldReason(), outdated) {
			r.HoldReason = replacement
		}
	})
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE messages SET reason = ? WHERE session_id = ? AND undelivered AND instr(reason, ?)`, replacement, sessionID, outdated)
}

// HeldForSetup returns the sessions that wait for a set-up.
func HeldForSetup(tx *store.Tx) ([]string, error) {
	return tx.Strings(`SELECT id FROM sessions WHERE hold_kind = ?`, pb.HoldKind_HOLD_KIND_SETUP)
}
