package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A turn is one turn of a thread. The server's lock guards it until it has ended.
type turn struct {
	spec    *pb.RunSpec // nil if Codex began it
	run     *agent.Run
	thread  *thread
	opening opening

	id, announcedID string        // of its items, and of its start; they differ for a review
	started         chan struct{} // closed once id is set
	ended           chan struct{}
	err             error
	stopping        bool
	outcome         pb.RowState // for a subagent's row

	plan   string
	drafts map[string]*draft // by key
}

func newTurn(spec *pb.RunSpec, run *agent.Run) *turn {
	return &turn{spec: spec, run: run, started: make(chan struct{}), ended: make(chan struct{}), outcome: agent.Interrupted, drafts: map[string]*draft{}}
}

// end needs the server's lock held. Only its first call counts.
func (t *turn) end(err error) {
	if t.thread != nil && t.thread.turn == t {
		t.thread.turn, t.err = nil, err
		if sub := t.thread.subagent; sub != nil {
			sub.put(t.outcome)
		}
		close(t.ended)
	}
}

func (s *server) finish(t *turn, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.end(err)
}

// await returns when a turn has ended, and stops it when the context does.
func (s *server) await(ctx context.Context, t *turn) error {
	var steers <-chan *pb.RunSpec
	for started := t.started; ctx.Err() == nil; {
		select {
		case <-started:
			started, steers = nil, t.run.Steers()
		case message := <-steers:
			s.steer(ctx, t, message)
		case <-t.ended:
			return t.err
		case <-ctx.Done():
		}
	}
	s.stopOrForce(context.WithoutCancel(ctx), t.thread, func(ctx context.Context) error { return s.stop(ctx, t) })
	return context.Canceled
}

// failure classifies a turn's error, whose info is a word or an object.
func (e *turnError) failure(resetsAt int64) error {
	var word string
	var details map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(e.CodexErrorInfo, &word)
	_ = json.Unmarshal(e.CodexErrorInfo, &details)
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
		return agent.ModelError(e.Message)
	}
}
