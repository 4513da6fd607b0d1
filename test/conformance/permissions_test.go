package conformance_test

import (
	"path/filepath"
	"slices"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	. "github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestApprovedAndDeniedCommands(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED)
		prompt := s.Send(model.Step{Command: "touch 'a b'"}, model.Step{Command: "touch denied"}, model.Step{Command: "touch c; exit 7"})

		Equal(t, "state", s.AwaitRest().GetState(), pb.SessionState_SESSION_STATE_WAITING)
		Equal(t, "ran before approval", m.Exists("a b"), false)
		first := s.Answer(Allow)
		Equal(t, "asked", first.GetCommand().GetCommandLine(), "touch 'a b'")

		// A late answer to the first must not touch the second.
		second := s.AwaitRequest()
		Equal(t, "late answer", Reason(m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: first.GetId(), Decision: Always})), "")
		Equal(t, "still waiting", s.Answer(Deny), second)
		s.Answer(Allow)
		s.AwaitSuccess()

		Equal(t, "timeline", s.Outline(), []string{
			"user " + prompt,
			"command touch 'a b' → 0", "request",
			"command(DENIED) touch denied", "request(DENIED)",
			"command(FAILED) touch c; exit 7 → 7", "request",
			"agent Done.", "end",
		})
		Equal(t, "files", []bool{m.Exists("a b"), m.Exists("denied")}, []bool{true, false})
		Equal(t, "rules", len(s.Get().GetAllowedRules()), 0)
	})
}

func TestAlwaysLastsForTheSession(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		m.Write("build", "#!/bin/sh\necho built >> log\n")
		s, build := m.NewSession(agent, Ask), model.Step{Command: "./build"}
		s.Send(build, build)
		rules := s.Answer(Always).GetAlwaysRules()
		s.AwaitSuccess()
		Equal(t, "saved rules", s.Get().GetAllowedRules(), rules)

		m.Restart()
		s.Play(build)
		Equal(t, "log", m.Read("log"), "built\nbuilt\nbuilt\n")
		Equal(t, "wrote settings into the project", m.Exists(".claude"), false)

		s.Send(model.Step{Command: "touch other"})
		s.Answer(Deny)
		other := m.NewSession(agent, Ask)
		other.Send(build)
		other.AwaitRequest()
	})
}

func TestAsksQuestions(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Full)
		s.Send(model.Step{Question: "Which colour?", Choices: []string{"Red", "Blue"}}, model.Step{Text: "{result}"})
		request := s.AwaitRequest()
		question := request.GetQuestionnaire().GetQuestions()[0]
		Equal(t, "question", []string{question.GetText(), question.GetChoices()[1].GetLabel()}, []string{"Which colour?", "Blue"})

		response := &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: Allow}
		Equal(t, "without an answer", Reason(m.Respond(m.Ctx, response)), "INVALID_ANSWERS")
		response.Answers = map[string]string{question.GetId(): "Ultramarine"}
		Equal(t, "with one", Reason(m.Respond(m.Ctx, response)), "")
		s.AwaitSuccess()

		rows := s.Rows()
		Equal(t, "stored answers", rows[1].GetRequest().GetAnswers(), response.GetAnswers())
		Contains(t, "what the model heard", rows[2].GetAgentMessage().GetText(), "Ultramarine")
	})
}

func TestApprovedPlanIsCarriedOutInAskMode(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Plan)
		s.Send(model.Step{Plan: "1. Touch a file."}, model.Step{Command: "touch planned"})
		Equal(t, "plan", s.Answer(Allow).GetPlan().GetText(), "1. Touch a file.\n")
		Equal(t, "next request", s.Answer(Allow).GetCommand().GetCommandLine(), "touch planned")
		s.AwaitSuccess()
		Equal(t, "file", m.Exists("planned"), true)
		Equal(t, "mode", s.Get().GetPermissionMode(), Ask)
	})
}

func TestDeniedPlanStaysInPlanMode(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Plan)
		s.Send(model.Step{Plan: "1. Delete everything."})
		s.Answer(Deny)
		s.AwaitSuccess()
		Equal(t, "mode", s.Get().GetPermissionMode(), Plan)

		s.Send(model.Step{Edit: &model.Edit{Path: m.Path("early"), New: "x"}})
		for len(s.AwaitRest().GetPendingRequests()) > 0 {
			s.Answer(Deny)
		}
		Equal(t, "edited in plan mode", m.Exists("early"), false)
	})
}

func TestAcceptEditsStopsAtTheWorktree(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s, outside := m.NewSession(agent, AcceptEdits), filepath.Join(m.Home, "outside")
		s.Play(model.Step{Edit: &model.Edit{Path: m.Path("inside"), New: "x"}})
		Equal(t, "inside", m.Read("inside"), "x\n")

		s.Send(model.Step{Edit: &model.Edit{Path: outside, New: "x"}})
		s.Answer(Deny)
		s.AwaitSuccess()
		Equal(t, "outside", m.Exists(outside), false)
	})
}

func TestStoredModeAppliesOnEveryResume(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s, outside := m.NewSession(agent, Full), filepath.Join(m.Home, "outside")
		touch := model.Step{Command: "touch " + outside}
		s.Play(touch)
		m.Restart()
		// Background work keeps the agent alive, which is the harder case below.
		s.Play(touch, model.Step{Command: Sleep, Background: true})
		Equal(t, "full mode", m.Exists(outside), true)

		s.Update(&pb.UpdateSessionRequest{PermissionMode: Ask.Enum()})
		for _, restart := range []bool{false, true} {
			if restart {
				m.Restart()
			}
			s.Send(touch)
			s.Answer(Deny)
			s.AwaitSuccess()
			sleeps := slices.Contains(s.Outline(), "command(BACKGROUND) "+Sleep)
			Await(t, "the timeline to agree with the processes", func() bool { return sleeps == (len(m.Find(Sleep)) > 0) })
		}
	})
}

func TestAgentDefaultFollowsItsConfiguration(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		m.ConfigureCodex("approval_policy = 'never'\nsandbox_mode = 'workspace-write'")
		m.Write(filepath.Join(m.Home, ".claude", "settings.json"), `{"permissions": {"defaultMode": "acceptEdits"}}`)
		edit := model.Step{Edit: &model.Edit{Path: m.Path("file"), New: "x"}}

		s := m.NewSession(agent, Ask)
		s.Send(edit)
		s.Answer(Deny)
		s.AwaitSuccess()

		s.Update(&pb.UpdateSessionRequest{PermissionMode: AgentDefault.Enum()})
		s.Play(edit)
		Equal(t, "file", m.Read("file"), "x\n")
	})
}

func TestSubagentsRequestReachesTheUser(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s, release := m.NewSession(agent, Ask), make(chan struct{})
		if agent == pb.Agent_AGENT_CODEX {
			s.Update(&pb.UpdateSessionRequest{Model: new("scripted")}) // It has subagents as a plain tool.
		}
		s.Play(model.Step{Delegate: m.Model.Script(model.Step{Command: "touch delegated", Hold: release})})

		close(release)
		s.AwaitRow("request(OPEN)")
		Equal(t, "asked", s.Answer(Allow).GetCommand().GetCommandLine(), "touch delegated")
		Await(t, "the subagent's command", func() bool { return m.Exists("delegated") })
	})
}
