// Package faults plans what goes wrong in a run of the crash suite, and makes it happen.
package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/test/soak/record"
)

// everything is the target of a fault that meets the whole mesh.
const everything = "everything"

var (
	services  = []string{"outbox", "agentbridge", "artifacts", "files", "preview", "gateway"}
	processes = append([]string{"supervisor", "codex", "claude", "relay"}, services...)
)

// A Plan is a fault to come.
type Plan struct {
	Kind, Target string
	// Victim is killed, halfway through the fault if that lasts.
	Victim string
	// Delay comes before it.
	Delay, Duration time.Duration
}

func (p Plan) String() string {
	if p.Victim == "" || p.Kind == record.Kill {
		return p.Kind + " " + p.Target
	}
	return fmt.Sprintf("%s %s, killing %s", p.Kind, p.Target, p.Victim)
}

// Points returns the name of every crash point.
func Points() (points []string) {
	for _, step := range crashpoint.Steps() {
		points = append(points, step.Before(), step.After())
	}
	return points
}

// Schedule returns the faults of a seed, in shuffled rounds. A shorter schedule is the
// start of a longer one.
func Schedule(seed uint64, count int) (plans []Plan) {
	random := rand.New(rand.NewPCG(seed, 0))
	for len(plans) < count {
		next := round(random)
		random.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
		for _, plan := range next {
			plan.Delay = time.Duration(random.IntN(600)) * time.Millisecond
			if plan.Kind != record.Kill {
				plan.Duration = time.Duration(100+random.IntN(1900)) * time.Millisecond
			}
			plans = append(plans, plan)
		}
	}
	return plans[:count]
}

// Round returns how many faults it takes to have had each one.
func Round() int { return len(round(rand.New(rand.NewPCG(0, 0)))) }

func round(random *rand.Rand) (plans []Plan) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	// The deaths that are hardest on a process that cannot react.
	bystander := func() string { return pick("agentbridge", "agentbridge", "codex", "claude", "outbox", "supervisor") }

	for _, process := range processes {
		plans = append(plans, Plan{Kind: record.Kill, Target: process, Victim: process}, Plan{Kind: record.Freeze, Target: process})
	}
	for range 2 {
		plans = append(plans, Plan{Kind: record.Cut, Target: "relay"}, Plan{Kind: record.Cut, Target: "gateway"})
	}
	for _, target := range []string{"outbox", "agentbridge", "artifacts", "gateway", everything} {
		plans = append(plans, Plan{Kind: record.Fill, Target: target})
	}
	for _, point := range Points() {
		plans = append(plans, Plan{Kind: record.Crash, Target: point, Victim: owner(point)})
	}
	for _, service := range slices.Sorted(maps.Keys(databases)) {
		plans = append(plans, Plan{Kind: record.Protect, Target: service, Victim: service})
	}
	for _, target := range []string{dataFolder, appData, sockets} {
		plans = append(plans, Plan{Kind: record.Remove, Target: target})
	}
	plans = append(plans,
		Plan{Kind: record.Stall, Target: everything}, Plan{Kind: record.DropStop, Target: "codex"},
		Plan{Kind: record.CutCheckout, Target: "git", Victim: "files"}, Plan{Kind: record.CutCheckout, Target: "git", Victim: "supervisor"},
		Plan{Kind: record.ClosePipe, Target: "codex"}, Plan{Kind: record.ClosePipe, Target: "claude"},
	)

	// Two at once.
	delivering := slices.DeleteFunc(Points(), func(point string) bool { return owner(point) == "gateway" })
	for range 4 {
		plans = append(plans,
			Plan{Kind: record.Freeze, Target: pick("outbox", "agentbridge", "artifacts", "codex", "claude"), Victim: bystander()},
			Plan{Kind: record.Fill, Target: pick("outbox", "artifacts", everything), Victim: bystander()},
			Plan{Kind: record.Crash, Target: pick(delivering...), Victim: bystander()},
		)
	}
	return plans
}

func owner(point string) string {
	process, _, _ := strings.Cut(point, ".")
	return process
}
