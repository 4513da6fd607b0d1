package outbox

import (
	"context"
	"slices"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/turn"
)

// These methods only read the database, and so work on a full disk: what happens comes
// back as events, which agentbridge keeps until they can be stored.

func (s *service) Respond(ctx context.Context, answer *pb.RespondRequest) (*pb.RespondResponse, error) {
	row, err := store.Query(ctx, s.db, answer, turn.Request)
	if err != nil {
		return nil, err
	}
	request := row.GetRequest()
	if !api.Unfinished(row) {
		return turn.Result(request, answer), nil
	}
	if err := turn.CheckAnswer(request, answer); err != nil {
		return nil, err
	}
	answered, err := s.bridge.Answer(ctx, &pb.AnswerRequest{RequestId: answer.GetRequestId(), Decision: turn.Decision(request, answer), Answers: answer.GetAnswers()})
	if err != nil {
		return nil, err
	}
	s.awaitStored(ctx, answer.GetAppSessionId(), func() (bool, error) {
		row, err := store.Query(ctx, s.db, answer, turn.Request)
		return !api.Unfinished(row), err
	})
	if first := answered.GetFirst(); first != nil {
		request.Decision = first.GetDecision()
		request.Answers = api.RecordedAnswers(request, first.GetDecision(), first.GetAnswers())
		return turn.Result(request, answer), nil
	}
	// agentbridge forgets an answer only once it is stored.
	row, err = store.Query(ctx, s.db, answer, turn.Request)
	return turn.Result(row.GetRequest(), answer), err
}

func (s *service) Interrupt(ctx context.Context, request *pb.InterruptRequest) (*pb.InterruptResponse, error) {
	run := turn.Run{SessionID: request.GetAppSessionId(), ID: request.GetRunId()}
	epoch, err := store.Read(ctx, s.db, run.Epoch)
	if err != nil || epoch == "" {
		return new(pb.InterruptResponse), err
	}
	if _, err := s.bridge.StopRun(ctx, &pb.StopRunRequest{Epoch: epoch, SessionId: run.SessionID, RunId: run.ID}); err != nil {
		return nil, err
	}
	s.awaitStored(ctx, run.SessionID, func() (bool, error) {
		epoch, err := store.Read(ctx, s.db, run.Epoch)
		return epoch == "", err
	})
	return new(pb.InterruptResponse), nil
}

func (s *service) StopBackground(ctx context.Context, request *pb.StopBackgroundRequest) (*pb.StopBackgroundResponse, error) {
	sessionID := request.GetAppSessionId()
	var current *pb.Session
	stopped := func() (_ bool, err error) {
		current, err = store.Query(ctx, s.db, sessionID, session.View)
		return !slices.Contains(current.GetBackgroundRunIds(), request.GetRunId()), err
	}
	if done, err := stopped(); done || err != nil {
		return new(pb.StopBackgroundResponse), err
	}
	if current.GetActiveRun() != nil {
		return nil, fault.Conflict.Because(reason.RunInProgress, "Stop the run in progress first.")
	}
	if _, err := s.bridge.EndSession(ctx, &pb.EndSessionRequest{SessionId: sessionID}); err != nil {
		return nil, err
	}
	s.awaitStored(ctx, sessionID, stopped)
	return new(pb.StopBackgroundResponse), nil
}

func (s *service) PauseRuns(_ *pb.PauseRunsRequest, stream pb.RunService_PauseRunsServer) error {
	if err := s.drain.Pause(stream.Context()); err != nil {
		return err
	}
	if err := stream.Send(new(pb.PauseRunsResponse)); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}
