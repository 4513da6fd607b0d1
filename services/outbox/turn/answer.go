package turn

import (
	"database/sql"
	"maps"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Request returns the row of a request, which is unfinished while it waits for an answer.
func Request(tx *store.Tx, answer *pb.RespondRequest) (*pb.Row, error) {
	if _, err := session.Get(tx, answer.GetAppSessionId()); err != nil {
		return nil, err
	}
	row, err := timeline.Find(tx, answer.GetAppSessionId(), answer.GetRequestId())
	if err == nil && row.GetRequest() == nil {
		err = sql.ErrNoRows
	}
	return row.Row, store.OrNotFound(err, reason.RequestNotFound, "request", answer.GetRequestId())
}

// CheckAnswer refuses an answer that does not fit a request's questions.
func CheckAnswer(request *pb.Request, answer *pb.RespondRequest) error {
	if answer.GetDecision() == pb.Decision_DECISION_DENY {
		return nil
	}
	questions := request.GetQuestionnaire().GetQuestions()
	for _, question := range questions {
		if strings.TrimSpace(answer.GetAnswers()[question.GetId()]) == "" {
			return fault.Invalid.Because(reason.InvalidAnswers, "The question with id %q needs an answer: %s", question.GetId(), question.GetText())
		}
	}
	if len(answer.GetAnswers()) > len(questions) {
		return fault.Invalid.Because(reason.InvalidAnswers, "There are more answers than the request has questions.")
	}
	return nil
}

// Result tells whoever gave an answer how the request has ended.
func Result(ended *pb.Request, answer *pb.RespondRequest) *pb.RespondResponse {
	effect := func(decision pb.Decision) pb.Decision {
		if decision == pb.Decision_DECISION_ALLOW_ALWAYS && len(ended.GetAlwaysRules()) == 0 {
			return pb.Decision_DECISION_ALLOW
		}
		return decision
	}
	agrees := effect(ended.GetDecision()) == effect(answer.GetDecision()) &&
		maps.Equal(ended.GetAnswers(), api.RecordedAnswers(ended, answer.GetDecision(), answer.GetAnswers()))
	return &pb.RespondResponse{
		Decision:  ended.GetDecision(),
		Answers:   ended.GetAnswers(),
		Expired:   ended.GetDecision() == pb.Decision_DECISION_UNSPECIFIED,
		Overruled: !agrees,
	}
}
