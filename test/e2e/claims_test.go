package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/tap"
)

// killMesh leaves no process of Homebase time to clean up after another.
func killMesh(t *testing.T, m *harness.Mesh) {
	status := m.Status()
	pids := []int{int(status.GetPid())}
	for _, service := range status.GetServices() {
		pids = append(pids, int(service.GetPid()))
	}
	for _, pid := range pids {
		expect.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	}
	for _, pid := range slices.Backward(pids) {
		expect.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	expect.Eventually(t, "the mesh to be gone", func() bool {
		return !m.Running(m.Ctx) && !slices.ContainsFunc(m.Processes(), func(p rig.Process) bool { return slices.Contains(pids, p.PID) })
	})
}

func TestAQueueSurvivesAKillAndResends(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(codex, harness.Full)
	prompts := []string{s.Send(model.Step{Command: harness.Sleep})}
	s.AwaitRow("command(OPEN) " + harness.Sleep)

	resent := &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: m.Model.Script()}
	resend := func() {
		var sending sync.WaitGroup
		for range 10 {
			sending.Go(func() {
				if _, err := m.Submit(m.Ctx, resent); err != nil {
					t.Error(err)
				}
			})
		}
		sending.Wait()
	}
	resend()
	prompts = append(prompts, resent.GetText(), m.Model.Script(), m.Model.Script())
	m.MustCLI("send", s.ID, prompts[2])
	m.MustCLI("send", s.ID, prompts[3])

	killMesh(t, m)
	m.Up()
	resend()
	s.AwaitEnd()
	expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + prompts[1], "QUEUED " + prompts[2], "QUEUED " + prompts[3]})
	s.Resume()
	resend()
	s.AwaitSuccess()
	expect.Equal(t, "prompts", m.Model.Prompts(), prompts)
}

func TestAPhoneThatComesLateAnswersEverything(t *testing.T) {
	m := harness.Start(t)
	m.JoinNewRelay()
	var sessions []*harness.Session
	for _, step := range []model.Step{{Command: "touch a"}, {Command: "touch b"}, {Command: "touch c"}, {Plan: "Rest."}, {Question: "Which?", Choices: []string{"A", "B"}}} {
		mode := harness.Ask
		if step.Plan != "" {
			mode = harness.Plan
		}
		s := m.NewSession(codex, mode)
		s.Send(step)
		s.AwaitRequest()
		sessions = append(sessions, s)
	}

	computer, err := m.Pair(m.Invitation(), "Phone")
	expect.NoError(t, err)
	phone := api.NewClients(m.Dial(computer))
	listed, err := phone.ListSessions(m.Ctx, new(pb.ListSessionsRequest))
	expect.NoError(t, err)
	for _, session := range listed.GetSessions() {
		expect.Equal(t, "requests", len(session.GetPendingRequests()), 1)
		request, answers := session.GetPendingRequests()[0], map[string]string{}
		for _, question := range request.GetQuestionnaire().GetQuestions() {
			answers[question.GetId()] = "B"
		}
		_, err := phone.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: session.GetId(), RequestId: request.GetId(), Decision: harness.Allow, Answers: answers})
		expect.NoError(t, err)
	}
	for _, s := range sessions {
		s.AwaitRow("request")
		s.AwaitSuccess()
	}
	expect.Equal(t, "the commands ran", m.Exists("a") && m.Exists("b") && m.Exists("c"), true)
}

func TestASendEndsVisiblyWhateverTheRelayDoes(t *testing.T) {
	m := harness.Start(t)
	relay := m.JoinNewRelay("--heartbeat=1s")
	network := tap.Start(relay.URL)
	defer network.Close()
	invitation := m.Invitation()
	invitation.Relay = network.URL
	computer, err := m.Pair(invitation, "Phone")
	expect.NoError(t, err)
	phone, s := api.NewClients(m.Dial(computer)), m.NewSession(codex, harness.Full)

	var prompts []string
	for _, toRelay := range []bool{false, true} {
		t.Log("From the first frame that goes one way, that link carries nothing that way.")
		expect.Equal(t, "connecting", expect.Reason(phone.ListSessions(m.Ctx, new(pb.ListSessionsRequest))), "")
		var once sync.Once
		network.Filter(func(ctx context.Context, message tap.Message) []tap.Message {
			stalls := false
			if message.Frame && message.ToRelay == toRelay {
				once.Do(func() { stalls = true })
			}
			if stalls {
				<-ctx.Done()
				return nil
			}
			return []tap.Message{message}
		})
		prompts = append(prompts, m.Model.Script())
		_, err := phone.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: prompts[len(prompts)-1]})
		expect.NoError(t, err)
	}
	s.AwaitSuccess()

	t.Log("With the relay down from the start, local work goes on, also while agentbridge is not ready.")
	relay.Kill()
	m.Restart()
	m.AwaitLink(pb.LinkState_LINK_STATE_DOWN)
	expect.Contains(t, "status", m.MustCLI("status"), "Remote access is down")
	g := m.Gateway()
	status, _ := g.Request("GET", "/", "")
	expect.Equal(t, "the page", status, http.StatusOK)
	m.Signal("agentbridge", syscall.SIGSTOP)
	prompts = append(prompts, m.Model.Script(), m.Model.Script(model.Step{Text: "Here."}))
	g.Call("outbox.submit", fmt.Sprintf(`{"appSessionId": %q, "operationId": %q, "text": %q}`, s.ID, uuid.NewString(), prompts[2]))
	m.Signal("agentbridge", syscall.SIGCONT)
	expect.Equal(t, "an answer", strings.TrimSpace(m.MustCLI("run", "--session", s.ID, prompts[3])), "Here.")
	expect.Equal(t, "prompts", m.Model.Prompts(), prompts)
}

func TestAHistoryFromANewerAgentOpensAndContinues(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		first := m.PlayInTerminal(agent, "", model.Step{Text: "Before."})
		m.Up()
		threadID := m.Importable()[0].GetThreadId()
		transcript := m.Transcript(agent, threadID)
		saved := m.Read(transcript)
		next := strings.Count(saved, "\n")
		newer := fmt.Sprintf(`{"timestamp":"2030-01-01T00:00:00Z","ordinal":%d,"type":"response_item","payload":{"type":"hologram"}}
{"timestamp":"2030-01-01T00:00:00Z","ordinal":%d,"type":"event_msg","payload":{"type":"turn_aborted","reason":"ascended"}}
{"timestamp":"2030-01-01T00:00:00Z","ordinal":%d,"type":"event_msg","payload":{"type":"error","message":"No.","codex_error_info":"cosmicRay"}}
`, next, next+1, next+2)
		if agent == claude {
			_, last, _ := strings.Cut(saved[strings.LastIndex(saved, `"uuid":"`):], `:"`)
			newer = fmt.Sprintf(`{"type":"hologram"}
{"type":"assistant","uuid":%q,"parentUuid":%q,"sessionId":%q,"timestamp":"2030-01-01T00:00:00Z","error":"cosmic_ray","message":{"id":"new","role":"assistant","stop_reason":"ascended","content":[{"type":"hologram"}]}}
`, uuid.NewString(), last[:36], threadID)
		}
		m.Write(transcript, saved+newer)

		s := m.Import(agent, threadID)
		expect.Equal(t, "timeline", s.Outline()[:2], []string{"user " + first, "agent Before."})
		second := s.Play()
		requests := m.Model.Requests()
		expect.Contains(t, "what the model was told", requests[len(requests)-1].Body, first, "Before.", second)
	})
}
