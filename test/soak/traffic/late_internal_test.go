package traffic

import (
	"context"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
)

func TestASubmitThatLandsAfterItsUserHasLeftIsAttended(t *testing.T) {
	binary, err := site.Build(t.Context(), t.TempDir())
	expect.NoError(t, err)
	s, err := site.Start(t.Context(), binary)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, s.Close()) })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	clients, _, err := connect(ctx, s, 1)
	expect.NoError(t, err)
	clients.repeat(ctx, func() { clients.attendLate(ctx) })

	v := clients.newUser().open(ctx, pb.Agent_AGENT_CLAUDE, true)
	late := *v.compose(ctx, message{lines: shortOutput})
	v.leave(ctx)
	expect.NoError(t, v.submit(ctx, clients.routes[record.Socket], &late))

	expect.Eventually(t, "its run to get an answer and end", func() bool {
		return clients.get(ctx, v.Session).GetLastRunEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED
	})
	clients.Finish()
	expect.Equal(t, "requests answered", len(v.answered), 1)
}
