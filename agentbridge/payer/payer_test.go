package payer_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// An asked is an agent that gives one answer, and counts how often.
type asked struct {
	signedIn, certain bool
	err               error
	times             int
}

func (a *asked) chooser(stores ...string) *payer.Chooser {
	return &payer.Chooser{
		Agent:  &registry.Agent{Credentials: registry.Credentials{Variables: []string{"SAMPLE_TOKEN"}}},
		Hide:   func(target *pb.AgentTarget) *pb.AgentTarget { return payer.Wrap(target, "hide", "sh") },
		Stores: func(*pb.AgentTarget) []string { return stores },
		Ask: func(context.Context, *pb.AgentTarget) (bool, bool, error) {
			a.times++
			return a.signedIn, a.certain, a.err
		},
	}
}

func TestWhoPays(t *testing.T) {
	wrapped := &pb.AgentTarget{Workspace: &pb.Workspace{Wrapper: []string{"direnv"}}}
	for name, test := range map[string]struct {
		token     string
		target    *pb.AgentTarget
		agent     asked
		want      []string // the wrapper
		wantAsked int      // in two starts
	}{
		"nothing to hide":       {"", new(pb.AgentTarget), asked{signedIn: true, certain: true}, nil, 0},
		"the user's choice":     {"t", &pb.AgentTarget{PreferEnvironment: true}, asked{signedIn: true, certain: true}, nil, 0},
		"its own sign-in":       {"t", new(pb.AgentTarget), asked{signedIn: true, certain: true}, []string{"sh", "-c", "hide", "sh"}, 1},
		"signed out":            {"t", new(pb.AgentTarget), asked{certain: true}, nil, 1},
		"a wrapper may set one": {"", wrapped, asked{signedIn: true, certain: true}, []string{"direnv", "sh", "-c", "hide", "sh"}, 1},
		"an uncertain answer":   {"t", new(pb.AgentTarget), asked{}, nil, 2},
		"a failure":             {"t", new(pb.AgentTarget), asked{certain: true, err: errors.New("failed")}, nil, 2},
	} {
		t.Setenv("SAMPLE_TOKEN", test.token)
		chooser := test.agent.chooser()
		for range 2 {
			paying, err := chooser.Target(t.Context(), test.target)
			expect.Equal(t, name+": failed", err != nil, test.agent.err != nil)
			expect.Equal(t, name, paying.GetWorkspace().GetWrapper(), test.want)
		}
		expect.Equal(t, name+": questions", test.agent.times, test.wantAsked)
	}
}

func TestAsksAgainWhenTheSignInMayHaveChanged(t *testing.T) {
	t.Setenv("SAMPLE_TOKEN", "t")
	store := filepath.Join(t.TempDir(), "sign-in")
	agent := &asked{certain: true}
	chooser := agent.chooser(store)
	questionsAfterStart := func(profile string) int {
		_, err := chooser.Target(t.Context(), &pb.AgentTarget{ProfileDirectory: profile})
		expect.NoError(t, err)
		return agent.times
	}

	expect.Equal(t, "at first", questionsAfterStart(""), 1)
	expect.NoError(t, os.WriteFile(store, nil, 0o600))
	expect.Equal(t, "once its file has changed", questionsAfterStart(""), 2)
	chooser.Forget(nil)
	expect.Equal(t, "once forgotten", questionsAfterStart(""), 3)
	expect.Equal(t, "in another profile", questionsAfterStart("/work"), 4)
	expect.Equal(t, "in the first again", questionsAfterStart(""), 4)
}
