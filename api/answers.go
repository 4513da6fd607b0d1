package api

import pb "github.com/homebase/homebase/api/homebase/v1"

// RecordedAnswers returns what is kept of the answers to a request, by question id:
// none after a denial, and no secret.
func RecordedAnswers(request *pb.Request, decision pb.Decision, given map[string]string) map[string]string {
	recorded := map[string]string{}
	for _, question := range request.GetQuestionnaire().GetQuestions() {
		if decision != pb.Decision_DECISION_DENY && !question.GetSecret() {
			recorded[question.GetId()] = given[question.GetId()]
		}
	}
	return recorded
}
