package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// credentialVariables outrank a profile's own sign-in. Without a terminal, Claude uses
// them unasked, even a key that the user has rejected.
var credentialVariables = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"}

// consoleKey is the source of the key that a sign-in with a Console account stores.
const consoleKey = "/login managed key"

// cloudProviders are never sent a profile's own sign-in.
var cloudProviders = []string{"bedrock", "vertex", "foundry", "anthropicAws", "anthropicGoogleCloud", "mantle"}

// hideScript takes those variables from Claude. It is a script so that it can run after
// the project's wrapper, which may set them. It leaves them if Claude is pointed at someone
// else's server: they are that server's, and the sign-in must not be sent there.
const hideScript = `case $ANTHROPIC_BASE_URL in
'' | https://api.anthropic.com | https://api.anthropic.com/* | http://127.0.0.1:* | http://localhost:*)
	if [ -n "$ANTHROPIC_API_KEY" ] && [ -z "$CLAUDE_CODE_SUBPROCESS_ENV_SCRUB" ]; then
		export HOMEBASE_COMMAND_KEY="$ANTHROPIC_API_KEY" HOMEBASE_ENV_FILE="$CLAUDE_ENV_FILE" CLAUDE_ENV_FILE="$0"
	fi
	unset ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN
esac
exec "$@"`

// restoreScript runs before each of Claude's commands. The project's own programs may
// need the key, and have it in Claude's terminal too, unless that is told to withhold it.
const restoreScript = `[ -n "$CLAUDE_CODE_SUBPROCESS_ENV_SCRUB$SANDBOX_RUNTIME" ] || export ANTHROPIC_API_KEY="$HOMEBASE_COMMAND_KEY"
unset HOMEBASE_COMMAND_KEY
[ ! -r "$HOMEBASE_ENV_FILE" ] || . "$HOMEBASE_ENV_FILE"
`

// A signInKey names a profile as some wrapper sees it.
type signInKey struct{ profile, wrapper string }

func keyOf(target *pb.AgentTarget) signInKey {
	return signInKey{target.GetProfileDirectory(), strings.Join(target.GetWorkspace().GetWrapper(), "\x00")}
}

// A signIn is what Claude last said about a profile's own sign-in.
type signIn struct {
	exists bool
	asOf   [3]time.Time // of credentialStores
}

// credentialStores returns when Claude's file, its settings and the Mac's keychain last
// changed. Only Claude reads them.
func credentialStores(target *pb.AgentTarget) (changed [3]time.Time) {
	userHome, _ := os.UserHomeDir()
	folder, keychain := configFolder(target), filepath.Join(userHome, "Library/Keychains/login.keychain-db")
	for i, path := range []string{filepath.Join(folder, ".credentials.json"), filepath.Join(folder, "settings.json"), keychain} {
		if info, err := os.Stat(path); err == nil {
			changed[i] = info.ModTime()
		}
	}
	return changed
}

// credentialVariable returns the name of the one that Claude would use, or "".
func credentialVariable() string {
	if i := slices.IndexFunc(credentialVariables, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
		return credentialVariables[i]
	}
	return ""
}

// payingTarget returns the target in which to start Claude so that the right account pays: the
// profile's own if it has one, unless the user has chosen the environment's.
func (a *Adapter) payingTarget(ctx context.Context, target *pb.AgentTarget) (*pb.AgentTarget, error) {
	if target.GetPreferEnvironment() || credentialVariable() == "" && len(target.GetWorkspace().GetWrapper()) == 0 {
		return target, nil
	}
	hiding := proto.CloneOf(target)
	hiding.Workspace = cmp.Or(hiding.GetWorkspace(), new(pb.Workspace))
	hiding.Workspace.Wrapper = append(hiding.Workspace.Wrapper, "sh", "-c", hideScript, a.restoreKey)

	stores := credentialStores(target)
	found, _ := a.signIns.Load(keyOf(target))
	own, known := found.(signIn)
	if !known || own.asOf != stores {
		hello, err := a.greet(ctx, hiding, "user")
		if err != nil && !errors.Is(err, errSignedOut) {
			return nil, err
		}
		// A cloud provider's gateway may need the token. This is not remembered, since
		// the wrapper may have chosen the provider.
		if slices.Contains(cloudProviders, hello.Account.APIProvider) {
			return target, nil
		}
		own = signIn{exists: err == nil, asOf: stores}
		a.signIns.Store(keyOf(target), own)
	}
	if !own.exists {
		return target, nil
	}
	if saved, _ := os.ReadFile(a.restoreKey); string(saved) != restoreScript {
		if err := os.WriteFile(a.restoreKey, []byte(restoreScript), 0o600); err != nil {
			return nil, fmt.Errorf("write the script for Claude's commands: %w", err)
		}
	}
	return hiding, nil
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

// checkTerminalsServer is checkServer for a process that is not ours to question.
func (a *Adapter) checkTerminalsServer(ctx context.Context, target, hiding *pb.AgentTarget) error {
	c, dismiss, err := a.startIdle(hiding, settingSources(target.GetWorkspace()))
	if err != nil {
		return err
	}
	defer dismiss()
	hello, err := c.initialize(ctx, nil)
	if err != nil {
		return err
	}
	own, err := c.getSettings(ctx)
	if err != nil {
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
	case slices.Contains(credentialVariables, a.TokenSource):
		return "the token in " + a.TokenSource
	case a.APIKeySource == "apiKeyHelper", a.TokenSource == "apiKeyHelper":
		return "the API key from apiKeyHelper"
	case a.APIKeySource != "":
		return "the Console account" + of
	default:
		return "its own sign-in" + of
	}
}
