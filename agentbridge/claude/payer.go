package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// consoleKey is the source of the key that a sign-in with a Console account stores.
const consoleKey = "/login managed key"

// cloudProviders are never sent a profile's own sign-in.
var cloudProviders = []string{"bedrock", "vertex", "foundry", "anthropicAws", "anthropicGoogleCloud", "mantle"}

// hideScript takes the credential variables from Claude. It leaves them if Claude is
// pointed at someone else's server: they are that server's, and the sign-in must not be sent there.
var hideScript = `case $ANTHROPIC_BASE_URL in
'' | https://api.anthropic.com | https://api.anthropic.com/* | http://127.0.0.1:* | http://localhost:*)
	if [ -n "$ANTHROPIC_API_KEY" ] && [ -z "$CLAUDE_CODE_SUBPROCESS_ENV_SCRUB" ]; then
		export HOMEBASE_COMMAND_KEY="$ANTHROPIC_API_KEY" HOMEBASE_ENV_FILE="$CLAUDE_ENV_FILE" CLAUDE_ENV_FILE="$0"
	fi
	unset ` + strings.Join(registry.Claude.Credentials.Variables, " ") + `
esac
exec "$@"`

// restoreScript runs before each of Claude's commands. The project's own programs may
// need the key, and have it in Claude's terminal too, unless that is told to withhold it.
const restoreScript = `[ -n "$CLAUDE_CODE_SUBPROCESS_ENV_SCRUB$SANDBOX_RUNTIME" ] || export ANTHROPIC_API_KEY="$HOMEBASE_COMMAND_KEY"
unset HOMEBASE_COMMAND_KEY
[ ! -r "$HOMEBASE_ENV_FILE" ] || . "$HOMEBASE_ENV_FILE"
`

func (a *Adapter) hideCredentials(target *pb.AgentTarget) *pb.AgentTarget {
	return payer.Wrap(target, hideScript, a.restoreKey)
}

// credentialStores returns Claude's file, its settings and the Mac's keychain.
func credentialStores(target *pb.AgentTarget) []string {
	userHome, _ := os.UserHomeDir()
	return []string{
		filepath.Join(configFolder(target), ".credentials.json"),
		filepath.Join(configFolder(target), "settings.json"),
		filepath.Join(userHome, "Library/Keychains/login.keychain-db"),
	}
}

func (a *Adapter) hasSignIn(ctx context.Context, hidden *pb.AgentTarget) (signedIn, certain bool, err error) {
	hello, err := a.greet(ctx, hidden, "user")
	if errors.Is(err, errSignedOut) {
		return false, true, nil
	}
	// A cloud provider's gateway may need the token. That is not certain to last, since
	// the wrapper may have chosen the provider.
	own := !slices.Contains(cloudProviders, hello.Account.APIProvider)
	return own, own, err
}

// payingTarget returns the target in which the right account pays, ready to be started.
func (a *Adapter) payingTarget(ctx context.Context, target *pb.AgentTarget) (*pb.AgentTarget, error) {
	paying, err := a.payer.Target(ctx, target)
	if err != nil || paying == target {
		return paying, err
	}
	if saved, _ := os.ReadFile(a.restoreKey); string(saved) != restoreScript {
		if err := os.WriteFile(a.restoreKey, []byte(restoreScript), 0o600); err != nil {
			return nil, fmt.Errorf("write the script for Claude's commands: %w", err)
		}
	}
	return paying, nil
}

// checkServer refuses to send a sign-in to a server that Claude's settings name, when the
// hidden key was probably meant for that server. hideScript cannot see those settings.
func (a *Adapter) checkServer(ctx context.Context, target *pb.AgentTarget, signer account, own settings) error {
	server := own.Effective.Env.BaseURL
	if server == "" || server == os.Getenv("ANTHROPIC_BASE_URL") || signer.SubscriptionType == "" && signer.APIKeySource != consoleKey {
		return nil
	}
	// Only Claude can tell whether anything was hidden, since the wrapper may have set it.
	unhidden, err := a.greet(ctx, target, settingSources(target.GetWorkspace()))
	if err != nil || unhidden.Account == signer {
		return err
	}
	return agent.Refused(title, fmt.Sprintf("its settings name another server, which would get your sign-in in place of %s. "+
		"Run `homebase profile set --agent claude NAME --pay-with environment`, or move the key to those settings.", unhidden.Account.payer()))
}

// checkTerminalsServer is checkServer for the Claude of `homebase resume`, which we cannot ask.
func (a *Adapter) checkTerminalsServer(ctx context.Context, target, hiding *pb.AgentTarget) error {
	c, err := a.startIdle(hiding, settingSources(target.GetWorkspace()))
	if err != nil {
		return err
	}
	defer c.process.DismissWithin(renewalTimeout)
	hello, err := c.initialize(ctx)
	if err != nil {
		return err
	}
	var own settings
	if err := c.control(ctx, ownRequest{Subtype: "get_settings"}, &own); err != nil {
		return err
	}
	return a.checkServer(ctx, target, hello.Account, own)
}

func (a account) signedOut() bool {
	return a.APIProvider == "firstParty" && a.TokenSource == "none" && a.APIKeySource == ""
}

// payer says for a person what Claude's requests are billed to.
func (a account) payer() string {
	of := ""
	if a.Email != "" {
		of = " of " + a.Email
	}
	switch {
	case a.APIProvider != "firstParty":
		return "the account with the provider “" + a.APIProvider + "”"
	case a.SubscriptionType != "":
		return "the " + a.SubscriptionType + " subscription" + of
	case a.APIKeySource == "ANTHROPIC_API_KEY" && a.TokenSource != "ANTHROPIC_AUTH_TOKEN":
		return "the API key in ANTHROPIC_API_KEY"
	case slices.Contains(registry.Claude.Credentials.Variables, a.TokenSource):
		return "the token in " + a.TokenSource
	case a.APIKeySource == "apiKeyHelper", a.TokenSource == "apiKeyHelper":
		return "the API key from apiKeyHelper"
	case a.APIKeySource != "":
		return "the Console account" + of
	default:
		return "its own sign-in" + of
	}
}
