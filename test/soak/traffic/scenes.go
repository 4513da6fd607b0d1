package traffic

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
)

// The scenes below are work that a fault needs at one moment, and that chance would seldom
// bring. Each calls the fault at that moment, and returns when its work has ended.

// commandTimeout leaves a fault the time to strike before it has passed.
const commandTimeout = 2 * time.Second

// inSession plays a scene in a session of its own.
func (t *Traffic) inSession(ctx context.Context, agent pb.Agent, scene func(*visit) error) error {
	v := t.newUser().open(ctx, agent, false)
	if v == nil {
		return errors.New("could not create a session")
	}
	defer v.watch(ctx)()
	v.obliging = true
	err := scene(v)
	v.leave(ctx)
	return err
}

// Overrun calls the fault while a command of Claude's runs. Its argument returns once that
// command has timed out and then ended, and Claude has begun a turn of its own about that.
func (t *Traffic) Overrun(ctx context.Context, fault func(outlast func() error) error) error {
	return t.inSession(ctx, pb.Agent_AGENT_CLAUDE, func(v *visit) error {
		m := v.send(ctx, message{lines: shortOutput, endless: true, timeout: commandTimeout})
		v.awaitCommand(ctx)
		return fault(func() error {
			v.awaitStep(ctx, m, 1)
			if err := t.endCommand(m); err != nil {
				return err
			}
			v.awaitStep(ctx, m, 2)
			return nil
		})
	})
}

// StopCodex stops a turn of Codex in the middle of its command, and then sends another message.
// All the while, a second session's turn runs on the same server.
func (t *Traffic) StopCodex(ctx context.Context) error {
	return t.inSession(ctx, pb.Agent_AGENT_CODEX, func(bystander *visit) error {
		m := bystander.send(ctx, message{lines: shortOutput, endless: true})
		bystander.awaitCommand(ctx)
		err := t.inSession(ctx, pb.Agent_AGENT_CODEX, func(v *visit) error {
			v.send(ctx, message{lines: shortOutput, endless: true})
			v.awaitCommand(ctx)
			v.stop(ctx, v.now.GetActiveRun().GetId())
			v.send(ctx, message{lines: shortOutput})
			return nil
		})
		return errors.Join(err, t.endCommand(m))
	})
}

func (t *Traffic) endCommand(m *record.Message) error {
	return rig.WriteFile(filepath.Join(t.site.Project, m.Command.EndFile()), "")
}

// SubmitDuring gives the fault a function that tries once to submit a message.
func (t *Traffic) SubmitDuring(ctx context.Context, fault func(submit func()) error) error {
	return t.inSession(ctx, pb.Agent_AGENT_CODEX, func(v *visit) error {
		return fault(func() {
			once, cancel := context.WithTimeout(withKey(ctx), firstTimeout)
			defer cancel()
			_ = v.submit(once, t.routes[record.Socket], v.compose(ctx, message{})) // The record shows any receipt.
		})
	})
}

// PipeToHead runs a turn from the command line, whose reader leaves after one byte.
func (t *Traffic) PipeToHead(ctx context.Context, agent pb.Agent) error {
	return t.inSession(ctx, agent, func(v *visit) error {
		m := v.compose(ctx, message{lines: longOutput})
		command := t.site.Command(ctx, "/bin/sh", "-c", `"$0" run --session "$1" "$2" 2>&1 | head -c 1`, t.site.Binary, v.ID, m.Prompt)
		if err := command.Run(); err != nil {
			return fmt.Errorf("run a turn into a pipe: %w", err)
		}
		v.awaitStep(ctx, m, 0)
		return nil
	})
}

// Checkout calls the fault while Git is halfway through the files of a new worktree.
func (t *Traffic) Checkout(ctx context.Context, fault func() error) error {
	speedUp, err := t.site.SlowCheckouts()
	if err != nil {
		return err
	}
	checkout := record.Checkout{Branch: fmt.Sprint("task-", t.numbers.Add(1))}
	created := make(chan *pb.CreateWorktreeResponse, 1)
	go func() { created <- t.createWorktree(ctx, checkout.Branch) }()
	t.site.Await(ctx, "the checkout of "+checkout.Branch, func() bool { return len(t.site.Find(site.SlowFilter)) > 0 })
	if err := errors.Join(speedUp(), fault()); err != nil {
		return err
	}

	worktree := <-created
	t.awaitSetup(ctx, worktree.GetSetupId())
	seen, _ := os.ReadFile(filepath.Join(worktree.GetDirectory(), "set-up")) // Without one, it never ran.
	checkout.SetUpSaw, checkout.Remains = string(seen), len(t.site.Find(site.SlowFilter))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.checkouts = append(t.checkouts, checkout)
	return nil
}

func (t *Traffic) createWorktree(ctx context.Context, branch string) (created *pb.CreateWorktreeResponse) {
	t.insist(ctx, call{what: "worktree.create", routes: local, do: func(ctx context.Context, c api.Clients) (err error) {
		created, err = c.CreateWorktree(ctx, &pb.CreateWorktreeRequest{ProjectDirectory: t.site.Repository(), Branch: branch})
		return err
	}})
	return created
}

func (t *Traffic) awaitSetup(ctx context.Context, id string) {
	t.insist(ctx, call{what: "worktree.watchSetup", routes: socketOnly, do: func(ctx context.Context, c api.Clients) error {
		stream, err := c.WatchSetup(ctx, &pb.WatchSetupRequest{SetupId: id})
		for item := new(pb.WatchSetupResponse); err == nil && item.GetEnded() == nil; {
			item, err = stream.Recv()
		}
		return err
	}})
}

func (v *visit) awaitCommand(ctx context.Context) {
	v.attend(ctx, "the command of "+v.Title, func() bool { return len(v.commands()) > 0 && v.now.GetActiveRun() != nil })
}

// awaitStep asks only the model, so the mesh may be frozen.
func (v *visit) awaitStep(ctx context.Context, m *record.Message, step int) {
	v.site.Await(ctx, fmt.Sprintf("step %d of %q", step, m.Prompt), func() bool {
		return slices.ContainsFunc(v.site.Model.Requests(), func(r model.Request) bool { return r.Prompt == m.Prompt && r.Step >= step })
	})
}
