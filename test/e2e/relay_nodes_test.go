package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/stores"
	"github.com/homebase/homebase/test/tap"
)

func TestKillingARelayNodeLosesAndRepeatsNothing(t *testing.T) {
	m := harness.New(t)
	postgres, redis := stores.Postgres(t), stores.Redis(t)
	m.Up()
	var nodes [2]*rig.Relay
	for i := range nodes {
		node, err := m.StartRelay(m.Ctx, "--postgres", postgres.URL, "--redis", redis.URL, "--heartbeat=2s")
		expect.NoError(t, err)
		defer node.Close()
		nodes[i] = node
	}
	// Each end keeps its tap, whichever node is behind that.
	home, away := nodes[0], nodes[1]
	account := func(args ...string) string {
		command := home.Command(m.Ctx, append([]string{"account"}, args...)...)
		command.Env = append(command.Env, "HOMEBASE_RELAY_POSTGRES="+postgres.URL, "HOMEBASE_RELAY_REDIS="+redis.URL)
		result := m.Run(command)
		expect.Equal(t, result.Stderr, result.Status, 0)
		return strings.TrimSpace(result.Stdout)
	}
	leaked := account("add", "family")
	token := account("rotate", "family")
	expect.Equal(t, "the old token links", m.Link(m.Ctx, home.URL, leaked) == nil, false)
	expect.NoError(t, m.Link(m.Ctx, home.URL, token))
	link, err := m.Invite(m.Ctx)
	expect.NoError(t, err)
	invitation, err := devicelink.ParseLink(link)
	expect.NoError(t, err)
	expect.Contains(t, "the accounts", account("list"), "family", invitation.Desktop.String())
	invitation.Relay = away.URL
	key, err := sealed.NewKey()
	expect.NoError(t, err)
	computer, err := remote.Pair(m.Ctx, invitation, key, "phone")
	expect.NoError(t, err)
	conn := computer.Connect()
	defer conn.Close()
	device := api.NewClients(conn)

	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask)
	var prompts []string
	submitWhileKilling := func(victim, survivor *rig.Relay, toRelay bool) {
		held := make(chan struct{}, 1)
		home.Filter(func(ctx context.Context, message tap.Message) []tap.Message {
			if !message.Frame || message.ToRelay != toRelay {
				return []tap.Message{message}
			}
			home.Filter(nil)
			held <- struct{}{}
			<-ctx.Done()
			return nil
		})
		prompt, done := m.Model.Script(), make(chan error, 1)
		go func() {
			_, err := device.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: prompt})
			done <- err
		}()
		select {
		case <-held:
		case err := <-done:
			t.Fatalf("the call ended before a node was killed: %v", err)
		}
		victim.Kill()
		victim.LeadTo(survivor.Direct)
		home.Cut() // The tap is stalled, and would not notice.
		expect.NoError(t, <-done)
		prompts = append(prompts, prompt)
	}
	// The desktop's node dies with the receipt, and then the node of both with the request.
	submitWhileKilling(home, away, true)
	expect.NoError(t, home.Start(m.Ctx))
	submitWhileKilling(away, home, false)
	s.AwaitSuccess()
	expect.Equal(t, "what the model was asked", m.Model.Prompts(), prompts)

	account("remove", "family")
	expect.Eventually(t, "the device to be refused", func() bool {
		_, err := computer.Presence(m.Ctx)
		return err != nil
	})
	expect.NoError(t, syscall.Kill(home.PID(), syscall.SIGTERM))
	expect.NoError(t, home.Wait())
	for _, node := range nodes {
		expect.Lacks(t, "a node's log", m.Read(filepath.Join(node.Home, "stderr")), token, leaked, computer.Pass, postgres.Password, redis.Password)
		_, err := os.Stat(filepath.Join(node.Home, "data"))
		expect.Equal(t, "a node keeps no files", os.IsNotExist(err), true)
	}
}
