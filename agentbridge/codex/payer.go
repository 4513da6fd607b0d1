package codex

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

var unsetScript = "unset " + strings.Join(registry.Codex.Credentials.Variables, " ") + `; exec "$@"`

// withoutCredentials returns a target that takes the credential variables from Codex. It
// does so last, since the project's wrapper may set them.
func withoutCredentials(target *pb.AgentTarget) *pb.AgentTarget {
	if !payer.MayInherit(registry.Codex, target) {
		return target
	}
	return payer.Wrap(target, unsetScript, "sh")
}

// signInFiles change with a profile's sign-in, and also when Codex refreshes its token.
func signInFiles(target *pb.AgentTarget) []string {
	return []string{filepath.Join(registry.Codex.ConfigFolder(target), "auth.json"), loginLog(target)}
}

// loginLog changes with each `codex login`, even if that stores in the keychain.
func loginLog(target *pb.AgentTarget) string {
	return filepath.Join(registry.Codex.ConfigFolder(target), "log", "codex-login.log")
}

// hasSignIn asks Codex, which needs no network to answer. Any answer but a plain no counts
// as a yes, so that a failure cannot move the bill.
func hasSignIn(ctx context.Context, target *pb.AgentTarget) (signedIn, certain bool, err error) {
	asking, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	command, err := program.Command(asking, target, "login", "status")
	if err != nil {
		return false, false, err
	}
	printed, failure := command.CombinedOutput()
	signedOut := strings.Contains(string(printed), notLoggedIn)
	return !signedOut, signedOut || failure == nil, ctx.Err()
}

// describePayer says for a person what a server's requests are billed to. The variable is
// the one that the server was left with, if any.
func describePayer(state accountState, variable string) string {
	of := ""
	if state.Account != nil && state.Account.Email != "" {
		of = " of " + state.Account.Email
	}
	switch {
	case !state.RequiresOpenaiAuth:
		return "the account with the provider that its configuration names"
	case variable == "CODEX_ACCESS_TOKEN":
		return "the token" + of + " in " + variable
	case variable != "":
		return "the workload identity in " + variable
	case state.Account.Type == "chatgpt":
		return "the ChatGPT subscription" + of + " (" + state.Account.PlanType + ")"
	case state.Account.Type == "apiKey":
		return "the API key that it has stored"
	default:
		return "its own sign-in" + of
	}
}
