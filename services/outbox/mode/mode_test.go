package mode_test

import (
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/mode"
	"github.com/homebase/homebase/test/expect"
)

const (
	plan  = pb.PermissionMode_PERMISSION_MODE_PLAN
	ask   = pb.PermissionMode_PERMISSION_MODE_ASK
	edits = pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS
	full  = pb.PermissionMode_PERMISSION_MODE_FULL
	own   = pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT
)

func TestWhichChangesStopARun(t *testing.T) {
	stops := map[pb.PermissionMode][]pb.PermissionMode{
		plan:  nil,
		ask:   {plan, own},
		edits: {plan, ask, own},
		full:  {plan, ask, edits, own},
		own:   {plan, ask, edits},
	}
	for from, want := range stops {
		var got []pb.PermissionMode
		for _, to := range []pb.PermissionMode{plan, ask, edits, full, own} {
			if (mode.Work{Run: true, Mode: from}).AppliesNow(to) {
				got = append(got, to)
			}
		}
		expect.Equal(t, from.String(), got, want)
	}
}

func TestWhatTheUserIsTold(t *testing.T) {
	for name, c := range map[string]struct {
		work         mode.Work
		wanted       pb.PermissionMode
		loss, notice string // their ends
	}{
		"idle":                  {mode.Work{Mode: full}, ask, "", ""},
		"unchanged":             {mode.Work{Run: true, Background: true, Mode: ask}, ask, "", ""},
		"switching":             {mode.Work{Run: true, Background: true, Mode: full, CanSwitch: true}, ask, "", "not in force yet."},
		"lowered in a run":      {mode.Work{Run: true, Mode: full}, ask, "stops the turn.", "not in force yet."},
		"lowered in background": {mode.Work{Background: true, Mode: full}, ask, "so this ends its background commands and subagents.", "not in force yet."},
		"lowered in both":       {mode.Work{Run: true, Background: true, Mode: full}, ask, "turn, and ends its background commands and subagents.", "not in force yet."},
		"raised in a run":       {mode.Work{Run: true, Mode: ask}, full, "", "from the next turn."},
		"raised in background":  {mode.Work{Background: true, Mode: ask}, full, "next turn will end its background commands and subagents.", "end the background work."},
	} {
		for got, end := range map[*string]string{new(c.work.Loss(c.wanted)): c.loss, new(c.work.Notice(c.wanted)): c.notice} {
			if !strings.HasSuffix(*got, end) || end == "" && *got != "" {
				t.Errorf("%s: %q should end in %q", name, *got, end)
			}
		}
	}
}
