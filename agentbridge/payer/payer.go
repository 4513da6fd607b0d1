// Package payer sees to it that the right account pays. An agent prefers a key in its
// environment to its own sign-in, and a mesh inherits keys that were meant for other programs.
package payer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Variable returns the name of the variable that an agent would pay with, or "".
func Variable(agent *registry.Agent) string {
	for _, name := range agent.Credentials.Variables {
		if os.Getenv(name) != "" {
			return name
		}
	}
	return ""
}

// MayInherit is false if an agent is sure to get no such variable in a target. A
// project's wrapper may set any.
func MayInherit(agent *registry.Agent, target *pb.AgentTarget) bool {
	return Variable(agent) != "" || len(target.GetWorkspace().GetWrapper()) > 0
}

// Wrap returns a target that starts its agent through a shell script, after the project's
// wrapper. The script gets arg0 as $0, and must end with `exec "$@"`.
func Wrap(target *pb.AgentTarget, script, arg0 string) *pb.AgentTarget {
	target = proto.CloneOf(target)
	target.Workspace = cmp.Or(target.GetWorkspace(), new(pb.Workspace))
	target.Workspace.Wrapper = append(target.Workspace.Wrapper, "sh", "-c", script, arg0)
	return target
}

// Stamp returns a text that changes when one of some files does. It reads none of them.
func Stamp(paths ...string) string {
	changed := make([]int64, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			changed[i] = info.ModTime().UnixNano()
		}
	}
	return fmt.Sprint(changed)
}

// A Chooser picks between a profile's own sign-in and the environment's. Only the agent
// can tell whether it is signed in, and asking is slow, so its answers are kept.
type Chooser struct {
	Agent *registry.Agent
	// Hide returns a target in which the agent does not get the variables.
	Hide func(*pb.AgentTarget) *pb.AgentTarget
	// Stores returns the files that change when a profile's sign-in does.
	Stores func(*pb.AgentTarget) []string
	// Ask asks the agent, in a target from Hide. An answer is kept only if it is certain.
	Ask func(ctx context.Context, hidden *pb.AgentTarget) (signedIn, certain bool, err error)

	answers sync.Map // answer, by answerKey
}

type answer struct {
	signedIn bool
	stamp    string
}

// answerKey names a profile as some wrapper sees it.
func answerKey(target *pb.AgentTarget) string {
	return fmt.Sprintf("%q %q", target.GetProfileDirectory(), target.GetWorkspace().GetWrapper())
}

// Target returns where to start the agent so that the profile's own account pays. That is
// the given target itself if the profile has none, or if the user chose the environment's.
func (c *Chooser) Target(ctx context.Context, target *pb.AgentTarget) (*pb.AgentTarget, error) {
	if target.GetPreferEnvironment() || !MayInherit(c.Agent, target) {
		return target, nil
	}
	signedIn, err := c.signedIn(ctx, target)
	if err != nil {
		return nil, err
	}
	if signedIn {
		return c.Hide(target), nil
	}
	return target, nil
}

func (c *Chooser) signedIn(ctx context.Context, target *pb.AgentTarget) (bool, error) {
	stamp := c.Stamp(target)
	if kept, ok := c.answers.Load(answerKey(target)); ok && kept.(answer).stamp == stamp {
		return kept.(answer).signedIn, nil
	}
	signedIn, certain, err := c.Ask(ctx, c.Hide(target))
	if err == nil && certain {
		c.answers.Store(answerKey(target), answer{signedIn, stamp})
	}
	return signedIn, err
}

// Stamp changes whenever a profile's sign-in may have.
func (c *Chooser) Stamp(target *pb.AgentTarget) string { return Stamp(c.Stores(target)...) }

// Forget has the next Target ask the agent again.
func (c *Chooser) Forget(target *pb.AgentTarget) { c.answers.Delete(answerKey(target)) }
