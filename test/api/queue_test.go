package api_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/fake"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

// occupy starts a run that goes on to these steps once release is called.
func occupy(s *harness.Session, steps ...model.Step) (prompt string, release func()) {
	released := make(chan struct{})
	prompt = s.Send(append([]model.Step{{Hold: released}}, steps...)...)
	s.AwaitRow("user " + prompt)
	return prompt, func() { close(released) }
}

// submit returns the reason why a message is refused, if it is.
func submit(m *inprocess.Mesh, s *harness.Session, request *pb.SubmitRequest) string {
	request.AppSessionId, request.OperationId = s.ID, uuid.NewString()
	return expect.Reason(m.Submit(m.Ctx, request))
}

func edit(m *inprocess.Mesh, s *harness.Session, messageID, text string) string {
	return expect.Reason(m.EditMessage(m.Ctx, &pb.EditMessageRequest{AppSessionId: s.ID, MessageId: messageID, Text: text}))
}

func cancel(m *inprocess.Mesh, s *harness.Session, messageID string) string {
	return expect.Reason(m.CancelMessage(m.Ctx, &pb.CancelMessageRequest{AppSessionId: s.ID, MessageId: messageID}))
}

// received returns the text of each message that has reached the agent.
func received(m *inprocess.Mesh) (texts []string) {
	for _, spec := range m.Agent.Received() {
		texts = append(texts, spec.GetText())
	}
	return texts
}

func TestMessagesLeaveInOrderAndSessionsDoNotWaitForEachOther(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	first, release := occupy(s)
	for _, text := range []string{"a", "b", "c"} {
		s.Submit(text)
	}
	elsewhere := m.NewSession(codex, harness.Ask).Play()
	m.Restart("outbox")
	expect.Equal(t, "queue", s.Queue(), []string{"QUEUED a", "QUEUED b", "QUEUED c"})
	expect.Equal(t, "its count", s.Get().GetQueuedCount(), 3)

	release()
	s.AwaitSuccess()
	expect.Equal(t, "received", received(m), []string{first, elsewhere, "a", "b", "c"})
	expect.Equal(t, "the last one's conversation", m.Agent.Received()[4].GetAgentThreadId(), s.Get().GetAgentThreadId())
}

func TestOnlyAWaitingMessageCanBeEditedOrCancelled(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	first, release := occupy(s)
	sent := s.Rows()[0].GetUserMessage().GetMessageId()
	a, b := s.Submit("a"), s.Submit("b")
	s.Submit("c")

	expect.Equal(t, "editing", edit(m, s, a, "edited"), "")
	expect.Equal(t, "emptying", edit(m, s, a, " \n"), "EMPTY_MESSAGE")
	expect.Equal(t, "cancelling", cancel(m, s, b), "")
	expect.Equal(t, "cancelling again", cancel(m, s, b), "")
	expect.Equal(t, "editing a cancelled one", edit(m, s, b, "x"), "MESSAGE_NOT_WAITING")
	expect.Equal(t, "editing a sent one", edit(m, s, sent, "x"), "MESSAGE_NOT_WAITING")
	expect.Equal(t, "cancelling a sent one", cancel(m, s, sent), "MESSAGE_NOT_WAITING")
	expect.Equal(t, "editing through another session", edit(m, other, a, "x"), "MESSAGE_NOT_FOUND")
	expect.Equal(t, "cancelling through another session", cancel(m, other, a), "MESSAGE_NOT_FOUND")

	release()
	s.AwaitSuccess()
	expect.Equal(t, "received", received(m), []string{first, "edited", "c"})
}

func TestTrackingEndsWithTheMessage(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	_, release := occupy(s)
	for want, end := range map[pb.MessageState]func(id string){
		pb.MessageState_MESSAGE_STATE_CANCELLED: func(id string) { cancel(m, s, id) },
		pb.MessageState_MESSAGE_STATE_DELIVERED: func(string) {
			release()
			s.AwaitSuccess()
			occupy(s)
		},
	} {
		id := s.Submit("tracked")
		stream, err := m.TrackMessage(m.Ctx, &pb.TrackMessageRequest{AppSessionId: s.ID, MessageId: id})
		expect.NoError(t, err)
		last, err := stream.Recv()
		expect.NoError(t, err)
		expect.Equal(t, "at first", last.GetMessage().GetState(), pb.MessageState_MESSAGE_STATE_QUEUED)
		end(id)
		for {
			item, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				break
			}
			expect.NoError(t, err)
			last = item
		}
		expect.Equal(t, "at last", last.GetMessage().GetState(), want)
	}
}

func TestAnOperationIDNamesOneMessageForEver(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	request := &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: "once"}
	first, err := m.Submit(m.Ctx, request)
	expect.NoError(t, err)
	s.AwaitSuccess()
	m.Restart("outbox")

	request.OperationId, request.SendMode = strings.ToUpper(request.GetOperationId()), pb.SendMode_SEND_MODE_QUEUE
	again, err := m.Submit(m.Ctx, request)
	expect.NoError(t, err)
	expect.Equal(t, "the receipt of another spelling", again, first)
	request.Text = "twice"
	expect.Equal(t, "another text", expect.Reason(m.Submit(m.Ctx, request)), "OPERATION_ID_REUSED")
	s.AwaitSuccess()
	expect.Equal(t, "received", received(m), []string{"once"})
}

func TestARefusedMessageIsNotQueued(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	for name, c := range map[string]struct {
		request *pb.SubmitRequest
		want    string
	}{
		"blank":                 {&pb.SubmitRequest{Text: " \t\n"}, "EMPTY_MESSAGE"},
		"past 1 MiB":            {&pb.SubmitRequest{Text: strings.Repeat("x", 1<<20+1)}, "INVALID_PARAMETERS"},
		"an unknown send mode":  {&pb.SubmitRequest{Text: "x", SendMode: 9}, "INVALID_SEND_MODE"},
		"a steer that replaces": {&pb.SubmitRequest{Text: "x", SendMode: pb.SendMode_SEND_MODE_STEER, ReplaceMessageId: "m"}, "INVALID_SEND_MODE"},
		"replacing nothing":     {&pb.SubmitRequest{Text: "x", ReplaceMessageId: "m"}, "MESSAGE_NOT_REPLACEABLE"},
		"an unknown attachment": {&pb.SubmitRequest{AttachmentIds: []string{uuid.NewString()}}, "ATTACHMENT_NOT_FOUND"},
		"one attachment twice":  {&pb.SubmitRequest{AttachmentIds: []string{"a", "a"}}, "INVALID_PARAMETERS"},
	} {
		expect.Equal(t, name, submit(m, s, c.request), c.want)
	}
	expect.Equal(t, "no operation id", expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, Text: "x"})), "INVALID_PARAMETERS")
	expect.Equal(t, "what is stored", []int{len(s.Queue()), len(s.Rows())}, []int{0, 0})
	expect.Equal(t, "exactly 1 MiB", submit(m, s, &pb.SubmitRequest{Text: strings.Repeat("x", 1<<20)}), "")
}

func TestAMessageThatDidNotArriveKeepsItsPlace(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	m.Agent.FailNextRun(agent.Refused("The agent", "not today."))
	a := s.Submit("a")
	expect.Equal(t, "continuable", s.AwaitEnd().GetContinuable(), false)
	s.Submit("b")
	expect.Equal(t, "queue", s.Queue(), []string{"FAILED a", "QUEUED b"})
	expect.Contains(t, "why it is held", s.Get().GetHoldReason(), "not today.")

	expect.Equal(t, "editing it", edit(m, s, a, "edited"), "")
	s.Resume()
	s.AwaitSuccess()
	expect.Equal(t, "received", received(m), []string{"edited", "b"})
}

func TestAnUncertainMessageIsResentOnlyOnRequest(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	m.Agent.FailNextRun(agent.Refused("The agent", "not today."))
	m.Agent.SetHistoryError(errors.New("unreadable"))
	s.Submit("a")
	s.AwaitEnd()
	expect.Equal(t, "queue", s.Queue(), []string{"UNCERTAIN a"})

	request := &pb.ResumeQueueRequest{AppSessionId: s.ID}
	expect.Equal(t, "resuming", expect.Reason(m.ResumeQueue(m.Ctx, request)), "DELIVERY_UNCERTAIN")
	request.ResendUncertain = true
	expect.Equal(t, "resending", expect.Reason(m.ResumeQueue(m.Ctx, request)), "")
	s.AwaitSuccess()
	expect.Equal(t, "received", received(m), []string{"a"})
}

func TestASteerJoinsTheRunAheadOfTheQueue(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	first, release := occupy(s)
	queued := s.Send()
	steer := s.Steer(model.Step{Text: "Steered."})
	s.AwaitRow("steer " + steer)
	release()
	s.AwaitSuccess()
	expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "steer " + steer, "agent Done.", "agent Steered.", "end", "user " + queued, "agent Done.", "end"})

	late := s.Steer()
	s.AwaitSuccess()
	expect.Equal(t, "with no run to join", s.Outline()[8], "user "+late)
}

func TestASteerThatIsNotTakenGetsARunOfItsOwn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steering fake.Steering
		text     string
		// mode and state are the steer's once the agent has had its chance.
		mode  pb.SendMode
		state pb.MessageState
	}{
		"dropped":         {fake.DropSteers, "turn left", pb.SendMode_SEND_MODE_QUEUE, pb.MessageState_MESSAGE_STATE_QUEUED},
		"never confirmed": {fake.IgnoreSteers, "turn left", pb.SendMode_SEND_MODE_STEER, pb.MessageState_MESSAGE_STATE_DISPATCHING},
		"a slash command": {fake.TakeSteers, "/review", pb.SendMode_SEND_MODE_QUEUE, pb.MessageState_MESSAGE_STATE_QUEUED},
	} {
		t.Run(name, func(t *testing.T) {
			m := inprocess.Start(t)
			m.Agent.SetSteering(c.steering)
			s := m.NewSession(codex, harness.Ask)
			first, release := occupy(s)
			expect.Equal(t, "steering", submit(m, s, &pb.SubmitRequest{Text: c.text, SendMode: pb.SendMode_SEND_MODE_STEER}), "")
			expect.Eventually(t, "the steer to be offered", func() bool {
				listed, err := m.ListMessages(m.Ctx, &pb.ListMessagesRequest{AppSessionId: s.ID})
				expect.NoError(t, err)
				steer := listed.GetMessages()[0]
				return steer.GetSendMode() == c.mode && steer.GetState() == c.state
			})
			release()
			s.AwaitSuccess()
			expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "agent Done.", "end", "user " + c.text, "agent Done.", "end"})
		})
	}
}

func TestReplacingAMessageRemovesAllThatFollowedIt(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Submit("kept")
	replaced := s.Submit("mistaken")
	s.Submit("later")
	s.AwaitSuccess()
	expect.Equal(t, "replacing", submit(m, s, &pb.SubmitRequest{Text: "right", ReplaceMessageId: replaced}), "")
	s.AwaitSuccess()
	outline := strings.Join(s.Outline(), "\n")
	expect.Contains(t, "timeline", outline, "user kept", "user right")
	expect.Lacks(t, "timeline", outline, "mistaken", "later")
	expect.Equal(t, "replacing it again", submit(m, s, &pb.SubmitRequest{Text: "x", ReplaceMessageId: replaced}), "MESSAGE_NOT_REPLACEABLE")
}
