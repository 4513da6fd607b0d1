package sessions

import (
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// A follower shows a timeline as it changes, and has its requests answered.
type follower struct {
	client    *client.Client
	sessionID string
	show      func(*pb.WatchRowsResponse) error
	// decide gives the answer to a request. If it is nil, others must.
	decide func(context.Context, *pb.Request) (*pb.RespondRequest, error)
	// remarks is told of an answer that did not count.
	remarks *view.Screen
	// attended is set if a terminal shows the timeline.
	attended bool

	// While a request is open to us, later changes wait here, so that the prompt
	// stays right under what it is about.
	asking  *pb.Request
	backlog []*pb.WatchRowsResponse
}

// A changeSource yields changes until it has no more. An error is the last item.
type changeSource func(ctx context.Context, yield func(*pb.WatchRowsResponse, error) bool)

type received struct {
	change *pb.WatchRowsResponse
	err    error
}

// follow returns once it has shown all of a source's changes, and the source has returned.
func (f *follower) follow(ctx context.Context, source changeSource) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f.attend(ctx)
	changes := make(chan received)
	reading.Go(func() {
		defer close(changes)
		source(ctx, func(change *pb.WatchRowsResponse, err error) bool {
			select {
			case changes <- received{change, err}:
				return true
			case <-ctx.Done():
				return false
			}
		})
	})

	for {
		if f.asking != nil {
			if err := f.ask(ctx, changes); err != nil {
				return err
			}
			continue
		}
		next, more := <-changes
		if !more {
			return ctx.Err()
		}
		if err := f.take(next); err != nil {
			return err
		}
	}
}

func (f *follower) take(next received) error {
	if next.err != nil {
		return next.err
	}
	return f.receive(next.change)
}

func (f *follower) attend(ctx context.Context) {
	if f.attended {
		go f.client.Attend(ctx, f.sessionID)
	}
}

func (f *follower) receive(change *pb.WatchRowsResponse) error {
	row := change.GetUpsert()
	if f.asking != nil {
		f.backlog = append(f.backlog, change)
		return nil
	}
	if row.GetRequest() != nil && row.GetState() == pb.RowState_ROW_STATE_OPEN && f.decide != nil {
		f.asking = row.GetRequest()
	}
	return f.show(change)
}

// ask gets the open request answered, unless another device is quicker, and then
// catches up.
func (f *follower) ask(ctx context.Context, changes <-chan received) error {
	if !f.answered() {
		if err := f.race(ctx, changes); err != nil {
			return err
		}
	}
	backlog := f.backlog
	f.asking, f.backlog = nil, nil
	for _, change := range backlog {
		if err := f.receive(change); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) answered() bool {
	return slices.ContainsFunc(f.backlog, func(change *pb.WatchRowsResponse) bool { return change.GetUpsert().GetId() == f.asking.GetId() })
}

// An attempt is what came of trying to answer a request.
type attempt struct {
	result *pb.RespondResponse
	err    error
}

func (f *follower) race(ctx context.Context, changes <-chan received) (err error) {
	deciding, stopDeciding := context.WithCancel(ctx)
	defer stopDeciding()
	attempted := make(chan attempt, 1)
	go func(request *pb.Request) { attempted <- f.answer(ctx, deciding, request) }(f.asking)

	for more := true; more && err == nil && !f.answered(); {
		select {
		case ours := <-attempted:
			if errors.Is(ours.err, view.ErrTerminalClosed) {
				f.decide = nil // The request waits for another device.
				return nil
			}
			f.report(ours.result)
			return ours.err
		case next, open := <-changes:
			more = open
			if open {
				err = f.take(next)
			}
		}
	}
	stopDeciding()
	f.report((<-attempted).result)
	return err
}

// answer sends a decision that was made even if deciding has ended since.
func (f *follower) answer(ctx, deciding context.Context, request *pb.Request) attempt {
	response, err := f.decide(deciding, request)
	if err != nil {
		return attempt{err: err}
	}
	f.attend(ctx)
	response.AppSessionId, response.RequestId = f.sessionID, request.GetId()
	result, err := f.client.Respond(ctx, response)
	return attempt{result, err}
}

// report does not wait for the request's row, which on a full disk comes much later.
func (f *follower) report(result *pb.RespondResponse) {
	if !result.GetOverruled() {
		return
	}
	ended := proto.CloneOf(f.asking)
	ended.Answers = result.GetAnswers()
	f.remarks.Line(view.Yellow, "  %s %s", view.Verdict(ended, result.GetDecision()), view.Overruled(result))
}
