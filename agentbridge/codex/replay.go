package codex

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// persistenceMarker stands for the middle of an output above 64 KiB.
const persistenceMarker = "\n... command output truncated for persistence ...\n"

// A replay turns a saved conversation into rows. One goroutine uses it.
type replay struct {
	server *server
	into   *agent.Reading
	// seen holds turns, since a subagent's history may begin with its parent's.
	seen map[string]bool
}

// identity tells a turn from those of other threads. The oldest are only numbered in their own.
func (t savedTurn) identity(threadID string) string {
	if strings.HasPrefix(t.ID, "rollout-") {
		return threadID + "/" + t.ID
	}
	return t.ID
}

// A destination is where a turn's rows go.
type destination struct {
	threadID string
	// timeline is empty for the conversation's own. A subagent's rows are in the
	// run that started it.
	timeline, run string
}

func (r *replay) conversation(ctx context.Context, thread savedThread) error {
	for turn, err := range r.server.wholeTurns(ctx, thread) {
		if err != nil {
			return err
		}
		r.seen[turn.identity(thread.ID)] = true
		if slices.ContainsFunc(turn.Items, func(it savedItem) bool { return r.into.Own(it.ClientID) }) {
			continue
		}
		if err := r.turn(ctx, destination{threadID: thread.ID, run: turn.ID}, turn); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) turn(ctx context.Context, at destination, turn savedTurn) error {
	prompted := false
	for _, it := range turn.Items {
		step := agent.SavedStep{
			Thread: at.timeline, Turn: at.run, Key: itemID{turn: turn.ID, item: it.ID}.key(),
			At: time.UnixMilli(cmp.Or(it.StartedAtMs, turn.StartedAt*1000)), State: savedState(it.Status),
			Source: &pb.ProtocolOutput{ThreadId: at.threadID, TurnId: turn.ID, ItemId: it.ID, UpdatedAtOrdinal: 1},
		}
		if it.place != (callPlace{}) {
			step.Source.ItemId = it.place.String()
		}
		step.Row = it.row
		if step.Row == nil {
			step.Row = it.savedRow(prompted, step.Source)
		}
		step.Source.CapturedComplete = step.Source.GetCapturedComplete() && !it.cut
		var err error
		if named := it.namedThreads(); it.spawns() && len(named) > 0 {
			err = r.subagent(ctx, step, it, named[0])
		} else if step.Row != nil {
			err = r.into.Put(step)
		}
		if err != nil {
			return err
		}
		prompted = prompted || it.Type == "userMessage"
	}

	end := agent.SavedStep{Turn: at.run, Key: turn.ID, At: time.Unix(cmp.Or(turn.CompletedAt, turn.StartedAt), 0), State: agent.Completed}
	switch {
	case at.timeline != "":
		return nil // The subagent's row says how it ended.
	case turn.Status == "failed":
		end.Row = agent.FailedRow(turn.Error.Message)
	case turn.Status == "interrupted" && turn.CompletedAt != 0:
		// With no end time, it may be running in another process.
		end.Row = agent.InterruptedRow()
	default:
		return nil
	}
	return r.into.Put(end)
}

// subagent puts the row that names a thread, and then the thread's rows.
func (r *replay) subagent(ctx context.Context, step agent.SavedStep, start savedItem, threadID string) error {
	read, err := threadRead.call(ctx, r.server, threadRef{threadID})
	if err != nil && !isMissing(err) {
		return err
	}
	_, name := path.Split(start.AgentPath)
	subagent := &pb.Subagent{ThreadId: threadID, Title: cmp.Or(name, read.Thread.AgentNickname, "Subagent"), Prompt: start.Prompt}

	read.Thread.ID = threadID
	var turns []savedTurn
	for turn, err := range r.server.wholeTurns(ctx, read.Thread) {
		if err != nil && !isMissing(err) {
			return err
		}
		if err != nil || r.seen[turn.identity(threadID)] {
			continue
		}
		r.seen[turn.identity(threadID)] = true
		turns = append(turns, turn)
		step.State = savedState(turn.Status)
		for _, it := range turn.Items {
			if it.Type == "agentMessage" {
				subagent.Result = it.messageText()
			}
		}
	}

	step.Row = agent.SavedSubagentRow(subagent)
	if err := r.into.Put(step); err != nil {
		return err
	}
	for _, turn := range turns {
		if err := r.turn(ctx, destination{threadID, threadID, step.Turn}, turn); err != nil {
			return err
		}
	}
	return nil
}

func savedState(status string) pb.RowState {
	if status == "inProgress" {
		return agent.Interrupted // Nothing would ever end its row.
	}
	return endState(status)
}

// savedRow returns nil for an item with nothing to show.
func (it item) savedRow(prompted bool, source *pb.ProtocolOutput) *pb.Row {
	ifAny := func(text string, row func(string) *pb.Row) *pb.Row {
		if text == "" {
			return nil
		}
		return row(text)
	}
	switch it.Type {
	case "userMessage":
		return agent.UserRow(it.userText(), prompted)
	case "agentMessage", "plan":
		return ifAny(it.messageText(), agent.MessageRow)
	case "reasoning":
		return ifAny(it.reasoningText(), agent.ReasoningRow)
	case "contextCompaction":
		return agent.NoticeRow(agent.Compacted)
	case "hookPrompt", "functionCallOutput":
		return nil
	}
	row := it.stepRow()
	if printed, ran := it.output(); ran {
		source.ByteLength = int64(len(printed))
		source.CapturedComplete = it.ExitCode != nil && !strings.Contains(printed, persistenceMarker) && !omission().MatchString(printed)
		api.SetSavedOutput(row, source)
	}
	return row
}
