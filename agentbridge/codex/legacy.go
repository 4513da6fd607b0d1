package codex

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

// legacyItem begins the ids that Codex makes up for a legacy rollout's messages. They stay
// when `codex migrate-rollouts` converts it, which adds none of the calls.
const legacyItem = "item-"

// wholeTurns is savedTurns with what Codex does not list, or a notice of what is missing.
func (s *server) wholeTurns(ctx context.Context, thread savedThread) iter.Seq2[savedTurn, error] {
	return func(yield func(savedTurn, error) bool) {
		var file *rollout
		for turn, err := range s.savedTurns(ctx, thread.ID) {
			migrated := slices.ContainsFunc(turn.Items, func(it savedItem) bool { return strings.HasPrefix(it.ID, legacyItem) })
			switch {
			case err != nil, thread.HistoryMode != "legacy" && !migrated:
			case file != nil:
				file.complete(&turn)
			default:
				file = newRollout()
				notice := legacyNotice
				if err := file.read(ctx, thread.Path, 0, func() bool { return false }); err != nil {
					notice = fmt.Sprintf("An older Codex saved this conversation, and its commands and edits cannot be read: %v", err)
				}
				file.complete(&turn)
				turn.Items = slices.Insert(turn.Items, 0, noticeItem("legacy", notice))
			}
			if !yield(turn, err) {
				return
			}
		}
	}
}

const (
	legacyNotice = "An older Codex saved this conversation. It kept only as much of each output as the model was shown, " +
		"and may not have recorded which runs failed."
	missingNotice = "The commands and edits of this run are not in the saved Codex conversation."
)

func noticeItem(id, text string) savedItem {
	return savedItem{item: item{ID: id}, row: agent.NoticeRow(text)}
}

// complete gives a turn that Codex listed its calls and times. Turns must come in order.
func (r *rollout) complete(turn *savedTurn) {
	first := slices.IndexFunc(turn.Items, func(it savedItem) bool { return it.Type == "userMessage" })
	i := slices.IndexFunc(r.turns, func(t *rolloutTurn) bool {
		return t.id == turn.ID || t.id == "" && first >= 0 && len(t.steps) > 0 && t.steps[0].Type == "userMessage" && turn.Items[first].says(t.prompt)
	})
	if i < 0 {
		if first >= 0 && len(r.turns) > 0 {
			turn.Items = append(turn.Items, noticeItem("missing", missingNotice))
		}
		return
	}
	saved := r.turns[i]
	r.turns[i] = new(rolloutTurn)
	turn.Items = interleave(turn.Items, saved.steps)
	if len(saved.steps) > 0 {
		turn.StartedAt = cmp.Or(turn.StartedAt, saved.steps[0].StartedAtMs/1000)
	}
	if !saved.abortedAt.IsZero() {
		turn.CompletedAt = cmp.Or(turn.CompletedAt, saved.abortedAt.Unix())
	}
}

// says reports whether a user's message has this text, notes and all.
func (it item) says(text string) bool {
	var content []struct{ Text string }
	agent.Decode(it.Content, &content)
	var said strings.Builder
	for _, part := range content {
		said.WriteString(part.Text)
	}
	return strings.TrimSpace(said.String()) == strings.TrimSpace(text)
}

// interleave puts the calls that are not listed among the items that are.
func interleave(listed []savedItem, steps []*rolloutStep) (items []savedItem) {
	// pass takes the steps before one, and reports whether that added any.
	pass := func(end int) bool {
		before := len(items)
		for _, step := range steps[:end] {
			if step.isCall && !slices.ContainsFunc(listed, step.is) {
				items = append(items, step.savedItem)
			}
		}
		steps = steps[end:]
		return len(items) > before
	}
	for _, it := range listed {
		// Codex joins the reasoning on either side of a call that it does not list.
		for n, part := range splitReasoning(it) {
			apart := n == 0
			if at := slices.IndexFunc(steps, func(step *rolloutStep) bool { return step.is(part) }); at >= 0 {
				apart = pass(at) || apart
				part.StartedAtMs = cmp.Or(part.StartedAtMs, steps[0].StartedAtMs)
				steps = steps[1:]
			}
			if apart {
				items = append(items, part)
			} else {
				last := &items[len(items)-1]
				last.Summary = slices.Concat(last.Summary, part.Summary)
			}
		}
	}
	pass(len(steps))
	return items
}

// splitReasoning returns an item for each paragraph of a summary, or else the item alone.
func splitReasoning(it savedItem) []savedItem {
	if it.Type != "reasoning" || len(it.Summary) < 2 {
		return []savedItem{it}
	}
	parts := make([]savedItem, len(it.Summary))
	for n, paragraph := range it.Summary {
		parts[n] = it
		parts[n].Summary = []string{paragraph}
		if n > 0 {
			parts[n].ID = fmt.Sprint(it.ID, "/", n)
		}
	}
	return parts
}

// is reports whether a step is the one that Codex lists as an item.
func (step *rolloutStep) is(it savedItem) bool {
	switch {
	case !step.isCall:
		return step.Type == it.Type && (it.Type != "reasoning" || len(it.Summary) > 0)
	case step.place.callID != "":
		return step.place.callID == it.ID
	default:
		return step.Type == it.Type && step.Query == it.Query && step.Command == script(it.Command)
	}
}
