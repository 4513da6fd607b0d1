package agentbridge

import pb "github.com/homebase/homebase/api/homebase/v1"

// An expectation is an open request. It keeps the computer awake by itself, since a
// subagent's may outlive every run.
type expectation struct {
	answered func(*pb.AnswerRequest)
	letSleep func()
}

// Expect implements agent.Host.
func (r *runner) Expect(requestID string, answered func(*pb.AnswerRequest)) (cancel func() bool) {
	r.expected.Store(requestID, expectation{answered, r.awake.Hold()})
	return func() bool { return r.closeRequest(requestID) != nil }
}

func (r *runner) answer(answer *pb.AnswerRequest) {
	if answered := r.closeRequest(answer.GetRequestId()); answered != nil {
		answered(answer)
	}
}

// closeRequest returns nil unless the request was open.
func (r *runner) closeRequest(requestID string) (answered func(*pb.AnswerRequest)) {
	found, open := r.expected.LoadAndDelete(requestID)
	if !open {
		return nil
	}
	found.(expectation).letSleep()
	return found.(expectation).answered
}
