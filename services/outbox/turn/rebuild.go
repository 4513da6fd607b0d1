package turn

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// A rebuilder finds the turns in rows that were not seen live: those of an import, and
// those stored before turns were. It must be given a session's own rows in order.
type rebuilder struct {
	// messages holds, for each run that Homebase saw live, its message or "".
	messages map[string]string
	turns    []*pb.Turn
	byID     map[string]*pb.Turn // by its own id and by those of its runs
	// subagentSeq is the last change to a subagent of the newest turn, and endSeq is where
	// that turn's first run ended.
	subagentSeq, endSeq int64
}

func (b *rebuilder) add(row *pb.Row) {
	if row.GetRunId() == "" {
		return
	}
	t := b.turnOf(row.GetRunId(), row.GetCreatedAt(), row.GetPosition())
	if message := row.GetUserMessage(); message != nil && !message.GetSteered() {
		t.MessageId = cmp.Or(t.GetMessageId(), row.GetId())
	}
	t.Denied = t.GetDenied() || isDenial(row)
	if end := row.GetRunEnd(); end != nil {
		t.End = end
		t.Usage = session.AddUsage(t.GetUsage(), end.GetUsage())
		b.endSeq = cmp.Or(b.endSeq, row.GetPosition())
	}
	if row.GetSubagent() != nil {
		b.subagentSeq = max(b.subagentSeq, row.GetSeq())
	}
	latest := row.GetCreatedAt()
	if t.GetEndedAt().AsTime().After(latest.AsTime()) { // An import may give an earlier row again.
		latest = t.GetEndedAt()
	}
	finish(t, latest)
}

func (b *rebuilder) turnOf(runID string, at *timestamppb.Timestamp, position int64) *pb.Turn {
	if t := b.byID[runID]; t != nil {
		return t
	}
	messageID, seenLive := b.messages[runID]
	t := b.byID[messageID] // It was sent again.
	if seenLive && messageID == "" && b.endSeq > 0 && b.subagentSeq > b.endSeq {
		t = b.turns[len(b.turns)-1]
	}
	if t == nil {
		t = &pb.Turn{Id: cmp.Or(messageID, runID), MessageId: messageID, StartedAt: at, Position: position}
		b.keep(t)
		b.subagentSeq, b.endSeq = 0, 0
	}
	addRun(t, runID, running)
	b.byID[runID] = t
	return t
}

func (b *rebuilder) keep(t *pb.Turn) {
	b.turns = append(b.turns, t)
	b.byID[t.GetId()] = t
}

func (b *rebuilder) save(tx *store.Tx, sessionID string) error {
	for _, t := range b.turns {
		if err := save(tx, sessionID, t); err != nil {
			return err
		}
	}
	return nil
}

// AddSaved adds the turns of imported rows, or goes on with them.
func AddSaved(tx *store.Tx, sessionID string, rows []timeline.Row) error {
	b := rebuilder{byID: map[string]*pb.Turn{}}
	for _, row := range rows {
		if row.ThreadID != "" {
			continue
		}
		if b.byID[row.GetRunId()] == nil {
			begun, err := find(tx, sessionID, row.GetRunId())
			if err != nil {
				return err
			} else if begun != nil {
				b.keep(begun)
			}
		}
		b.add(row.Row)
	}
	return b.save(tx, sessionID)
}

// Backfill gives their turns to the sessions that were stored without.
func Backfill(ctx context.Context, db *store.DB) error {
	sessionIDs, err := sqlite.Select(ctx, db.SQL, sqlite.Value[string], `SELECT id FROM sessions_without_turns`)
	if err != nil || len(sessionIDs) == 0 {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		for _, sessionID := range sessionIDs {
			refusal, err := tx.Attempt(func() error { return backfill(tx, sessionID) })
			if err != nil {
				return fmt.Errorf("find the turns of session %s: %w", sessionID, err)
			} else if refusal != nil { // One damaged row must not keep every session from opening.
				slog.ErrorContext(ctx, "could not find a session's turns", "session", sessionID, "error", refusal)
			}
		}
		return tx.Exec(`DELETE FROM sessions_without_turns`)
	})
}

func backfill(tx *store.Tx, sessionID string) error {
	b := rebuilder{messages: map[string]string{}, byID: map[string]*pb.Turn{}}
	var cutOff []*pb.Run
	_, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (*pb.Run, error) {
		run := new(pb.Run)
		var open bool
		err := row.Scan(&run.Id, &run.MessageId, sqlite.Time(&run.StartedAt), &open)
		b.messages[run.GetId()] = run.GetMessageId()
		if open {
			cutOff = append(cutOff, run)
		}
		return run, err
	}, `SELECT id, message_id, started_at, ended_at IS NULL FROM runs WHERE session_id = ? ORDER BY started_at`, sessionID)
	if err != nil {
		return err
	}
	var position int64
	for row, err := range timeline.From(tx, sessionID, 0) {
		if err != nil {
			return err
		}
		position = row.GetPosition()
		if row.ThreadID == "" {
			b.add(row.Row)
		}
	}
	for _, run := range cutOff { // The next epoch ends these.
		t := b.turnOf(run.GetId(), run.GetStartedAt(), position+1)
		t.State, t.End, t.EndedAt = running, nil, nil
	}
	for runID := range b.messages {
		if err := tx.Exec(`UPDATE runs SET turn_id = ? WHERE id = ?`, b.byID[runID].GetId(), runID); err != nil {
			return err
		}
	}
	return b.save(tx, sessionID)
}
