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
	"github.com/homebase/homebase/test/soak/traffic"
)

// servicePrefix starts the command line of each service.
const servicePrefix = "homebase serve "

// An Injector does harm to a site, one fault after another.
type Injector struct {
	*site.Site
	Traffic *traffic.Traffic

	// exposed is the work that was in progress when the last fault ended.
	exposed []string
}

// Inject carries out a plan, and returns once the mesh is healthy again.
func (in *Injector) Inject(ctx context.Context, plan Plan) (record.Fault, error) {
	fault := record.Fault{Kind: plan.Kind, Target: plan.Target, Victim: plan.Victim}
	if fault.EndsRuns() || followsCrash(plan) {
		// Or this fault would end what an earlier one has left hanging.
		in.Await(ctx, fmt.Sprint("the end of ", in.exposed), func() bool {
			return !slices.ContainsFunc(in.Traffic.Working(), func(work string) bool { return slices.Contains(in.exposed, work) })
		})
	}
	_ = wait.Sleep(ctx, plan.Delay)
	// A process that is about to be held cannot start an agent.
	in.Await(ctx, "work to disturb", func() bool {
		return len(in.Traffic.Working()) > 0 && (!isAgent(plan.Victim) || len(in.find(plan.Victim)) > 0)
	})

	fault.Began, fault.Working = time.Now(), len(in.Traffic.Working())
	err := in.strike(ctx, plan, &fault)
	if err == nil && !in.Await(ctx, "the mesh to be healthy", func() bool { return in.healthy(ctx) }) {
		err = errors.New("the mesh did not recover")
	}
	fault.Ended, in.exposed = time.Now(), in.Traffic.Working()
	return fault, err
}

// strike has the traffic set the scene for a fault that needs one.
func (in *Injector) strike(ctx context.Context, plan Plan, fault *record.Fault) error {
	switch plan.Kind {
	case record.Stall:
		return in.Traffic.Overrun(ctx, func(outlast func() error) error {
			thaw := in.freeze(ctx, plan.Target)
			defer thaw()
			return errors.Join(outlast(), wait.Sleep(ctx, plan.Duration))
		})
	case record.DropStop:
		end, err := in.DropStops()
		if err != nil {
			return err
		}
		err = in.Traffic.StopCodex(ctx)
		return errors.Join(err, end())
	case record.CutCheckout:
		return in.Traffic.Checkout(ctx, func() error { return in.kill(ctx, plan.Victim, func() error { return nil }) })
	case record.Remove:
		return in.remove(ctx, plan.Target, fault)
	case record.ClosePipe:
		return in.Traffic.PipeToHead(ctx, pb.Agent(pb.Agent_value["AGENT_"+strings.ToUpper(plan.Target)]))
	default:
		return in.endure(ctx, plan, fault)
	}
}

// endure keeps a fault up for its duration, and kills its victim halfway through.
func (in *Injector) endure(ctx context.Context, plan Plan, fault *record.Fault) error {
	undo, err := in.begin(ctx, plan, fault)
	if err != nil {
		return err
	}
	fault.Working = len(in.Traffic.Working())
	_ = wait.Sleep(ctx, plan.Duration/2)
	return in.kill(ctx, plan.Victim, func() error {
		_ = wait.Sleep(ctx, plan.Duration/2)
		return undo()
	})
}

func (in *Injector) begin(ctx context.Context, plan Plan, fault *record.Fault) (undo func() error, err error) {
	end := func() {}
	switch plan.Kind {
	case record.Protect:
		return in.protect(ctx, plan.Target)
	case record.Freeze:
		end = in.freeze(ctx, plan.Target)
	case record.Fill:
		end, err = in.fill(plan.Target)
	case record.Crash:
		end, err = in.trap(ctx, plan, fault)
	case record.Cut:
		if plan.Target == "relay" {
			in.Relay.Cut()
		} else {
			in.CutGateway()
		}
	}
	return func() error {
		end()
		return nil
	}, err
}

func (in *Injector) freeze(ctx context.Context, target string) (thaw func()) {
	var frozen []int
	in.Await(ctx, target+" to run", func() bool {
		frozen = in.find(target)
		return len(frozen) > 0
	})
	signal(frozen, syscall.SIGSTOP)
	return func() { signal(frozen, syscall.SIGCONT) }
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
func (in *Injector) kill(ctx context.Context, victim string, after func() error) error {
	switch victim {
	case "supervisor":
		return in.Restart(ctx, func() error {
			signal(in.find(victim), syscall.SIGKILL)
			return after()
		})
	case "relay":
		in.Relay.LeadTo("") // Its port will be free for anyone.
		in.Relay.Kill()
		if err := after(); err != nil {
			return err
		}
		return in.Relay.Start(ctx)
	}
	killed := in.find(victim)
	signal(killed, syscall.SIGKILL)
	if err := after(); err != nil {
		return err
	}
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
		return append(in.Find(servicePrefix), in.find("supervisor")...)
	case name == "relay":
		return []int{in.Relay.PID()}
	case name == "supervisor":
		return in.Find(in.Binary + " up")
	case isAgent(name):
		return in.FindAgent(name)
	default:
		return in.Find(servicePrefix + name)
	}
}

func isAgent(name string) bool { return name == "codex" || name == "claude" }

func signal(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // It may have exited.
	}
}
