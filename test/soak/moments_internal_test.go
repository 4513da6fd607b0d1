package main

import (
	"bytes"
	"context"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/soak/site"
)

// A session is for a test of one exact moment, which a schedule would seldom hit.
type session struct {
	*site.Site
	t  *testing.T
	id string
}

func newSession(t *testing.T, s *site.Site, agent pb.Agent) session {
	created, err := s.CreateSession(t.Context(), &pb.CreateSessionRequest{ProjectDirectory: s.Project, Agent: agent, PermissionMode: pb.PermissionMode_PERMISSION_MODE_FULL})
	expect.NoError(t, err)
	return session{s, t, created.GetSession().GetId()}
}

func (s session) send(prompt string) {
	_, err := s.Submit(s.t.Context(), &pb.SubmitRequest{AppSessionId: s.id, OperationId: uuid.NewString(), Text: prompt})
	expect.NoError(s.t, err)
}

func (s session) await(what string, condition func(*pb.Session) bool) (now *pb.Session) {
	s.t.Helper()
	expect.Eventually(s.t, what, func() bool {
		got, err := s.GetSession(s.t.Context(), &pb.GetSessionRequest{AppSessionId: s.id})
		now = got.GetSession()
		return err == nil && condition(now)
	})
	return now
}

func (s session) awaitEnd() *pb.RunEnd {
	s.t.Helper()
	return s.await("the run to end", func(now *pb.Session) bool { return now.GetState() == pb.SessionState_SESSION_STATE_IDLE }).GetLastRunEnd()
}

func (s session) trap(point string) *site.Trap {
	trap, err := s.SetTrap(s.t.Context(), point)
	expect.NoError(s.t, err)
	s.t.Cleanup(trap.Release)
	return trap
}

// stops counts those that agentbridge has answered.
func (s session) stops() int {
	log, err := os.ReadFile(s.Dir().Log())
	expect.NoError(s.t, err)
	return bytes.Count(log, []byte(`"method":"StopRun"`))
}

func TestExactMoments(t *testing.T) {
	t.Parallel()
	shared := startSite(t)
	for _, agent := range []pb.Agent{pb.Agent_AGENT_CODEX, pb.Agent_AGENT_CLAUDE} {
		t.Run(agent.String(), func(t *testing.T) {
			if agent == pb.Agent_AGENT_CLAUDE {
				learnSignIn(newSession(t, shared, agent))
			}
			s := newSession(t, shared, agent)
			stopWhileSpawning(s)
			failHandOver(s)
		})
	}
}

// learnSignIn plays a first turn, before which Claude is started just to say who is signed in.
func learnSignIn(s session) {
	s.send(s.Model.Script())
	s.awaitEnd()
	expect.Eventually(s.t, "Claude to exit", func() bool { return len(s.FindAgent("claude")) == 0 })
}

func stopWhileSpawning(s session) {
	t, prompt, before := s.t, s.Model.Script(), len(s.Model.Prompts())
	spawning := s.trap(crashpoint.Spawn.After())
	s.send(prompt)
	expect.Eventually(t, "the agent's process", spawning.Sprung)
	stop := &pb.InterruptRequest{AppSessionId: s.id, RunId: s.await("the run", func(*pb.Session) bool { return true }).GetActiveRun().GetId()}
	// A stop waits for the run's end. That agentbridge has given up waiting shows that it has the stop.
	patience, earlier := 50*time.Millisecond, s.stops()
	expect.Eventually(t, "agentbridge to have the stop", func() bool {
		patience += patience / 2
		hasty, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, _ = s.Interrupt(hasty, stop)
		return s.stops() > earlier
	})
	spawning.Release()

	expect.Equal(t, "the end", s.awaitEnd().GetReason(), "STOPPED")
	expect.Equal(t, "prompts", len(s.Model.Prompts()), before)
	expect.Equal(t, "Claude's processes", s.FindAgent("claude"), nil)
	_, err := s.ResumeQueue(t.Context(), &pb.ResumeQueueRequest{AppSessionId: s.id})
	expect.NoError(t, err)
	expect.Equal(t, "the next end", s.awaitEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_SUCCEEDED)
	expect.Equal(t, "prompts", s.Model.Prompts()[before:], []string{prompt})
}

// failHandOver has the caller leave while the agent is being asked to let go.
func failHandOver(s session) {
	t, bridge := s.t, s.Find("homebase serve agentbridge")[0]
	expect.NoError(t, syscall.Kill(bridge, syscall.SIGSTOP))
	ctx, leave := context.WithCancel(t.Context())
	go func() { _, _ = s.HandOver(ctx, &pb.HandOverRequest{AppSessionId: s.id}) }()
	s.await("the hand-over", (*pb.Session).GetHandedOver)
	s.send(s.Model.Script())
	leave()
	s.await("the hold to be undone", func(now *pb.Session) bool { return !now.GetHandedOver() && !now.GetQueueHeld() })
	expect.NoError(t, syscall.Kill(bridge, syscall.SIGCONT))
	s.await("the waiting message to be played", func(now *pb.Session) bool { return now.GetQueuedCount() == 0 })
	expect.Equal(t, "the end", s.awaitEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_SUCCEEDED)
}
