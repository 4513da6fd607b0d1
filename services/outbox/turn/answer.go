package turn

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/form"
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

// Decision returns what an answer decides for a request. Only an MCP server tells a
// cancel from a no.
func Decision(request *pb.Request, answer *pb.RespondRequest) pb.Decision {
	if answer.GetDecision() == pb.Decision_DECISION_CANCEL && request.GetQuestionnaire().GetElicitation() == nil {
		return pb.Decision_DECISION_DENY
	}
	return answer.GetDecision()
}

// CheckAnswer refuses an answer that does not fit a request's questions.
func CheckAnswer(request *pb.Request, answer *pb.RespondRequest) error {
	if !api.Allows(answer.GetDecision()) {
		return nil
	}
	questions := request.GetQuestionnaire().GetQuestions()
	for _, id := range slices.Sorted(maps.Keys(answer.GetAnswers())) {
		if !slices.ContainsFunc(questions, func(question *pb.Question) bool { return question.GetId() == id }) {
			return fault.Invalid.Because(reason.InvalidAnswers, "The request has no question with id %q.", id)
		}
	}
	for _, question := range questions {
		if _, err := form.Value(question, api.AnswerTo(question, answer.GetAnswers())); err != nil {
			return fault.Invalid.Because(reason.InvalidAnswers, "%q (id %q) %v.", question.GetText(), question.GetId(), err)
		}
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
	agrees := effect(ended.GetDecision()) == effect(Decision(ended, answer)) &&
		maps.Equal(ended.GetAnswers(), api.RecordedAnswers(ended, answer.GetDecision(), answer.GetAnswers()))
	return &pb.RespondResponse{
		Decision:  ended.GetDecision(),
		Answers:   ended.GetAnswers(),
		Expired:   ended.GetDecision() == pb.Decision_DECISION_UNSPECIFIED,
		Overruled: !agrees,
	}
}
