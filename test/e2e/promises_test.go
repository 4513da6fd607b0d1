package e2e_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/homebase/homebase/internal/fault"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	codex  = pb.Agent_AGENT_CODEX
	claude = pb.Agent_AGENT_CLAUDE
)

func TestAReceiptMeansStored(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		request := &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: m.Model.Script(model.Step{Command: "echo ran >> log"})}
		receipts := make([]string, 20)
		var submitting sync.WaitGroup
		for i := range receipts {
			submitting.Go(func() {
				submitted, err := m.Submit(m.Ctx, request)
				if err != nil {
					t.Error(err)
				}
				receipts[i] = submitted.GetReceipt().GetMessageId()
			})
		}
		submitting.Wait()
		m.Crash("outbox")
		s.AwaitSuccess()

		m.Restart()
		again, err := m.Submit(m.Ctx, request)
		expect.NoError(t, err)
		expect.Equal(t, "receipts", slices.Compact(receipts), []string{again.GetReceipt().GetMessageId()})
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{request.GetText()})
		expect.Equal(t, "log", m.Read("log"), "ran\n")

		request.Text = "Something else."
		expect.Equal(t, "other content", expect.Reason(m.Submit(m.Ctx, request)), "OPERATION_ID_REUSED")
	})
}

func TestARunningTurnSurvives(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		var words []string
		for i := range 400 {
			words = append(words, fmt.Sprint("word", i))
		}
		reply, release := strings.Join(words, " "), make(chan struct{})
		s := m.NewSession(agent, harness.Ask)
		first := s.Send(model.Step{Command: "touch file"}, model.Step{Text: reply, Hold: release, Pace: 5 * time.Millisecond})
		second := s.Send()

		s.AwaitRequest()
		for _, service := range []string{"outbox", "files", "gateway"} {
			m.Crash(service)
		}
		s.Answer(harness.Allow)
		s.AwaitRow("agent(OPEN) word0")
		close(release)
		for range 3 {
			m.Crash("outbox")
			// A finished message is stored whole, so a lost delta shows only now.
			if so := s.Rows()[3].GetAgentMessage().GetText(); !strings.HasPrefix(reply, so) {
				t.Fatalf("streamed so far: %q", so)
			}
		}
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline(), []string{
			"user " + first, "command touch file → 0", "request", "agent " + reply, "end", "user " + second, "agent Done.", "end",
		})
	})
}

func TestNothingStaysWorking(t *testing.T) {
	t.Parallel()
	crashes := map[string]func(*testing.T, *harness.Mesh){
		"agentbridge": func(_ *testing.T, m *harness.Mesh) { m.Crash("agentbridge") },
		"agentbridge and agent": func(t *testing.T, m *harness.Mesh) {
			// Frozen first, so that neither can clean up after the other.
			m.Signal("agentbridge", syscall.SIGSTOP)
			for _, pid := range slices.Concat(m.AgentPIDs(codex), m.AgentPIDs(claude)) {
				expect.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
			}
			m.Crash("agentbridge")
		},
		"supervisor": func(t *testing.T, m *harness.Mesh) {
			expect.NoError(t, syscall.Kill(int(m.Status().GetPid()), syscall.SIGKILL))
			m.AwaitNoProcesses()
			m.Up()
		},
		"down": func(_ *testing.T, m *harness.Mesh) { m.Restart() },
	}
	for name, crash := range crashes {
		t.Run(name, func(t *testing.T) {
			harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
				working, asking := m.NewSession(agent, harness.Full), m.NewSession(agent, harness.Ask)
				first := working.Send(model.Step{Command: harness.Sleep + " | " + harness.Sleep})
				working.AwaitRow("command(OPEN) " + harness.Sleep + " | " + harness.Sleep)
				m.AwaitSleeping(2)
				second := working.Send()
				asking.Send(model.Step{Command: "touch file"})
				asking.AwaitRequest()
				agents := m.AgentPIDs(agent)

				crash(t, m)
				end := working.AwaitEnd()
				if !slices.Contains([]string{"AGENT_LOST", "MESH_STOPPED"}, end.GetReason()) || end.GetMessage() == "" {
					t.Errorf("the run ended with %v", end)
				}
				expect.Equal(t, "commands left", len(m.Find(harness.Sleep)), 0)
				if slices.ContainsFunc(m.AgentPIDs(agent), func(pid int) bool { return slices.Contains(agents, pid) }) {
					t.Error("an agent was left behind")
				}
				expect.Equal(t, "held", working.Get().GetQueueHeld(), true)
				expect.Equal(t, "queue", working.Queue(), []string{"QUEUED " + second})
				asking.AwaitRow("request(INTERRUPTED)")
				asking.AwaitEnd()
				expect.Lacks(t, "timelines", fmt.Sprint(working.Outline(), asking.Outline()), "(OPEN)", "(BACKGROUND)")

				working.Resume()
				working.AwaitSuccess()
				requests := m.Model.Requests()
				expect.Contains(t, "history", requests[len(requests)-1].Body, first, second)
				asking.Play()
			})
		})
	}
}

// A device keeps a timeline from what timeline.watch sends.
type device struct {
	seq  int64
	rows map[string]*pb.Row
}

// watch takes so many changes, and then loses its connection.
func (d *device) watch(m *harness.Mesh, sessionID string, count int) error {
	ctx, cancel := context.WithCancel(m.Ctx)
	defer cancel()
	stream, err := m.WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID, AfterSeq: d.seq})
	for ; err == nil && count > 0 && !d.done(); count-- {
		var change *pb.WatchRowsResponse
		if change, err = stream.Recv(); err != nil {
			break
		}
		d.apply(change)
	}
	return err
}

func (d *device) apply(change *pb.WatchRowsResponse) {
	d.seq = change.GetSeq()
	if row := change.GetUpsert(); row != nil {
		d.rows[row.GetId()] = row
	} else if more := change.GetAppend(); more != nil {
		d.rows[more.GetRowId()].GetAgentMessage().Text += more.GetText()
	}
	delete(d.rows, change.GetRemove().GetRowId())
}

func (d *device) timeline() []*pb.Row {
	return slices.SortedFunc(maps.Values(d.rows), func(a, b *pb.Row) int { return int(a.GetPosition() - b.GetPosition()) })
}

func (d *device) done() bool {
	return slices.ContainsFunc(d.timeline(), func(row *pb.Row) bool { return row.GetRunEnd() != nil })
}

func TestEveryDeviceSeesTheSameTimeline(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, long := m.NewSession(agent, harness.Full), strings.Repeat("on and ", 50)
		var devices []*device
		var watching sync.WaitGroup
		for _, changesPerConnection := range []int{1, 7, 1 << 30} {
			d := &device{rows: map[string]*pb.Row{}}
			devices = append(devices, d)
			watching.Go(func() {
				for !d.done() {
					if err := d.watch(m, s.ID, changesPerConnection); err != nil && !fault.Is(err, fault.Unavailable) {
						t.Error(err)
						return
					}
				}
			})
		}
		s.Send(
			model.Step{Preface: long, Command: "echo hi", Pace: time.Millisecond},
			model.Step{Text: long + "on.", Pace: time.Millisecond, BreakOnce: true},
		)
		s.AwaitRow("command echo hi → 0")
		m.Crash("outbox")
		watching.Wait()
		for _, d := range devices {
			expect.Equal(t, "timeline", d.timeline(), s.Rows())
		}
	})
}

// dispatchUnheard brings a message to "dispatching" while agentbridge is frozen.
func dispatchUnheard(t *testing.T, m *harness.Mesh, s *harness.Session, steps ...model.Step) (prompt string) {
	m.Signal("agentbridge", syscall.SIGSTOP)
	prompt = s.Send(steps...)
	expect.Eventually(t, "the dispatch", func() bool { return slices.Equal(s.Queue(), []string{"DISPATCHING " + prompt}) })
	return prompt
}

func TestMessageThatNeverArrivedIsSentAgain(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		first := s.Play()
		second := dispatchUnheard(t, m, s)
		third := s.Send()
		m.Crash("agentbridge")
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, second, third})
	})
}

func TestMessageThatArrivedUnconfirmedIsNotSentAgain(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		first := s.Play()
		second := dispatchUnheard(t, m, s, model.Step{Command: harness.Sleep})
		free := m.FillDisk("outbox")
		m.Signal("agentbridge", syscall.SIGCONT)
		m.AwaitSleeping(1)
		m.Crash("agentbridge")
		free()

		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "AGENT_LOST")
		expect.Equal(t, "timeline", s.Outline()[3:], []string{"user " + second, "end AGENT_LOST"})
		expect.Equal(t, "queue", len(s.Queue()), 0)
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, second})
	})
}

func TestMessageCaughtByAShutdownIsSettledAfterIt(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(codex, harness.Full)
	first := s.Send(model.Step{Command: harness.Sleep})
	m.AwaitSleeping(1)
	steer := s.Steer()
	expect.Eventually(t, "the steer to be handed over", func() bool { return m.Calls("SteerRun") > 0 })
	m.Restart()
	expect.Eventually(t, "the steer to be queued", func() bool { return slices.Equal(s.Queue(), []string{"QUEUED " + steer}) })
	s.Resume()
	s.AwaitSuccess()
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, steer})
}

func TestUnreadableHistoryLeavesItToTheUser(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(claude, harness.Ask)
	first := s.Play()
	expect.Eventually(t, "Claude to exit", func() bool { return len(m.AgentPIDs(claude)) == 0 })
	transcripts, err := filepath.Glob(filepath.Join(m.Home, ".claude", "projects", "*", "*.jsonl"))
	expect.NoError(t, err)
	transcript, aside := transcripts[0], filepath.Join(m.Root, "aside")
	expect.NoError(t, os.Rename(transcript, aside))
	expect.NoError(t, os.Mkdir(transcript, 0o700))

	second := dispatchUnheard(t, m, s)
	m.Crash("agentbridge")
	s.AwaitEnd()
	expect.Equal(t, "queue", s.Queue(), []string{"UNCERTAIN " + second})
	expect.Contains(t, "plain resume", m.CLI("queue", "resume", s.ID).Stderr, "may already have reached", "--resend-uncertain")

	expect.NoError(t, os.Remove(transcript))
	expect.NoError(t, os.Rename(aside, transcript))
	m.MustCLI("queue", "resume", s.ID, "--resend-uncertain")
	s.AwaitSuccess()
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, second})
}

func TestStopWorksOnAFullDisk(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		prompt := s.Send(model.Step{Command: harness.Sleep})
		s.AwaitRow("command(OPEN) " + harness.Sleep)
		m.AwaitSleeping(1)

		free := m.FillDisk("outbox")
		m.FillDisk("agentbridge")
		expect.Equal(t, "submit", expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: "x"})), "DISK_FULL")
		m.MustCLI("stop", s.ID)
		m.AwaitSleeping(0)

		free()
		s.AwaitEnd()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "command(INTERRUPTED) " + harness.Sleep, "end STOPPED"})
	})
}

func TestStopWorksWhileEventsAreBackedUp(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		// Together the floods are more than agentbridge buffers, so it stops reading.
		flood, release := "Here: "+strings.Repeat(strings.Repeat("x", 256<<10)+" ", 36), make(chan struct{})
		flooding := []*harness.Session{m.NewSession(agent, harness.Full), m.NewSession(agent, harness.Full)}
		for _, s := range flooding {
			s.Send(model.Step{Text: flood, Hold: release})
			s.AwaitRow("agent(OPEN) Here:")
		}
		sleeping := m.NewSession(agent, harness.Full)
		sleeping.Send(model.Step{Command: harness.Sleep})
		sleeping.AwaitRow("command(OPEN) " + harness.Sleep)

		free := m.FillDisk("outbox")
		close(release)
		expect.Eventually(t, "the buffer to fill", func() bool { return strings.Contains(m.Read(m.Dir().Log()), "stopped reading") })
		sleeping.Stop()
		m.AwaitSleeping(0)

		free()
		expect.Equal(t, "reason", sleeping.AwaitEnd().GetReason(), "STOPPED")
		for _, s := range flooding {
			s.AwaitSuccess()
		}
	})
}
