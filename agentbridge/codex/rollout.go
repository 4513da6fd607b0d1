package codex

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
)

// A rollout is the file in which Codex saves a thread. Of one in the legacy format, Codex
// lists little but the messages. The calls are there only as the model made them and saw
// their results, so we read those from the file and fit them in.
type rollout struct {
	turns     []*rolloutTurn
	directory string
	// open is set during a turn whose start is recorded. Any other begins with a prompt.
	open       bool
	calls      map[string]*rolloutStep // that wait for a result, by call id
	processes  map[int64]*rolloutStep  // the commands that outlasted their calls
	paragraphs map[string]int          // of each reasoning item so far, in a converted rollout
}

type rolloutTurn struct {
	// id is empty in the oldest rollouts, where only the prompt tells a turn.
	id, prompt string
	steps      []*rolloutStep
	callCount  int
	abortedAt  time.Time
}

// A rolloutStep is a call, or marks the place of a message that Codex lists.
type rolloutStep struct {
	savedItem
	isCall bool
}

type rolloutLine struct {
	Timestamp time.Time
	Type      string
	Payload   rolloutPayload
}

type rolloutPayload struct {
	Type, Cwd, Role        string
	Message, Text          string
	Content                []struct{ Text string }
	Name, Arguments, Input string
	Action                 toolArguments
	Output                 json.RawMessage
	Item                   struct {
		Type, ID string
		Summary  []string `json:"summary_text"`
	}
	CallID   string `json:"call_id"`
	TurnID   string `json:"turn_id"`
	NumTurns int    `json:"num_turns"`
}

func newRollout() *rollout {
	return &rollout{calls: map[string]*rolloutStep{}, processes: map[int64]*rolloutStep{}, paragraphs: map[string]int{}}
}

// readRolloutCall returns the call at a place, or an empty item. If the file has been
// rewritten, it looks through all of it.
func readRolloutCall(ctx context.Context, path string, at callPlace) (savedItem, error) {
	file := newRollout()
	turn := file.current()
	err := file.read(ctx, path, at.offset, func() bool { return len(turn.steps) == 0 || turn.steps[0].Status != "inProgress" })
	if len(turn.steps) > 0 && turn.steps[0].place == at {
		return turn.steps[0].savedItem, err
	}
	if err != nil || at.callID == "" {
		return savedItem{}, err
	}
	file = newRollout()
	err = file.read(ctx, path, 0, func() bool { return false })
	for _, turn := range file.turns {
		if i := slices.IndexFunc(turn.steps, func(step *rolloutStep) bool { return step.place.callID == at.callID }); i >= 0 {
			return turn.steps[i].savedItem, err
		}
	}
	return savedItem{}, err
}

// read takes lines from an offset until it is done. Like Codex, it skips a torn one.
func (r *rollout) read(ctx context.Context, path string, offset int64, done func() bool) error {
	if !strings.HasSuffix(path, ".jsonl") {
		return errors.New("its file is compressed")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		raw, err := lines.ReadBytes('\n')
		var line rolloutLine
		if agent.Decode(raw, &line) {
			r.add(line, offset)
		}
		offset += int64(len(raw))
		if errors.Is(err, io.EOF) || done() {
			return nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

func (r *rollout) add(line rolloutLine, offset int64) {
	p := line.Payload
	put := func(step *rolloutStep) {
		turn := r.current()
		if step.isCall {
			turn.callCount++
			step.ID = fmt.Sprint("rollout-call-", turn.callCount)
			step.place = callPlace{offset, p.CallID}
		}
		step.StartedAtMs = max(0, line.Timestamp.UnixMilli())
		turn.steps = append(turn.steps, step)
	}
	mark := func(itemType string) *rolloutStep {
		return &rolloutStep{savedItem: savedItem{item: item{Type: itemType}}}
	}

	switch cmp.Or(p.Type, line.Type) {
	case "session_meta", "turn_context":
		r.directory = cmp.Or(p.Cwd, r.directory)
	case "task_started", "turn_started":
		r.turns = append(r.turns, &rolloutTurn{id: p.TurnID})
		r.open = true
	case "task_complete", "turn_complete":
		r.open = false
	case "turn_aborted":
		r.current().abortedAt = line.Timestamp
		r.open = false
	case "thread_rolled_back":
		r.turns = r.turns[:len(r.turns)-min(max(0, p.NumTurns), len(r.turns))]
		r.open = false
	case "user_message":
		if !r.open {
			r.turns = append(r.turns, &rolloutTurn{prompt: p.Message})
		}
		put(mark("userMessage"))
	case "agent_message":
		if p.Message != "" {
			put(mark("agentMessage"))
		}
	case "agent_reasoning":
		if p.Text != "" {
			put(mark("reasoning"))
		}
	case "item_completed":
		switch it := p.Item; {
		case !strings.HasPrefix(it.ID, legacyItem):
		case it.Type == "Reasoning":
			for ; r.paragraphs[it.ID] < len(it.Summary); r.paragraphs[it.ID]++ {
				put(mark("reasoning"))
			}
		case it.Type != "":
			put(mark(strings.ToLower(it.Type[:1]) + it.Type[1:]))
		}
	case "context_compacted":
		put(mark("contextCompaction"))
	case "message":
		if p.Role == "user" && len(p.Content) == 1 {
			if it, ok := shellItem(p.Content[0].Text, r.directory); ok {
				put(&rolloutStep{savedItem: it, isCall: true})
			}
		}
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call":
		arguments := p.Action
		agent.Decode([]byte(p.Arguments), &arguments)
		step := r.processes[arguments.SessionID]
		if step == nil || step.Status != "inProgress" || p.Name != "write_stdin" {
			step = &rolloutStep{callItem(p, arguments, r.directory), true}
			put(step)
		}
		r.calls[p.CallID] = step
	case "function_call_output", "custom_tool_call_output":
		if step := r.calls[p.CallID]; step != nil {
			delete(r.calls, p.CallID)
			if process := step.answer(outputText(p.Output)); process != 0 {
				r.processes[process] = step
			}
		}
	}
}

func (r *rollout) current() *rolloutTurn {
	if len(r.turns) == 0 {
		r.turns = append(r.turns, new(rolloutTurn))
	}
	return r.turns[len(r.turns)-1]
}
