package traffic

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/metadata"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/soak/record"
)

// firstTimeout is shorter than a freeze may be, so that a repeat can overtake its first
// try. It grows, so that a slow machine gets an answer too.
const firstTimeout = 1500 * time.Millisecond

// A call is something that a client wants done.
type call struct {
	what string
	// routes are tried in turn.
	routes []string
	// fair are the refusals that the state of the moment may bring.
	fair []string
	do   func(context.Context, api.Clients) error
}

// insist makes a call by one route after another, and reports whether it succeeded.
func (t *Traffic) insist(ctx context.Context, c call) (succeeded bool) {
	t.persist(ctx, c.what, func(ctx context.Context, tries int) bool {
		route := c.routes[tries%len(c.routes)]
		err := c.do(ctx, t.routes[route])
		if t.undecided(err) {
			return false
		}
		succeeded = err == nil
		if !slices.Contains(c.fair, reason(err)) {
			t.tally(record.Call{Purpose: record.Use, What: c.what, Route: route, Got: reason(err)})
		}
		return true
	})
	return succeeded
}

// persist repeats an attempt under one idempotency key until it has an answer.
func (t *Traffic) persist(ctx context.Context, what string, attempt func(ctx context.Context, tries int) (answered bool)) {
	keyed, tries := withKey(ctx), -1
	t.site.Await(ctx, "an answer to "+what, func() bool {
		tries++
		ctx, cancel := context.WithTimeout(keyed, firstTimeout*time.Duration(1+min(tries, 20)))
		defer cancel()
		return attempt(ctx, tries)
	})
}

// withKey replaces any key that the context has.
func withKey(ctx context.Context) context.Context {
	ctx, _ = rpc.WithIdempotencyKey(metadata.NewOutgoingContext(ctx, nil), rand.Text()) // That is a valid one.
	return ctx
}

// undecided holds for the failures after which a call may or may not have happened.
func (t *Traffic) undecided(err error) bool {
	if err == nil {
		return false
	}
	failure := fault.From(err)
	passing := []fault.Kind{fault.Unavailable, fault.Timeout, fault.Canceled, fault.Busy, fault.Offline, fault.Reconnecting}
	reasons := []string{"DISK_FULL", "DATABASE_READ_ONLY", "RELAY_UNREACHABLE"}
	return slices.Contains(passing, failure.Kind) || slices.Contains(reasons, string(failure.Reason)) || t.site.ExpectsAnyError()
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	if failure := fault.From(err); failure.Kind != fault.Internal {
		return string(failure.Reason)
	}
	return "INTERNAL: " + strings.TrimSpace(err.Error())
}

func (t *Traffic) tally(c record.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[c]++
}
