package claude

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/ansi"
)

// A replay turns one transcript into rows.
type replay struct {
	openTranscript
	history   History
	into      *agent.Reading
	subagents *savedSubagents
	// timeline is empty for the conversation's own.
	timeline string

	call func(use int, id string) transcript.Call
	// turn names the present run. A subagent's rows stay in the one that started it.
	turn string
	// own is set from a message of Homebase's to the next that was typed elsewhere.
	own bool
	// muted is set after a command whose output would say nothing new.
	muted bool
	ended bool
	// compaction waits for the /compact that caused it, which Claude writes after it.
	compaction *transcript.Line
}

func (r *replay) all(ctx context.Context, lines []int) error {
	for i, at := range lines {
		line, err := r.Line(at)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if line.Get("compactMetadata").Object().Get("trigger").String() == "manual" && i+1 < len(lines) && r.Kind(lines[i+1]) == transcript.SlashCommand {
			r.compaction = line
		} else if err := r.line(ctx, at, line); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) line(ctx context.Context, at int, line *transcript.Line) error {
	switch line.Kind {
	case transcript.Prompt, transcript.SlashCommand, transcript.ShellCommand, transcript.Memory:
		return r.typed(ctx, at, line)
	case transcript.Steer:
		return r.put(line, "", agent.Completed, agent.UserRow(line.Typed(), true))
	case transcript.Wake:
		r.begin(line)
	case transcript.Setting:
		r.muted = true
	case transcript.SlashOutput:
		printed := transcript.Tag(line.Text(), "local-command-stdout") + transcript.Tag(line.Text(), "local-command-stderr")
		printed = strings.TrimSpace(ansi.Strip(printed))
		if printed != "" && !r.muted {
			return r.put(line, "", agent.Completed, agent.NoticeRow(printed))
		}
	case transcript.Blocked:
		r.begin(line)
		return r.into.Put(r.step(line, "", agent.Completed, agent.NoticeRow(line.WholeText())))
	case transcript.Response:
		return r.response(ctx, at, line)
	case transcript.Compaction:
		return r.put(line, "", agent.Completed, agent.NoticeRow(agent.Compacted))
	case transcript.Failure:
		return r.end(line, agent.FailedRow(line.Text()))
	case transcript.Interruption:
		return r.end(line, agent.InterruptedRow())
	}
	return nil
}

func (r *replay) typed(ctx context.Context, at int, line *transcript.Line) error {
	r.begin(line)
	r.own = r.timeline == "" && slices.ContainsFunc(line.ClientIDs(), r.into.Own)
	err := r.put(line, "", agent.Completed, agent.UserRow(line.Typed(), false))
	switch {
	case err != nil:
		return err
	case line.Kind == transcript.ShellCommand:
		return r.putCall(ctx, line, r.call(at, transcript.ShellCall))
	case r.compaction != nil:
		compaction := r.compaction
		r.compaction, r.muted = nil, true
		return r.put(compaction, "", agent.Completed, agent.NoticeRow(agent.Compacted))
	default:
		return nil
	}
}

func (r *replay) begin(line *transcript.Line) {
	r.muted, r.ended = false, false
	if r.timeline == "" {
		r.turn = line.UUID
	}
}

// end puts a run's one ending. A subagent's is in the state of its row.
func (r *replay) end(line *transcript.Line, row *pb.Row) error {
	if r.ended || r.timeline != "" {
		return nil
	}
	r.ended = true
	return r.put(line, "", agent.Completed, row)
}

func (r *replay) response(ctx context.Context, at int, line *transcript.Line) (err error) {
	state := agent.Completed
	if line.Get("isAbortedMidStream").Bool() {
		state = agent.Interrupted
	}
	for i, block := range line.Blocks {
		switch text, thinking := block.Get("text").String(), block.Get("thinking").String(); {
		case block.Type == "tool_use":
			err = r.putCall(ctx, line, r.call(at, block.CallID))
		case text != "":
			err = r.put(line, fmt.Sprint(i), state, agent.MessageRow(text))
		case thinking != "" && isNarration(block.Get("signature").String()):
			err = r.put(line, fmt.Sprint(i), state, agent.MessageRow(thinking))
		case thinking != "":
			err = r.put(line, fmt.Sprint(i), state, agent.ReasoningRow(thinking))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) putCall(ctx context.Context, use *transcript.Line, lines transcript.Call) error {
	if r.own {
		return nil
	}
	call, err := r.readCall(use, lines)
	if err != nil {
		return err
	}
	step := r.step(use, lines.ID, call.state(), nil)
	if call.delegates() {
		return r.putDelegation(ctx, step, call)
	}
	return r.putTool(step, call)
}

func (r *replay) putTool(step agent.SavedStep, call *savedCall) error {
	step.Row, step.Source = call.row(), call.source()
	call.pointToOutput(step.Row)
	return r.into.Put(step)
}

func (r *replay) put(line *transcript.Line, part string, state pb.RowState, row *pb.Row) error {
	if r.own {
		return nil
	}
	return r.into.Put(r.step(line, part, state, row))
}

func (r *replay) step(line *transcript.Line, part string, state pb.RowState, row *pb.Row) agent.SavedStep {
	return agent.SavedStep{Thread: r.timeline, Turn: r.turn, Key: line.UUID + "/" + part, At: line.Time(), State: state, Row: row}
}
