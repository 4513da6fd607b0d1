package agent

import (
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// ErrBusy is the error of a conversation that cannot be released yet.
var ErrBusy = fault.Conflict.Because(reason.SessionBusy, "The agent is still at work in this session. Wait for it, or stop it.")

// A UsageLimitError ends a run that the user's plan, or the provider, has no room for.
type UsageLimitError struct {
	Message string
	// ResetsAt is in Unix seconds, and zero if the agent does not say.
	ResetsAt int64
	// RateLimited is set if requests came too fast, and nothing is used up.
	RateLimited bool
}

func (e *UsageLimitError) Error() string { return e.Message }

// RateLimited is the error of a run that the provider refused for the moment, as with
// a plain 429.
func RateLimited(message string) error {
	return &UsageLimitError{Message: "The model's provider got too many requests: " + message, RateLimited: true}
}

// SignedOut is the error of an agent that needs a sign-in. Its name is as --agent has it.
func SignedOut(title, name string) error {
	return fault.RunFailed.Because(reason.AgentSignedOut,
		"%s is not signed in, or its sign-in was refused. Run `homebase login --agent %s`, with `--profile` if you use one.", title, name)
}

// ModelError is the error of a run that the model's provider failed.
func ModelError(message string) error {
	return fault.RunFailed.Because(reason.ModelError, "The model failed: %s", message)
}

// Refused is the error of a request that the agent itself turned down.
func Refused(title, message string) error {
	return fault.RunFailed.Because(reason.AgentRefused, "%s refused: %s", title, message)
}

// InUse is the error of a conversation that another program has open.
func InUse(title string) error {
	return fault.Conflict.Because(reason.InUseElsewhere, "This conversation is in use elsewhere: another %s has it open. Close that one, and allow it a minute.", title)
}

// HistoryDeleted is the error of a conversation that is needed and gone.
func HistoryDeleted(title string) error {
	return fault.Rejected.Because(reason.NoConversation, "%s no longer has this conversation. The next message starts a new one.", title)
}

// TerminalOnly is the error of a slash command that needs the agent's own interface.
func TerminalOnly(title, command string) error {
	return fault.RunFailed.Because(reason.TerminalOnly, "/%s only works in %s's own terminal, where `homebase resume` takes this session.", command, title)
}
