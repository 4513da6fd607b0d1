package api

import pb "github.com/homebase/homebase/api/homebase/v1"

// Allows reports whether a decision is a yes.
func Allows(decision pb.Decision) bool {
	return decision == pb.Decision_DECISION_ALLOW || decision == pb.Decision_DECISION_ALLOW_ALWAYS
}

// AnswerTo returns the answer that was given to a question, or else its default.
func AnswerTo(question *pb.Question, given map[string]string) string {
	if answer, found := given[question.GetId()]; found {
		return answer
	}
	return question.GetDefaultAnswer()
}

// RecordedAnswers returns what is kept of the answers to a request, by question id:
// none without a yes, and no secret.
func RecordedAnswers(request *pb.Request, decision pb.Decision, given map[string]string) map[string]string {
	recorded := map[string]string{}
	for _, question := range request.GetQuestionnaire().GetQuestions() {
		if Allows(decision) && !question.GetSecret() {
			recorded[question.GetId()] = AnswerTo(question, given)
		}
	}
	return recorded
}
