package form

import (
	"errors"
	"math"
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxExactInteger is the largest that JSON's readers do not round.
const maxExactInteger = 1<<53 - 1

// Value returns the JSON value that an answer stands for, or nil if it is empty and may
// be. Its error reads on from the question's name.
func Value(question *pb.Question, answer string) (any, error) {
	if strings.TrimSpace(answer) == "" {
		if question.GetOptional() {
			return nil, nil
		}
		return nil, errors.New("needs an answer")
	}
	value, ok := parse(question, answer)
	if !ok || !withinBounds(question, value) {
		return nil, errors.New("must be " + question.GetHint())
	}
	return value, nil
}

func parse(question *pb.Question, answer string) (value any, ok bool) {
	trimmed := strings.TrimSpace(answer)
	switch question.GetType() {
	case pb.AnswerType_ANSWER_TYPE_EMAIL:
		address, err := mail.ParseAddress(trimmed)
		return trimmed, err == nil && address.Address == trimmed
	case pb.AnswerType_ANSWER_TYPE_URI:
		address, err := url.Parse(trimmed)
		return trimmed, err == nil && address.IsAbs() && !strings.ContainsFunc(trimmed, unicode.IsSpace)
	case pb.AnswerType_ANSWER_TYPE_DATE:
		_, err := time.Parse(time.DateOnly, trimmed)
		return trimmed, err == nil
	case pb.AnswerType_ANSWER_TYPE_DATE_TIME:
		// Parse takes spellings that RFC 3339 does not, such as an hour of one digit.
		moment, err := time.Parse(time.RFC3339, trimmed)
		return moment.Format(time.RFC3339Nano), err == nil
	case pb.AnswerType_ANSWER_TYPE_NUMBER:
		n, err := strconv.ParseFloat(trimmed, 64)
		return n, err == nil && math.Abs(n) <= math.MaxFloat64
	case pb.AnswerType_ANSWER_TYPE_INTEGER:
		n, err := strconv.ParseFloat(trimmed, 64)
		return n, err == nil && n == math.Trunc(n) && math.Abs(n) <= maxExactInteger
	case pb.AnswerType_ANSWER_TYPE_BOOLEAN:
		chosen, ok := choose(question, trimmed)
		return chosen == "true", ok
	case pb.AnswerType_ANSWER_TYPE_CHOICE:
		if question.GetMultiple() {
			return chooseSeveral(question, trimmed)
		}
		return choose(question, trimmed)
	default:
		return answer, true
	}
}

func withinBounds(question *pb.Question, value any) bool {
	var size float64
	switch value := value.(type) {
	case float64:
		size = value
	case string:
		size = float64(utf8.RuneCountInString(value))
	case []string:
		size = float64(len(value))
	}
	return (question.Minimum == nil || size >= question.GetMinimum()) && (question.Maximum == nil || size <= question.GetMaximum())
}

// names are the ways to name a choice, in order of precedence.
var names = []func(*pb.Choice) string{
	(*pb.Choice).GetLabel,
	(*pb.Choice).GetValue,
	func(c *pb.Choice) string { return strings.ToLower(c.GetLabel()) },
}

// choose returns the value of the choice that an answer names.
func choose(question *pb.Question, answer string) (value string, ok bool) {
	for _, name := range names {
		for _, choice := range question.GetChoices() {
			if name(choice) == answer {
				return choice.GetValue(), true
			}
		}
	}
	return "", false
}

// chooseSeveral reads a list that is separated by commas.
func chooseSeveral(question *pb.Question, list string) (values []string, ok bool) {
	for list != "" {
		choice, rest := cutChoice(question, list)
		if choice == nil {
			return nil, false
		}
		if !slices.Contains(values, choice.GetValue()) {
			values = append(values, choice.GetValue())
		}
		list = rest
	}
	return values, true
}

// cutChoice takes the first choice off a list. It cannot cut at a comma, since a name may hold one.
func cutChoice(question *pb.Question, list string) (first *pb.Choice, rest string) {
	for _, name := range names {
		for _, choice := range question.GetChoices() {
			rest, found := strings.CutPrefix(list, name(choice))
			if !found {
				continue
			}
			rest, more := strings.CutPrefix(strings.TrimSpace(rest), ",")
			if more || rest == "" {
				return choice, strings.TrimSpace(rest)
			}
		}
	}
	return nil, ""
}
