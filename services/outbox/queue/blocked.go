package queue

import (
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

// block sets a message aside, and holds those that are queued with it.
func block(tx *store.Tx, sessionID, id, cause string) error {
	if err := setState(tx, sessionID, id, blocked, cause); err != nil {
		return err
	}
	// A steer that is on its way cannot be held, and would leave a hold on nothing.
	others, err := sqlite.Value[bool](tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages WHERE session_id = ? AND undelivered AND state = ?)`, sessionID, queued))
	if err != nil || !others {
		return err
	}
	return changeHold(tx, sessionID, func(h Hold, _ bool) Hold { return h.afterBlock(cause) })
}

// unblock queues a blocked message again, and returns it.
func unblock(tx *store.Tx, sessionID, id string) (*pb.Message, error) {
	if err := tx.Exec(`UPDATE messages SET attempts = 0 WHERE id = ?`, id); err != nil {
		return nil, err
	}
	if err := requeue(tx, sessionID, id); err != nil {
		return nil, err
	}
	if err := changeHold(tx, sessionID, func(h Hold, _ bool) Hold { return h.afterUnblock() }); err != nil {
		return nil, err
	}
	if err := waitOutLimit(tx, sessionID); err != nil {
		return nil, err
	}
	return Get(tx, sessionID, id)
}

// afterBlock keeps any other hold, which an edit must not end.
func (h Hold) afterBlock(cause string) Hold {
	if h.Kind != pb.HoldKind_HOLD_KIND_UNSPECIFIED {
		return h
	}
	return Hold{Kind: pb.HoldKind_HOLD_KIND_BLOCKED, Reason: cause}
}

func (h Hold) afterUnblock() Hold {
	if h.Kind != pb.HoldKind_HOLD_KIND_BLOCKED {
		return h
	}
	return Hold{}
}
