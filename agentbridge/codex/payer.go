package codex

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// credentialVariables outrank a profile's own sign-in: a token, and those of a workload
// identity. OPENAI_API_KEY and CODEX_API_KEY are not among them, since neither app-server
// nor the terminal interface ever pays with those.
var credentialVariables = []string{
	"CODEX_ACCESS_TOKEN", "OPENAI_FEDERATION_RULE_ID", "OPENAI_IDENTITY_TOKEN_FILE", "OPENAI_IDENTITY_TOKEN_SOURCE",
}

var unsetScript = "unset " + strings.Join(credentialVariables, " ") + `; exec "$@"`

// credentialVariable returns the name of one that is set, or "".
func credentialVariable() string {
	if i := slices.IndexFunc(credentialVariables, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
		return credentialVariables[i]
	}
	return ""
}

// mayHaveCredentials is false if Codex is sure to get none of those variables in a target.
func mayHaveCredentials(target *pb.AgentTarget) bool {
	return credentialVariable() != "" || len(target.GetWorkspace().GetWrapper()) > 0
}

// withoutCredentials returns a target that takes the variables from Codex. It does so last,
// since the project's wrapper may set them.
func withoutCredentials(target *pb.AgentTarget) *pb.AgentTarget {
	if !mayHaveCredentials(target) {
		return target
	}
	target = proto.CloneOf(target)
	target.Workspace = cmp.Or(target.GetWorkspace(), new(pb.Workspace))
	target.Workspace.Wrapper = append(target.Workspace.Wrapper, "sh", "-c", unsetScript, "sh")
	return target
}

func lacksCredentials(target *pb.AgentTarget) bool {
	return slices.Contains(target.GetWorkspace().GetWrapper(), unsetScript)
}

// signIns remembers which profiles have a sign-in of their own.
type signIns struct {
	known sync.Map // signIn, by profile and wrapper
}

type signIn struct {
	exists bool
	asOf   signInStamp
}

// payingTarget returns the target in which to start Codex so that the right account pays: the
// profile's own if it has one, unless the user has chosen the environment's.
func (s *signIns) payingTarget(ctx context.Context, target *pb.AgentTarget) (*pb.AgentTarget, error) {
	if target.GetPreferEnvironment() || !mayHaveCredentials(target) {
		return target, nil
	}
	key := fmt.Sprintf("%q %q", target.GetProfileDirectory(), target.GetWorkspace().GetWrapper())
	stamp := stampSignIn(target)
	found, _ := s.known.Load(key)
	own, known := found.(signIn)
	if !known || own.asOf != stamp {
		exists, answered, err := hasSignIn(ctx, withoutCredentials(target))
		if err != nil {
			return nil, err
		}
		if own = (signIn{exists, stamp}); answered {
			s.known.Store(key, own)
		}
	}
	if own.exists {
		return withoutCredentials(target), nil
	}
	return target, nil
}

// A signInStamp tells that a profile's sign-in may have changed, without reading it.
type signInStamp struct {
	file  int64 // also changes when Codex refreshes its token
	login int64 // changes with each `codex login`, even if that stores in the keychain
}

func stampSignIn(target *pb.AgentTarget) signInStamp {
	changed := func(name string) int64 {
		info, err := os.Stat(filepath.Join(configFolder(target), name))
		if err != nil {
			return 0
		}
		return info.ModTime().UnixNano()
	}
	return signInStamp{changed("auth.json"), changed("log/codex-login.log")}
}

// hasSignIn asks Codex, which needs no network to answer. Any answer but a plain no counts
// as a yes, so that a failure cannot move the bill.
func hasSignIn(ctx context.Context, target *pb.AgentTarget) (exists, answered bool, err error) {
	launch, err := program.Launch(target, "login", "status")
	if err != nil {
		return false, false, err
	}
	asking, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	command := exec.CommandContext(asking, launch.GetWords()[0], launch.GetWords()[1:]...)
	command.Dir, command.WaitDelay = launch.GetDirectory(), time.Second
	command.Env = append(command.Environ(), launch.GetVariables()...)
	printed, failure := command.CombinedOutput()
	signedOut := bytes.Contains(printed, []byte("Not logged in"))
	return !signedOut, signedOut || failure == nil, ctx.Err()
}

// An account is whom a server is signed in as.
type account struct{ Type, Email, PlanType string }

// payer says for a person what a server's requests are billed to. The variable is the one
// that the server was left with, if any.
func payer(state accountState, variable string) string {
	of := ""
	if state.Account != nil && state.Account.Email != "" {
		of = " of " + state.Account.Email
	}
	switch {
	case !state.RequiresOpenaiAuth:
		return "the account with the provider that its configuration names"
	case variable == credentialVariables[0]:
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
