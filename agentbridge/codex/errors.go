package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const methodNotFound = -32601

// An rpcError is the error in a response.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The refusals that we tell apart, for errors.Is. Codex gives nearly all of them the code
// -32600 and no data, and its schema lists none, so only a phrase identifies them. Each
// phrase was checked against the strings in the binaries of Codex 0.177.3 and 0.177.4, and
// all but errClosing, which needs a race, against what 0.177.4 answers.
var (
	errUnsupported = &rpcError{Code: methodNotFound}

	errClosing    = &rpcError{Message: "is closing"}
	errArchived   = &rpcError{Message: "is archived"}
	errHasWriter  = &rpcError{Message: "already has an active writer"}
	errUnreadable = &rpcError{Message: "failed to read thread"}
	errNoRollout  = &rpcError{Message: "no rollout found"}       // from a resume
	errNotLoaded  = &rpcError{Message: "thread not loaded"}      // from a read of an unknown thread
	errNoSource   = &rpcError{Message: "missing source rollout"} // from a read of one whose file is deleted
	errInvalidID  = &rpcError{Message: "invalid thread id"}
)

// notLoggedIn is what `codex login status` prints, whose exit status is that of any failure.
// It is in the same two binaries.
const notLoggedIn = "Not logged in"

var (
	errSignedOut = agent.SignedOut(title, program.Name)
	// errNotConversation is for a thread that exists, but not as the conversation asked for.
	errNotConversation = errors.New("the thread is not that conversation")
)

func (e *rpcError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the error that the user sees.
func (e *rpcError) Unwrap() error { return agent.Refused(title, e.Message) }

// Is reports whether e has a known refusal's phrase, and its code if it has one.
func (e *rpcError) Is(target error) bool {
	known, ok := target.(*rpcError)
	return ok && (known.Code == 0 || known.Code == e.Code) && strings.Contains(e.Message, known.Message)
}

// isMissing reports whether a read failed because Codex does not have the thread.
func isMissing(err error) bool {
	causes := []error{errNoRollout, errNotLoaded, errNoSource, errInvalidID, errNotConversation}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// hasNoHistory reports whether a resume failed because there is nothing to resume. A thread
// that is unreadable and had no message before died with its first.
func hasNoHistory(err error, spec *pb.RunSpec) bool {
	return errors.Is(err, errNoRollout) || errors.Is(err, errUnreadable) && !spec.GetHasHistory()
}

type turnError struct {
	Message, AdditionalDetails string
	CodexErrorInfo             json.RawMessage // a word, or an object with one member
	Misalignment               struct{ DetailedExplanation string }
}

// classify returns the error that ends the turn's run.
func (e *turnError) classify(resetsAt int64) error {
	var word string
	var details map[string]struct{ HTTPStatusCode int }
	agent.Decode(e.CodexErrorInfo, &word)
	agent.Decode(e.CodexErrorInfo, &details)
	status := 0
	for _, detail := range details {
		status = cmp.Or(detail.HTTPStatusCode, status)
	}
	switch {
	case word == "unauthorized", status == http.StatusUnauthorized:
		return errSignedOut
	case word == "usageLimitExceeded":
		return &agent.UsageLimitError{Message: e.Message, ResetsAt: resetsAt}
	case word == "rateLimitExceeded", status == http.StatusTooManyRequests:
		return agent.RateLimited(e.Message)
	case strings.HasSuffix(word, "LimitExceeded"): // A limit on spending, which the plan's reset does not lift.
		return &agent.UsageLimitError{Message: e.Message}
	default:
		return agent.ModelError(e.text())
	}
}

// text returns the message, and whatever Codex says beyond it.
func (e *turnError) text() string {
	text := e.Message
	for _, more := range []string{e.AdditionalDetails, e.Misalignment.DetailedExplanation} {
		if !strings.Contains(text, more) {
			text += " " + more
		}
	}
	return strings.TrimSpace(text)
}
