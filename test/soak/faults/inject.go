package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
)

// An Injector does harm to a site, one fault after another.
type Injector struct {
	*site.Site
	// Working names the pieces of work that are in progress.
	Working func() []string

	// exposed is the work that was in progress when the last fault ended.
	exposed []string
}

// Inject carries out a plan, and returns once the mesh is healthy again.
func (in *Injector) Inject(ctx context.Context, plan Plan) (record.Fault, error) {
	fault := record.Fault{Kind: plan.Kind, Target: plan.Target, Victim: plan.Victim}
	if fault.EndsRuns() || followsCrash(plan) {
		// Or this fault would end what an earlier one has left hanging.
		in.Await(ctx, fmt.Sprint("the end of ", in.exposed), func() bool {
			return !slices.ContainsFunc(in.Working(), func(work string) bool { return slices.Contains(in.exposed, work) })
		})
	}
	_ = wait.Sleep(ctx, plan.Delay)
	// A process that is about to be held cannot start an agent.
	in.Await(ctx, "work to disturb", func() bool {
		return len(in.Working()) > 0 && (!isAgent(plan.Victim) || len(in.find(plan.Victim)) > 0)
	})

	fault.Began = time.Now()
	undo, err := in.begin(ctx, plan, &fault)
	if err != nil {
		return fault, err
	}
	fault.Working = len(in.Working())
	_ = wait.Sleep(ctx, plan.Duration/2)
	err = in.kill(ctx, plan.Victim, func() {
		_ = wait.Sleep(ctx, plan.Duration/2)
		undo()
	})
	if err == nil && !in.Await(ctx, "the mesh to be healthy", func() bool { return in.healthy(ctx) }) {
		err = errors.New("the mesh did not recover")
	}
	fault.Ended, in.exposed = time.Now(), in.Working()
	return fault, err
}

func (in *Injector) begin(ctx context.Context, plan Plan, fault *record.Fault) (undo func(), err error) {
	switch plan.Kind {
	case record.Freeze:
		var frozen []int
		in.Await(ctx, plan.Target+" to run", func() bool {
			frozen = in.find(plan.Target)
			return len(frozen) > 0
		})
		signal(frozen, syscall.SIGSTOP)
		return func() { signal(frozen, syscall.SIGCONT) }, nil
	case record.Fill:
		return in.fill(plan.Target)
	case record.Crash:
		return in.trap(ctx, plan, fault)
	case record.Cut:
		if plan.Target == "relay" {
			in.Relay.Cut()
		} else {
			in.CutGateway()
		}
	}
	return func() {}, nil
}

func (in *Injector) fill(target string) (free func(), err error) {
	for _, pid := range in.find(target) {
		if err := rig.FillDisk(pid); err != nil && !errors.Is(err, syscall.ESRCH) {
			return nil, err
		}
	}
	return func() {
		// Whatever has started meanwhile has inherited the limit, and may be passing it on.
		for range 2 {
			for _, process := range in.Processes() {
				_ = rig.FreeDisk(process.PID) // It may have exited.
			}
		}
	}, nil
}

// trap returns once a process is held at a crash point.
func (in *Injector) trap(ctx context.Context, plan Plan, fault *record.Fault) (release func(), err error) {
	trap, err := in.SetTrap(ctx, plan.Target)
	if err != nil {
		return nil, err
	}
	var provoked time.Time
	reached := in.Await(ctx, "a process to come to "+plan.Target, func() bool {
		if followsCrash(plan) && !trap.Sprung() && time.Since(provoked) > 3*time.Second && len(in.Find("/bin/sh ./work")) > 0 {
			signal(in.find("agentbridge"), syscall.SIGKILL)
			provoked, fault.Provoked = time.Now(), true
		}
		return trap.Sprung()
	})
	if !reached {
		trap.Release()
		return nil, fmt.Errorf("nothing came to %s", plan.Target)
	}
	if !fault.Provoked {
		fault.Began = time.Now()
	}
	return trap.Release, nil
}

// followsCrash holds for the steps that clear up after agentbridge.
func followsCrash(plan Plan) bool {
	return strings.HasPrefix(plan.Target, string(crashpoint.BeginEpoch)) || strings.HasPrefix(plan.Target, string(crashpoint.SettleOutput))
}

// kill kills a victim, if there is one, calls after, and starts what nothing else would.
func (in *Injector) kill(ctx context.Context, victim string, after func()) error {
	switch victim {
	case "supervisor":
		return in.Restart(ctx, func() error {
			signal(in.find(victim), syscall.SIGKILL)
			after()
			return nil
		})
	case "relay":
		in.Relay.LeadTo("") // Its port will be free for anyone.
		in.Relay.Kill()
		after()
		return in.Relay.Start(ctx)
	}
	killed := in.find(victim)
	signal(killed, syscall.SIGKILL)
	after()
	in.Await(ctx, victim+" to die", func() bool {
		return !slices.ContainsFunc(in.find(victim), func(pid int) bool { return slices.Contains(killed, pid) })
	})
	return nil
}

func (in *Injector) healthy(ctx context.Context) bool {
	status, err := in.GetStatus(ctx, new(pb.GetStatusRequest))
	return err == nil && !slices.ContainsFunc(status.GetServices(), func(s *pb.ServiceStatus) bool { return !s.GetHealthy() })
}

// find returns the site's own processes of a name.
func (in *Injector) find(name string) []int {
	switch {
	case name == "":
		return nil
	case name == everything:
		return append(in.Find("homebase serve "), in.find("supervisor")...)
	case name == "relay":
		return []int{in.Relay.PID()}
	case name == "supervisor":
		return in.Find(in.Binary + " up")
	case isAgent(name):
		return in.Find(in.Env["HOMEBASE_"+strings.ToUpper(name)+"_BIN"] + " ")
	default:
		return in.Find("homebase serve " + name)
	}
}

func isAgent(name string) bool { return name == "codex" || name == "claude" }

func signal(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // It may have exited.
	}
}
