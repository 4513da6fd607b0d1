package codex

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

// The messages are those of Codex 0.177.4, with shorter ids and paths.
func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		code    int
		message string
		want    *rpcError
		missing bool
	}{
		{-32601, "thread/items/read is not supported yet", errUnsupported, false},
		{-32600, "thread T is closing; retry thread/resume after the thread is closed", errClosing, false},
		{-32600, "session T is archived. Run `codex unarchive T` to unarchive it first.", errArchived, false},
		{-32600, "thread T already has an active writer", errHasWriter, false},
		{-32603, "failed to read thread: thread-store internal error: rollout at /r.jsonl is empty", errUnreadable, false},
		{-32600, "no rollout found for thread id T", errNoRollout, true},
		{-32600, "thread not loaded: T", errNotLoaded, true},
		{-32600, "invalid paginated history lineage for T: missing source rollout", errNoSource, true},
		{-32600, "invalid thread id: invalid character", errInvalidID, true},
	} {
		t.Run(c.message, func(t *testing.T) {
			err := &rpcError{c.code, c.message}
			for _, known := range []*rpcError{errUnsupported, errClosing, errArchived, errHasWriter, errUnreadable, errNoRollout, errNotLoaded, errNoSource, errInvalidID} {
				expect.Equal(t, "it is "+known.Message, errors.Is(err, known), known == c.want)
			}
			expect.Equal(t, "the thread is missing", isMissing(err), c.missing)
			expect.Equal(t, "reason", fault.From(err).Reason, reason.AgentRefused)
			expect.Contains(t, "what the user sees", fault.From(err).Message, c.message)
		})
	}
}

func TestOnlyAResponseCanSayThatAThreadIsMissing(t *testing.T) {
	exit := fault.RunFailed.Because(reason.AgentExited, "Its last output was: no rollout found")
	expect.Equal(t, "after an exit", isMissing(exit), false)
	expect.Equal(t, "without an error", isMissing(nil), false)
}

func TestAnUnreadableHistoryIsGivenUpOnlyIfItHadNoMessage(t *testing.T) {
	expect.Equal(t, "unreadable and new", hasNoHistory(errUnreadable, &pb.RunSpec{}), true)
	expect.Equal(t, "unreadable and used", hasNoHistory(errUnreadable, &pb.RunSpec{HasHistory: true}), false)
	expect.Equal(t, "deleted", hasNoHistory(errNoRollout, &pb.RunSpec{HasHistory: true}), true)
	expect.Equal(t, "in use", hasNoHistory(errHasWriter, &pb.RunSpec{}), false)
}

func TestTurnErrors(t *testing.T) {
	for info, want := range map[string]error{
		`"unauthorized"`: errSignedOut,
		`{"httpConnectionFailed":{"httpStatusCode":401}}`:          errSignedOut,
		`"usageLimitExceeded"`:                                     &agent.UsageLimitError{Message: "No", ResetsAt: 7},
		`"projectSpendLimitExceeded"`:                              &agent.UsageLimitError{Message: "No"},
		`"rateLimitExceeded"`:                                      agent.RateLimited("No"),
		`{"responseTooManyFailedAttempts":{"httpStatusCode":429}}`: agent.RateLimited("No"),
		`{"responseStreamDisconnected":{"httpStatusCode":null}}`:   agent.ModelError("No"),
		`"contextWindowExceeded"`:                                  agent.ModelError("No"),
		`null`:                                                     agent.ModelError("No"),
		``:                                                         agent.ModelError("No"),
	} {
		failed := turnError{Message: "No", CodexErrorInfo: json.RawMessage(info)}
		expect.Equal(t, info, failed.classify(7), want)
	}
}
