package api_test

import (
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
)

// withSetup returns a mesh whose project is a trusted repository with a set-up command.
func withSetup(t *testing.T, command string) *inprocess.Mesh {
	m := inprocess.Start(t)
	m.CommitAll(map[string]string{"file": ""})
	added, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: m.Project})
	expect.NoError(t, err)
	id := added.GetProject().GetId()
	_, err = m.TrustProject(m.Ctx, &pb.TrustProjectRequest{ProjectId: id, Trusted: true})
	expect.NoError(t, err)
	_, err = m.UpdateProject(m.Ctx, &pb.UpdateProjectRequest{ProjectId: id, SetupCommand: &command})
	expect.NoError(t, err)
	return m
}

func task(m *inprocess.Mesh, branch string) *pb.StartSessionRequest {
	return &pb.StartSessionRequest{
		Session: &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: claude, PermissionMode: harness.Full}, Branch: branch, Text: m.Model.Script(),
	}
}

func start(t *testing.T, m *inprocess.Mesh, request *pb.StartSessionRequest) (*harness.Session, *pb.StartSessionResponse) {
	t.Helper()
	started, err := m.StartSession(m.Ctx, request)
	expect.NoError(t, err)
	return m.Session(started.GetSession().GetId()), started
}

func TestAStartedTaskWaitsForItsSetupThroughARestart(t *testing.T) {
	m := withSetup(t, harness.Gate("../../gate"))
	request := task(m, "task")
	s, started := start(t, m, request)
	held := started.GetSession()
	expect.Equal(t, "the session", []any{held.GetProjectDirectory(), held.GetHoldKind(), held.GetState()},
		[]any{m.Project + ".worktrees/task", pb.HoldKind_HOLD_KIND_SETUP, pb.SessionState_SESSION_STATE_RUNNING})

	expect.Equal(t, "the same branch", expect.Reason(m.StartSession(m.Ctx, request)), "BRANCH_TAKEN")
	request.ReuseWorktree = true
	other, joined := start(t, m, request)
	expect.Equal(t, "another task there", []string{joined.GetSession().GetSetupId(), joined.GetCommit()}, []string{held.GetSetupId(), ""})

	m.Restart("outbox")
	expect.Equal(t, "what the agent has got", len(m.Agent.Received()), 0)
	m.Open("../gate")
	for _, each := range []*harness.Session{s, other} {
		each.AwaitSuccess()
		expect.Equal(t, "timeline", each.Outline(), []string{"user " + request.GetText(), "agent Done.", "end"})
	}
}

func TestAFailedSetupKeepsTheMessage(t *testing.T) {
	m := withSetup(t, "exit 3")
	request := task(m, "task")
	s, started := start(t, m, request)
	held := s.AwaitRest()
	expect.Equal(t, "the hold", []any{held.GetHoldKind(), held.GetSetupId(), s.Queue()},
		[]any{pb.HoldKind_HOLD_KIND_SETUP_FAILED, started.GetSession().GetSetupId(), []string{"QUEUED " + request.GetText()}})
	expect.Contains(t, "its reason", held.GetHoldReason(), "exit status 3")
	s.Resume()
	s.AwaitSuccess()

	request.ReuseWorktree, request.Base = true, "main"
	again, reused := start(t, m, request)
	expect.Contains(t, "notices", strings.Join(reused.GetNotices(), " "), "no effect", "used as it is")
	again.AwaitSuccess()
}

func TestATaskThatCannotStartLeavesNothing(t *testing.T) {
	m := withSetup(t, "true")
	for want, spoil := range map[string]func(*pb.StartSessionRequest){
		"PROFILE_NOT_FOUND":  func(r *pb.StartSessionRequest) { r.Session.Profile = "absent" },
		"CAPABILITY_MISSING": func(r *pb.StartSessionRequest) { r.SpeedMode = pb.SpeedMode_SPEED_MODE_FAST },
		"NOT_A_SUBFOLDER":    func(r *pb.StartSessionRequest) { r.Session.Subfolder = "absent" },
		"BAD_BRANCH":         func(r *pb.StartSessionRequest) { r.Branch = "two words" },
		"NO_BASE":            func(r *pb.StartSessionRequest) { r.Base = "absent" },
		"INVALID_PARAMETERS": func(r *pb.StartSessionRequest) { r.Branch, r.Base = "", "main" },
	} {
		request := task(m, "task")
		spoil(request)
		expect.Equal(t, "the refusal", expect.Reason(m.StartSession(m.Ctx, request)), want)
	}
	listed, err := m.ListSessions(m.Ctx, new(pb.ListSessionsRequest))
	expect.NoError(t, err)
	expect.Equal(t, "sessions and worktrees", []any{len(listed.GetSessions()), m.Exists(m.Project + ".worktrees")}, []any{0, false})

	blank := task(m, "")
	blank.Text = " \n"
	s, started := start(t, m, blank)
	expect.Equal(t, "with no text", []any{started.GetReceipt() == nil, s.Get().GetState()}, []any{true, pb.SessionState_SESSION_STATE_IDLE})
}

func TestARepeatedStartTouchesNoWorktree(t *testing.T) {
	m := withSetup(t, "true")
	keyed := func(key string, request *pb.StartSessionRequest) (*pb.StartSessionResponse, error) {
		ctx, err := rpc.WithIdempotencyKey(m.Ctx, key)
		expect.NoError(t, err)
		return m.StartSession(ctx, request)
	}
	expect.Equal(t, "a task here", expect.Reason(keyed("here", task(m, ""))), "")
	expect.Equal(t, "its key again", expect.Reason(keyed("here", task(m, "other"))), "IDEMPOTENCY_KEY_REUSED")
	expect.Equal(t, "a worktree was made", m.Exists(m.Project+".worktrees"), false)

	request := task(m, "task")
	first, err := keyed("there", request)
	expect.NoError(t, err)
	m.Session(first.GetSession().GetId()).AwaitSuccess()
	m.Git("worktree", "remove", first.GetSession().GetProjectDirectory())
	again, err := keyed("there", request)
	expect.NoError(t, err)
	expect.Equal(t, "the repeat, once the worktree is gone", again, first)
}
