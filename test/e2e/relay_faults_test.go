package e2e_test

import (
	"bufio"
	"context"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/tap"
)

func TestRemoteWorkSurvivesItsLink(t *testing.T) {
	m := harness.Start(t)
	relay := m.JoinNewRelay("--heartbeat=1s")
	// The laptop's own network, which can fail while the desktop's holds.
	network := tap.Start(relay.URL)
	defer network.Close()
	invitation := m.Invitation()
	invitation.Relay = network.URL
	laptop := m.NewLaptop()
	computer := laptop.Pair(invitation.Link())

	cutsRepeatNothing(t, m, relay, network, laptop)
	aRunRidesOutAnOutage(t, m, relay, laptop)
	aDeadChannelIsNoticed(t, m, network, computer)
}

func aRunRidesOutAnOutage(t *testing.T, m *harness.Mesh, relay *rig.Relay, laptop *harness.Laptop) {
	s, release := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full), make(chan struct{})
	run := openTerminal(t, laptop.Homebase("--remote=home", "run", "--session", s.ID, m.Model.Script(model.Step{Text: "Before and after.", Hold: release})))
	run.expect("Before", "")
	m.Crash("gateway")
	m.AwaitLink(pb.LinkState_LINK_STATE_UP)

	relay.Filter(func(ctx context.Context, _ tap.Message) []tap.Message {
		<-ctx.Done()
		return nil
	})
	m.AwaitLink(pb.LinkState_LINK_STATE_DOWN)
	relay.Kill()
	relay.Filter(nil)
	run.expect("Still trying to reach home", "")
	expect.Contains(t, "status", m.MustCLI("status"), "Remote access is down", "relay")
	close(release)
	s.AwaitSuccess()

	expect.NoError(t, relay.Start(m.Ctx))
	run.expect("and after.", "")
	expect.Equal(t, "exit status", run.exitStatus(), 0)
	expect.Equal(t, "times that it was printed", strings.Count(run.text(), "Before"), 1)
}

// cutAtRandom loses a frame and every link, so many times, a few frames apart.
func cutAtRandom(link *tap.Tap, seed uint64, cuts, apart int) (left func() int) {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	link.Filter(func(_ context.Context, message tap.Message) []tap.Message {
		mu.Lock()
		defer mu.Unlock()
		if !message.Frame || cuts == 0 || random.IntN(apart) > 0 {
			return []tap.Message{message}
		}
		cuts--
		link.Cut()
		return nil
	})
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return cuts
	}
}

func cutsRepeatNothing(t *testing.T, m *harness.Mesh, relay *rig.Relay, network *tap.Tap, laptop *harness.Laptop) {
	phone := api.NewClients(m.Dial(laptop.Computer()))
	before, made := sessionCount(t, m), 0
	var s *harness.Session
	for left := cutAtRandom(network, 1, 6, 4); left() > 0; made++ {
		created, err := phone.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: pb.Agent_AGENT_CODEX})
		expect.NoError(t, err)
		s = m.Session(created.GetSession().GetId())
	}
	expect.Equal(t, "sessions", sessionCount(t, m), before+made)

	watchers := []func() []*pb.Row{
		watchAsJSON(t, m.Homebase(m.Ctx, "watch", s.ID, "--json")), watchAsJSON(t, laptop.Homebase("--remote=home", "watch", s.ID, "--json")),
	}
	earlier := len(m.Model.Prompts())
	var prompts []string
	for here, there := cutAtRandom(network, 2, 8, 4), cutAtRandom(relay.Tap, 3, 2, 12); here()+there() > 0 || len(prompts) < 3; {
		prompt := m.Model.Script(model.Step{Text: strings.Repeat("on and ", 10), Pace: 10 * time.Millisecond})
		_, err := phone.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: prompt})
		expect.NoError(t, err)
		s.AwaitSuccess()
		prompts = append(prompts, prompt)
	}
	expect.Equal(t, "prompts", m.Model.Prompts()[earlier:], prompts)
	want := s.Rows()
	for _, timeline := range watchers {
		expect.Eventually(t, "a watcher to catch up", func() bool {
			rows := timeline()
			return len(rows) > 0 && rows[len(rows)-1].GetId() == want[len(want)-1].GetId()
		})
		expect.Equal(t, "its timeline", timeline(), want)
	}
	cutsLeaveOneQueue(t, m, s, network, laptop)
}

func cutsLeaveOneQueue(t *testing.T, m *harness.Mesh, s *harness.Session, network *tap.Tap, laptop *harness.Laptop) {
	phone := api.NewClients(m.Dial(laptop.Computer()))
	here := func(args ...string) *exec.Cmd { return m.Homebase(m.Ctx, args...) }
	there := func(args ...string) *exec.Cmd { return laptop.Homebase(append(args, "--remote=home")...) }
	var seen [2]atomic.Pointer[pb.Session]
	for i, homebase := range []func(...string) *exec.Cmd{here, there} {
		followJSON(t, homebase("sessions", "--watch", "--json"), func(change *pb.WatchSessionsResponse) {
			if change.GetUpsert().GetId() == s.ID {
				seen[i].Store(change.GetUpsert())
			}
		})
		expect.Eventually(t, "a watcher to begin", func() bool { return seen[i].Load() != nil })
	}

	s.Send(model.Step{Text: "Unfinished.", Hold: make(chan struct{})})
	s.AwaitRow("agent(OPEN) Unfinished.")
	var queue []string
	for left := cutAtRandom(network, 4, 2, 4); left() > 0 || len(queue) < 2; {
		prompt := m.Model.Script()
		_, err := phone.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: prompt})
		expect.NoError(t, err)
		queue = append(queue, "QUEUED "+prompt)
	}
	s.Stop()
	s.AwaitEnd()
	expect.Equal(t, "queue", s.Queue(), queue)
	for i := range seen {
		expect.Eventually(t, "a watcher to see the held queue", func() bool {
			session := seen[i].Load()
			return session.GetQueueHeld() && int(session.GetQueuedCount()) == len(queue)
		})
	}
	listed := m.Run(here("queue", s.ID, "--json")).Stdout
	expect.Equal(t, "messages listed", strings.Count(listed, "MESSAGE_STATE_QUEUED"), len(queue))
	expect.Equal(t, "the laptop's list", m.Run(there("queue", s.ID, "--json")).Stdout, listed)
}

// watchAsJSON keeps a timeline from what `watch --json` prints.
func watchAsJSON(t *testing.T, watch *exec.Cmd) (timeline func() []*pb.Row) {
	var mu sync.Mutex
	d := &device{rows: map[string]*pb.Row{}}
	followJSON(t, watch, func(change *pb.WatchRowsResponse) {
		mu.Lock()
		defer mu.Unlock()
		d.apply(change)
	})
	return func() []*pb.Row {
		mu.Lock()
		defer mu.Unlock()
		return d.timeline()
	}
}

// followJSON hands over each line that a command prints, until the test ends.
func followJSON[M proto.Message](t *testing.T, command *exec.Cmd, take func(M)) {
	output, err := command.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, command.Start())
	var reading sync.WaitGroup
	reading.Go(func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			change := (*new(M)).ProtoReflect().New().Interface().(M)
			if err := jsoncodec.Unmarshal(lines.Bytes(), change); err != nil {
				t.Error(err)
			}
			take(change)
		}
	})
	t.Cleanup(func() {
		_ = command.Process.Kill()
		reading.Wait()
		_ = command.Wait()
	})
}

// aDeadChannelIsNoticed loses every frame, while the relay's heartbeats go on.
func aDeadChannelIsNoticed(t *testing.T, m *harness.Mesh, network *tap.Tap, computer remote.Computer) {
	network.Filter(func(_ context.Context, message tap.Message) []tap.Message {
		if message.Frame {
			return nil
		}
		return []tap.Message{message}
	})
	defer network.Filter(nil)
	expect.Eventually(t, "the silence to be noticed", func() bool { return answer(m, computer, devicelink.MethodPing, "", "{}") == "DESKTOP_SILENT" })
}
