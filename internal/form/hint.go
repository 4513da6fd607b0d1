package form

import (
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

var typeNames = map[pb.AnswerType]string{
	pb.AnswerType_ANSWER_TYPE_TEXT:      "text",
	pb.AnswerType_ANSWER_TYPE_EMAIL:     "an email address",
	pb.AnswerType_ANSWER_TYPE_URI:       "an address such as https://example.com",
	pb.AnswerType_ANSWER_TYPE_DATE:      "a date such as 2030-12-31",
	pb.AnswerType_ANSWER_TYPE_DATE_TIME: "a time such as 2030-12-31T18:00:00+01:00",
	pb.AnswerType_ANSWER_TYPE_NUMBER:    "a number",
	pb.AnswerType_ANSWER_TYPE_INTEGER:   "a whole number",
	pb.AnswerType_ANSWER_TYPE_BOOLEAN:   "Yes or No",
	pb.AnswerType_ANSWER_TYPE_CHOICE:    "one of the choices",
}

// hint says what a question takes, in words that can follow "must be".
func hint(question *pb.Question) string {
	name, bounds := typeNames[question.GetType()], boundsText(question)
	switch {
	case question.GetMultiple() && bounds == "":
		return "any of the choices"
	case question.GetMultiple():
		return bounds + " of the choices"
	case bounds == "":
		return name
	case question.GetType() == pb.AnswerType_ANSWER_TYPE_NUMBER, question.GetType() == pb.AnswerType_ANSWER_TYPE_INTEGER:
		return name + ", " + bounds
	case strings.HasSuffix(bounds, " 1"):
		return name + ", " + bounds + " character"
	default:
		return name + ", " + bounds + " characters"
	}
}

func boundsText(question *pb.Question) string {
	minimum, maximum := number(question.GetMinimum()), number(question.GetMaximum())
	switch {
	case question.Minimum == nil && question.Maximum == nil:
		return ""
	case question.Maximum == nil:
		return "at least " + minimum
	case question.Minimum == nil:
		return "at most " + maximum
	case minimum == maximum:
		return "exactly " + minimum
	default:
		return minimum + " to " + maximum
	}
}
