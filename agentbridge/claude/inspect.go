package claude

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// renewalTimeout outlasts Claude's own wait for a new token. Killed while it renews its
// sign-in, it would leave its lock behind and lose that token, which signs the terminal out too.
const renewalTimeout = time.Minute

// Inspect implements agent.Adapter.
func (a *Adapter) Inspect(ctx context.Context, target *pb.AgentTarget, status *pb.AgentStatus) error {
	if err := program.Describe(status, target, "auth", "login"); err != nil {
		return err
	}
	a.payer.Forget(target) // Whoever asks may just have signed in.
	target, err := a.payingTarget(ctx, target)
	if err != nil {
		return err
	}
	hello, err := a.greet(ctx, target, "user")
	status.Version = hello.Version
	status.CredentialVariable = payer.Variable(registry.Claude)
	status.SignedIn = err == nil
	if status.GetSignedIn() {
		status.Payer = hello.Account.payer()
	}
	for _, model := range hello.Models {
		status.Models = append(status.Models, &pb.Model{Id: model.Value, DisplayName: model.DisplayName, ReasoningEfforts: model.Efforts})
	}
	return err
}

// needsTerminal holds for the commands that Claude would accept, but whose effect ends
// with its process, and so with the run.
func needsTerminal(command string) bool {
	return slices.Contains([]string{"model", "effort", "fast", "loop"}, command)
}

// Commands implements agent.Adapter. Claude leaves out those that it would refuse.
func (a *Adapter) Commands(ctx context.Context, target *pb.AgentTarget) (commands []*pb.SlashCommand, err error) {
	target, err = a.payingTarget(ctx, target)
	if err != nil {
		return nil, err
	}
	hello, err := a.greet(ctx, target, settingSources(target.GetWorkspace()))
	for _, c := range hello.Commands {
		if !agent.NamesClear(c.Name) && !strings.HasPrefix(c.Name, "_") {
			commands = append(commands, &pb.SlashCommand{
				Name: c.Name, Description: c.Description, ArgumentHint: c.ArgumentHint, Aliases: c.Aliases, TerminalOnly: needsTerminal(c.Name),
			})
		}
	}
	return commands, err
}

// greet starts Claude only for its reply to initialize.
func (a *Adapter) greet(ctx context.Context, target *pb.AgentTarget, sources string) (greeting, error) {
	c, err := a.startIdle(target, sources)
	if err != nil {
		return greeting{}, err
	}
	defer c.process.DismissWithin(renewalTimeout)
	return c.initialize(ctx)
}

// startIdle starts a Claude that gets no message, without hooks or MCP servers.
func (a *Adapter) startIdle(target *pb.AgentTarget, sources string) (*conversation, error) {
	args := append(protocolArguments(), "--strict-mcp-config", `--settings={"disableAllHooks":true}`)
	if sources != "" {
		args = append(args, "--setting-sources="+sources)
	}
	process, err := a.launcher.Start(program, target, nil, args...)
	if err != nil {
		return nil, err
	}
	c := newConversation(process, nil)
	go c.read()
	return c, nil
}
