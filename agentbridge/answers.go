package agentbridge

import (
	"context"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// An expectation is a request that is open, or whose answer outbox has yet to store.
type expectation struct {
	answered func(*pb.AnswerRequest)
	// An open request keeps the computer awake by itself, since a subagent's may
	// outlive every run.
	letSleep func()

	closing sync.Once
	first   *pb.AnswerRequest // nil if it expired
}

// close reports whether the request was open. Any call leaves e.first safe to read.
func (e *expectation) close(answer *pb.AnswerRequest) (wasOpen bool) {
	e.closing.Do(func() {
		wasOpen, e.first = true, answer
		e.letSleep()
	})
	return wasOpen
}

// Expect implements agent.Host.
func (r *runner) Expect(requestID string, answered func(*pb.AnswerRequest)) (cancel func() bool) {
	e := &expectation{answered: answered, letSleep: r.awake.Hold()}
	r.expected.Store(requestID, e)
	return func() bool {
		wasOpen := e.close(nil)
		if wasOpen {
			r.expected.Delete(requestID)
		}
		return wasOpen
	}
}

// answer passes on an answer unless it comes too late, and returns the one that came
// first. It returns nil if the request has expired, or if its end is stored.
func (r *runner) answer(answer *pb.AnswerRequest) (first *pb.AnswerRequest) {
	found, known := r.expected.Load(answer.GetRequestId())
	if !known {
		return nil
	}
	e := found.(*expectation)
	if e.close(answer) {
		e.answered(answer)
		_, latest := r.Numbers()
		go r.forgetOnceStored(answer.GetRequestId(), latest)
	}
	return e.first
}

// forgetOnceStored keeps an answer for as long as nobody else knows it, which on a
// full disk may be long.
func (r *runner) forgetOnceStored(requestID string, event int64) {
	_ = r.AwaitStored(context.Background(), event) // It fails only with its context.
	r.expected.Delete(requestID)
}
