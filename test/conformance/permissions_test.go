package conformance_test

import (
	"path/filepath"
	"slices"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestApprovedAndDeniedCommands(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED)
		prompt := s.Send(model.Step{Command: "touch 'a b'"}, model.Step{Command: "touch denied"}, model.Step{Command: "touch c; exit 7"})

		expect.Equal(t, "state", s.AwaitRest().GetState(), pb.SessionState_SESSION_STATE_WAITING)
		expect.Equal(t, "ran before approval", m.Exists("a b"), false)
		first := s.Answer(harness.Allow)
		expect.Equal(t, "asked", first.GetCommand().GetCommandLine(), "touch 'a b'")

		// A late answer to the first must not touch the second.
		second := s.AwaitRequest()
		expect.Equal(t, "late answer", expect.Reason(m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: first.GetId(), Decision: harness.Always})), "")
		expect.Equal(t, "still waiting", s.Answer(harness.Deny), second)
		s.Answer(harness.Allow)
		s.AwaitSuccess()

		expect.Equal(t, "timeline", s.Outline(), []string{
			"user " + prompt,
			"command touch 'a b' → 0", "request",
			"command(DENIED) touch denied", "request(DENIED)",
			"command(FAILED) touch c; exit 7 → 7", "request",
			"agent Done.", "end",
		})
		expect.Equal(t, "files", []bool{m.Exists("a b"), m.Exists("denied")}, []bool{true, false})
		expect.Equal(t, "rules", len(s.Get().GetAllowedRules()), 0)
	})
}

func TestAlwaysLastsForTheSession(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("build", "#!/bin/sh\necho built >> log\n")
		s, build := m.NewSession(agent, harness.Ask), model.Step{Command: "./build"}
		s.Send(build, build)
		rules := s.Answer(harness.Always).GetAlwaysRules()
		s.AwaitSuccess()
		expect.Equal(t, "saved rules", s.Get().GetAllowedRules(), rules)

		m.Restart()
		s.Play(build)
		expect.Equal(t, "log", m.Read("log"), "built\nbuilt\nbuilt\n")
		expect.Equal(t, "wrote settings into the project", m.Exists(".claude"), false)

		s.Send(model.Step{Command: "touch other"})
		s.Answer(harness.Deny)
		other := m.NewSession(agent, harness.Ask)
		other.Send(build)
		other.AwaitRequest()
	})
}

func TestAsksQuestions(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Question: "Which colour?", Choices: []string{"Red", "Blue"}}, model.Step{Text: "{result}"})
		request := s.AwaitRequest()
		question := request.GetQuestionnaire().GetQuestions()[0]
		expect.Equal(t, "question", []string{question.GetText(), question.GetChoices()[1].GetLabel()}, []string{"Which colour?", "Blue"})

		response := &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: harness.Allow}
		expect.Equal(t, "without an answer", expect.Reason(m.Respond(m.Ctx, response)), "INVALID_ANSWERS")
		response.Answers = map[string]string{question.GetId(): "Ultramarine"}
		expect.Equal(t, "with one", expect.Reason(m.Respond(m.Ctx, response)), "")
		s.AwaitSuccess()

		rows := s.Rows()
		expect.Equal(t, "stored answers", rows[1].GetRequest().GetAnswers(), response.GetAnswers())
		expect.Contains(t, "what the model heard", rows[2].GetAgentMessage().GetText(), "Ultramarine")
	})
}

func TestApprovedPlanIsCarriedOutInAskMode(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Plan)
		s.Send(model.Step{Plan: "1. Touch a file."}, model.Step{Command: "touch planned"})
		expect.Equal(t, "plan", s.Answer(harness.Allow).GetPlan().GetText(), "1. Touch a file.\n")
		expect.Equal(t, "next request", s.Answer(harness.Allow).GetCommand().GetCommandLine(), "touch planned")
		s.AwaitSuccess()
		expect.Equal(t, "file", m.Exists("planned"), true)
		expect.Equal(t, "mode", s.Get().GetPermissionMode(), harness.Ask)
	})
}

func TestDeniedPlanStaysInPlanMode(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Plan)
		s.Send(model.Step{Plan: "1. Delete everything."})
		s.Answer(harness.Deny)
		s.AwaitSuccess()
		expect.Equal(t, "mode", s.Get().GetPermissionMode(), harness.Plan)

		s.Send(model.Step{Edit: &model.Edit{Path: m.Path("early"), New: "x"}})
		for len(s.AwaitRest().GetPendingRequests()) > 0 {
			s.Answer(harness.Deny)
		}
		expect.Equal(t, "edited in plan mode", m.Exists("early"), false)
	})
}

func TestAcceptEditsStopsAtTheWorktree(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, outside := m.NewSession(agent, harness.AcceptEdits), filepath.Join(m.Home, "outside")
		s.Play(model.Step{Edit: &model.Edit{Path: m.Path("inside"), New: "x"}})
		expect.Equal(t, "inside", m.Read("inside"), "x\n")

		s.Send(model.Step{Edit: &model.Edit{Path: outside, New: "x"}})
		s.Answer(harness.Deny)
		s.AwaitSuccess()
		expect.Equal(t, "outside", m.Exists(outside), false)
	})
}

func TestStoredModeAppliesOnEveryResume(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, outside := m.NewSession(agent, harness.Full), filepath.Join(m.Home, "outside")
		touch := model.Step{Command: "touch " + outside}
		s.Play(touch)
		m.Restart()
		// Background work keeps the agent alive, which is the harder case below.
		s.Play(touch, model.Step{Command: harness.Sleep, Background: true})
		expect.Equal(t, "full mode", m.Exists(outside), true)

		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum()})
		for _, restart := range []bool{false, true} {
			if restart {
				m.Restart()
			}
			s.Send(touch)
			s.Answer(harness.Deny)
			s.AwaitSuccess()
			sleeps := slices.Contains(s.Outline(), "command(BACKGROUND) "+harness.Sleep)
			expect.Eventually(t, "the timeline to agree with the processes", func() bool { return sleeps == (len(m.Find(harness.Sleep)) > 0) })
		}
	})
}

func TestAgentDefaultFollowsItsConfiguration(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.ConfigureCodex("approval_policy = 'never'\nsandbox_mode = 'workspace-write'")
		m.Write(filepath.Join(m.Home, ".claude", "settings.json"), `{"permissions": {"defaultMode": "acceptEdits"}}`)
		edit := model.Step{Edit: &model.Edit{Path: m.Path("file"), New: "x"}}

		s := m.NewSession(agent, harness.Ask)
		s.Send(edit)
		s.Answer(harness.Deny)
		s.AwaitSuccess()

		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.AgentDefault.Enum()})
		s.Play(edit)
		expect.Equal(t, "file", m.Read("file"), "x\n")
	})
}

func TestOneYesRunsACommandOnce(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, outside := m.NewSession(agent, harness.Ask), filepath.Join(m.Home, "outside")
		command := "echo ran >> log; touch " + outside
		s.Send(model.Step{Command: command})
		s.Answer(harness.Always)
		s.AwaitSuccess()
		expect.Equal(t, "log", m.Read("log"), "ran\n")
		if agent != pb.Agent_AGENT_CODEX {
			return
		}

		// Leaving the sandbox is another thing to allow.
		expect.Equal(t, "left the sandbox", m.Exists(outside), false)
		s.Send(model.Step{Command: command, Escalate: true})
		s.Answer(harness.Always)
		s.AwaitSuccess()
		expect.Equal(t, "left it when allowed", m.Exists(outside), true)

		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Plan.Enum()})
		s.Send(model.Step{Command: command, Escalate: true})
		s.Answer(harness.Deny)
	})
}

func TestHugeRequestBlocksNothing(t *testing.T) {
	m := harness.New(t)
	m.Write("huge.csv", harness.NumberedLines(35<<20))
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask)
	s.Send(
		model.Step{Edit: &model.Edit{Path: m.Path("huge.csv"), Delete: true}},
		model.Step{Edit: &model.Edit{Path: m.Path("unread"), New: harness.NumberedLines(5 << 20)}},
	)
	expect.Equal(t, "shown in part", s.Answer(harness.Deny).GetFileChange().GetFiles()[0].GetTruncated(), true)
	s.AwaitSuccess()
	s.AwaitRow("notice The agent asked for something too large to show, so it was denied.")
	expect.Equal(t, "files", []bool{m.Exists("huge.csv"), m.Exists("unread")}, []bool{true, false})
}
