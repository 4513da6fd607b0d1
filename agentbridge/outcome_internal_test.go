package agentbridge

import (
	"context"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/test/expect"
)

func TestRunEnd(t *testing.T) {
	for name, test := range map[string]struct {
		stop, err       error
		outcome, reason string
	}{
		"success":             {nil, nil, "RUN_OUTCOME_SUCCEEDED", ""},
		"failure":             {nil, agent.ModelError("500"), "RUN_OUTCOME_FAILED", "MODEL_ERROR"},
		"limit":               {nil, agent.RateLimited("429"), "RUN_OUTCOME_USAGE_LIMIT", "USAGE_LIMIT"},
		"stop":                {errStopped, context.Canceled, "RUN_OUTCOME_INTERRUPTED", "STOPPED"},
		"stop that came late": {errMeshStopped, nil, "RUN_OUTCOME_INTERRUPTED", "MESH_STOPPED"},
	} {
		ctx, stop := context.WithCancelCause(t.Context())
		if test.stop != nil {
			stop(test.stop)
		}
		end := runEnd(ctx, test.err)
		stop(nil)
		expect.Equal(t, name, []string{end.GetOutcome().String(), end.GetReason()}, []string{test.outcome, test.reason})
	}
}
