package session

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Bind makes a conversation of the agent's the one that a session goes on in. With none,
// the next message begins one.
func Bind(tx *store.Tx, id, conversation string) error {
	seq, err := timeline.Seq(tx, timeline.ID{SessionID: id})
	if err != nil {
		return err
	}
	err = Update(tx, id, func(r *Record) {
		r.AgentThreadId = conversation
		r.BoundSeq = seq
		r.Context = nil
		if conversation == "" {
			r.HasHistory = false
			r.UnsavedFrom = 0
		}
	})
	if err != nil || conversation == "" {
		return err
	}
	return Claim(tx, id, conversation, conversation)
}

// Claim gives a session a conversation, or one of its subagents, by the agent's own id.
func Claim(tx *store.Tx, id, agentThreadID, conversation string) error {
	return tx.Exec(`INSERT OR IGNORE INTO agent_threads VALUES (?, ?, ?)`, agentThreadID, id, conversation)
}

// OfConversation returns the id of the session that has a conversation, or "".
func OfConversation(ctx context.Context, db *store.DB, account *pb.Profile, conversation string) (string, error) {
	return sqlite.Value[string](db.SQL.QueryRow(ctx, `
		SELECT coalesce(min(s.id), '') FROM agent_threads t JOIN sessions s ON s.id = t.session_id
		WHERE t.id = ? AND t.id = t.conversation AND s.agent = ? AND s.profile = ?`, conversation, account.GetAgent(), account.GetName()))
}

// A Source is where an imported output is kept.
type Source struct {
	Target       *pb.AgentTarget
	Conversation string
}

// LocateOutput fails unless an output belongs to the session. For an artifact it
// returns nil.
func LocateOutput(ctx context.Context, db *store.DB, id string, output *pb.CommandOutput) (source *Source, err error) {
	var owner *string
	if pointer := output.GetProtocolOutput(); pointer != nil {
		source = &Source{Target: new(pb.AgentTarget)}
		err = db.SQL.QueryRow(ctx, `
			SELECT t.session_id, coalesce(t.conversation, ''), s.agent, coalesce(p.directory, '')
			FROM sessions s LEFT JOIN profiles p ON (p.agent, p.name) = (s.agent, s.profile) LEFT JOIN agent_threads t ON t.id = ?
			WHERE s.id = ? ORDER BY t.session_id != s.id`, pointer.GetThreadId(), id).
			Scan(&owner, &source.Conversation, &source.Target.Agent, &source.Target.ProfileDirectory)
	} else {
		err = db.SQL.QueryRow(ctx, `SELECT (SELECT session_id FROM runs WHERE id = ?) FROM sessions WHERE id = ?`,
			output.GetArtifact().GetRunId(), id).Scan(&owner)
	}
	switch {
	case err != nil:
		return nil, store.OrNoSession(err, id)
	case owner == nil:
		return nil, fault.NotFound.Because(reason.OutputNotFound, "No such output is stored.")
	case *owner != id:
		return nil, fault.Conflict.Because(reason.OutputOfAnotherSession, "This output belongs to another session.")
	default:
		return source, nil
	}
}
