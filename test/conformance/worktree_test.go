package conformance_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestTaskInAWorktreeOfItsOwn(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		git := func(args ...string) {
			expect.NoError(t, m.Command(m.Ctx, "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).Run())
		}
		git("commit", "--allow-empty", "--message=First")
		m.Up()
		name := strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))
		m.MustCLI("project", "set", "--agent", name, "--model=chosen-model", "--permission-mode=full",
			"--wrapper=env 'WRAPPED=by the wrapper'", "--setup=echo ready >set-up")
		m.MustCLI("trust")
		worktree := m.Project + ".worktrees/task"
		report := model.Step{Command: `echo "$(cat set-up) ${WRAPPED:-unwrapped}" >report`}

		var ran struct{ SessionID string }
		first := m.Model.Script(report, model.Step{Text: "The otter is fed."})
		expect.NoError(t, json.Unmarshal([]byte(m.MustCLI("run", "--json", "--worktree=task", first)), &ran))
		expect.Equal(t, "trusted", m.Read(filepath.Join(worktree, "report")), "ready by the wrapper\n")
		expect.Contains(t, "the default model", lastRequest(m), `"model":"chosen-model"`)

		s := m.Session(ran.SessionID)
		m.MustCLI("trust", "--revoke")
		s.Play(report)
		expect.Equal(t, "untrusted", m.Read(filepath.Join(worktree, "report")), "ready unwrapped\n")
		expect.Equal(t, "a file in the main worktree", m.Exists("report"), false)

		git("worktree", "remove", "--force", worktree)
		m.Write("set-up", "main")
		s.Send(report)
		expect.Contains(t, "why the queue is held", s.AwaitRest().GetHoldReason(), worktree+" is gone")
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "moved", m.Read("report"), "main unwrapped\n")
		expect.Contains(t, "the history", lastRequest(m), first, "The otter is fed.")
		expect.Equal(t, "the removed worktree is back", m.Exists(worktree), false)
	})
}
