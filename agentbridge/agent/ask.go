package agent

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Ask puts a request to the user, and passes the answer to reply on another
// goroutine. withdraw lets the request expire if it is still open.
func (r *Run) Ask(request *pb.Request, reply func(Answer)) (withdraw func()) {
	if r != r.root {
		request.ThreadId = r.threadID
		return r.root.Ask(request, reply)
	}
	if !showable(request) {
		r.Notice("The agent asked for something too large to show, so it was denied.")
		go reply(Answer{Decision: pb.Decision_DECISION_DENY})
		return func() {}
	}
	key := uuid.NewString()
	request.Id = r.rowID(key)
	row := &pb.Row{Body: &pb.Row_Request{Request: request}}

	// No answer can come before the row is out, because only the row has the id.
	cancel := r.host.Expect(request.GetId(), func(given *pb.AnswerRequest) {
		answer := Answer{given.GetDecision(), given.GetAnswers()}
		state := Completed
		if !answer.Allowed() {
			state = Denied
		}
		r.put(key, state, &pb.Row{Body: &pb.Row_Request{Request: answer.recordedIn(request)}})
		reply(answer)
	})
	r.Put(key, Open, row)
	return func() {
		if cancel() {
			r.put(key, Interrupted, row)
		}
	}
}

// AwaitAnswer is Ask for a caller that can wait. The request expires with the context.
func (r *Run) AwaitAnswer(ctx context.Context, request *pb.Request) (Answer, error) {
	answered := make(chan Answer, 1)
	withdraw := r.Ask(request, func(answer Answer) { answered <- answer })
	defer withdraw()
	select {
	case answer := <-answered:
		return answer, nil
	case <-ctx.Done():
		return Answer{}, ctx.Err()
	}
}

// An Answer is the user's reply to a request.
type Answer struct {
	Decision pb.Decision
	// ByQuestion holds the answers to a questionnaire, by question id.
	ByQuestion map[string]string
}

// Allowed reports whether the user said yes.
func (a Answer) Allowed() bool { return api.Allows(a.Decision) }

// Always reports whether the request's rules now hold for the session.
func (a Answer) Always() bool { return a.Decision == pb.Decision_DECISION_ALLOW_ALWAYS }

func (a Answer) recordedIn(request *pb.Request) *pb.Request {
	request = proto.CloneOf(request)
	request.Decision = a.Decision
	request.Answers = api.RecordedAnswers(request, a.Decision, a.ByQuestion)
	return request
}
