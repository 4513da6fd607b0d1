package outbox

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

// runs implements RunService. It only reads the store, and so works on a full
// disk: what happens comes back as events, which agentbridge keeps until they
// can be stored.
type runs struct {
	store  *store.Store
	bridge pb.BridgeServiceClient
}

func (r runs) Respond(ctx context.Context, given *pb.RespondRequest) (*pb.RespondResponse, error) {
	request, open, err := r.store.Request(ctx, given.GetAppSessionId(), given.GetRequestId())
	if err == nil && open {
		request, err = r.answer(ctx, request, given)
	}
	if err != nil {
		return nil, err
	}
	return &pb.RespondResponse{
		Decision:  request.GetDecision(),
		Answers:   request.GetAnswers(),
		Expired:   request.GetDecision() == pb.Decision_DECISION_UNSPECIFIED,
		Overruled: !agrees(request, given),
	}, nil
}

// answer offers an answer to a request that is stored as open, and returns the request
// as it has ended. It has no decision if it expired.
func (r runs) answer(ctx context.Context, request *pb.Request, given *pb.RespondRequest) (*pb.Request, error) {
	if err := checkAnswers(request, given); err != nil {
		return nil, err
	}
	sessionID, requestID := given.GetAppSessionId(), given.GetRequestId()
	answered, err := r.bridge.Answer(ctx, &pb.AnswerRequest{RequestId: requestID, Decision: given.GetDecision(), Answers: given.GetAnswers()})
	if err != nil {
		return nil, err
	}
	awaitStored(ctx, r.store, sessionID, func() (bool, error) {
		_, open, err := r.store.Request(ctx, sessionID, requestID)
		return !open, err
	})
	if first := answered.GetFirst(); first != nil {
		request.Decision = first.GetDecision()
		request.Answers = api.RecordedAnswers(request, first.GetDecision(), first.GetAnswers())
		return request, nil
	}
	// agentbridge forgets an answer only once it is stored.
	request, _, err = r.store.Request(ctx, sessionID, requestID)
	return request, err
}

// agrees reports whether a request has ended as an answer would have ended it.
func agrees(ended *pb.Request, given *pb.RespondRequest) bool {
	effect := func(decision pb.Decision) pb.Decision {
		if decision == pb.Decision_DECISION_ALLOW_ALWAYS && len(ended.GetAlwaysRules()) == 0 {
			return pb.Decision_DECISION_ALLOW
		}
		return decision
	}
	return effect(ended.GetDecision()) == effect(given.GetDecision()) &&
		maps.Equal(ended.GetAnswers(), api.RecordedAnswers(ended, given.GetDecision(), given.GetAnswers()))
}

func checkAnswers(request *pb.Request, response *pb.RespondRequest) error {
	if response.GetDecision() == pb.Decision_DECISION_DENY {
		return nil
	}
	questions := request.GetQuestionnaire().GetQuestions()
	for _, question := range questions {
		if strings.TrimSpace(response.GetAnswers()[question.GetId()]) == "" {
			return fault.Invalid.Because(reason.InvalidAnswers, "The question with id %q needs an answer: %s", question.GetId(), question.GetText())
		}
	}
	if len(response.GetAnswers()) > len(questions) {
		return fault.Invalid.Because(reason.InvalidAnswers, "There are more answers than the request has questions.")
	}
	return nil
}

func (r runs) Interrupt(ctx context.Context, request *pb.InterruptRequest) (*pb.InterruptResponse, error) {
	sessionID, runID := request.GetAppSessionId(), request.GetRunId()
	epoch, err := r.store.RunEpoch(ctx, sessionID, runID)
	if err != nil || epoch == "" {
		return new(pb.InterruptResponse), err
	}
	if _, err := r.bridge.StopRun(ctx, &pb.StopRunRequest{Epoch: epoch, SessionId: sessionID, RunId: runID}); err != nil {
		return nil, err
	}
	awaitStored(ctx, r.store, sessionID, func() (bool, error) {
		epoch, err := r.store.RunEpoch(ctx, sessionID, runID)
		return epoch == "", err
	})
	return new(pb.InterruptResponse), nil
}

func (r runs) StopBackground(ctx context.Context, request *pb.StopBackgroundRequest) (*pb.StopBackgroundResponse, error) {
	sessionID := request.GetAppSessionId()
	var session *pb.Session
	stopped := func() (_ bool, err error) {
		session, err = r.store.Session(ctx, sessionID)
		return !slices.Contains(session.GetBackgroundRunIds(), request.GetRunId()), err
	}
	if done, err := stopped(); done || err != nil {
		return new(pb.StopBackgroundResponse), err
	}
	if session.GetActiveRun() != nil {
		return nil, fault.Conflict.Because(reason.RunInProgress, "Stop the run in progress first.")
	}
	if _, err := r.bridge.EndSession(ctx, &pb.EndSessionRequest{SessionId: sessionID}); err != nil {
		return nil, err
	}
	awaitStored(ctx, r.store, sessionID, stopped)
	return new(pb.StopBackgroundResponse), nil
}

func (r runs) PauseRuns(_ *pb.PauseRunsRequest, stream pb.RunService_PauseRunsServer) error {
	if err := r.store.Pause(stream.Context()); err != nil {
		return err
	}
	if err := stream.Send(new(pb.PauseRunsResponse)); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}
