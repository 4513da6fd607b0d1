package outbox

import (
	"context"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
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

func (r runs) Respond(ctx context.Context, response *pb.RespondRequest) (*pb.RespondResponse, error) {
	sessionID, requestID := response.GetAppSessionId(), response.GetRequestId()
	request, err := r.store.PendingRequest(ctx, sessionID, requestID)
	if err != nil || request == nil {
		return new(pb.RespondResponse), err
	}
	if err := checkAnswers(request, response); err != nil {
		return nil, err
	}
	_, err = r.bridge.Answer(ctx, &pb.AnswerRequest{RequestId: requestID, Decision: response.GetDecision(), Answers: response.GetAnswers()})
	if err != nil {
		return nil, err
	}
	awaitStored(ctx, r.store, sessionID, func() (bool, error) {
		request, err := r.store.PendingRequest(ctx, sessionID, requestID)
		return request == nil, err
	})
	return new(pb.RespondResponse), nil
}

func checkAnswers(request *pb.Request, response *pb.RespondRequest) error {
	if response.GetDecision() == pb.Decision_DECISION_DENY {
		return nil
	}
	questions := request.GetQuestionnaire().GetQuestions()
	for _, question := range questions {
		if strings.TrimSpace(response.GetAnswers()[question.GetId()]) == "" {
			return fault.Invalid.Because("INVALID_ANSWERS", "The question with id %q needs an answer: %s", question.GetId(), question.GetText())
		}
	}
	if len(response.GetAnswers()) > len(questions) {
		return fault.Invalid.Because("INVALID_ANSWERS", "There are more answers than the request has questions.")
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
		return nil, fault.Conflict.Because("RUN_IN_PROGRESS", "Stop the run in progress first.")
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
