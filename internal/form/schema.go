package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxFields is how many answers run.respond takes.
const maxFields = 64

var errFieldKind = errors.New("is not a text, a number, a boolean or a choice")

// A field is one property of a form's schema, which MCP keeps to a flat part of JSON Schema.
type field struct {
	Type, Format, Title, Description string
	Default                          any
	Minimum, Maximum                 *float64
	MinLength, MaxLength             *float64
	MinItems, MaxItems               *float64
	options
	Items options
}

// options are a field's choices, in any of MCP's spellings.
type options struct {
	Enum, EnumNames []string
	OneOf, AnyOf    []struct {
		Const *string
		Title string
	}
}

var formats = map[string]pb.AnswerType{
	"email":     pb.AnswerType_ANSWER_TYPE_EMAIL,
	"uri":       pb.AnswerType_ANSWER_TYPE_URI,
	"date":      pb.AnswerType_ANSWER_TYPE_DATE,
	"date-time": pb.AnswerType_ANSWER_TYPE_DATE_TIME,
}

// parseSchema returns a question for each field, and the names of the required ones.
func parseSchema(raw json.RawMessage) (questions []*pb.Question, required []string, err error) {
	var schema struct {
		Properties json.RawMessage
		Required   []string
	}
	if len(raw) > 0 && json.Unmarshal(raw, &schema) != nil {
		return nil, nil, errors.New("its form is not a schema")
	}
	if schema.Properties == nil {
		return nil, nil, nil
	}
	// A map would lose the order of the fields.
	properties := json.NewDecoder(bytes.NewReader(schema.Properties))
	if start, _ := properties.Token(); start != json.Delim('{') {
		return nil, nil, errors.New("its form's fields are not an object")
	}
	for properties.More() {
		if len(questions) == maxFields {
			return nil, nil, fmt.Errorf("its form has more than %d fields", maxFields)
		}
		key, _ := properties.Token() // Unmarshal has checked the syntax.
		name := fmt.Sprint(key)
		var f field
		if err := properties.Decode(&f); err != nil {
			return nil, nil, fmt.Errorf("its field %q %w", name, errFieldKind)
		}
		question, err := f.question(name, slices.Contains(schema.Required, name))
		if err != nil {
			return nil, nil, fmt.Errorf("its field %q %w", name, err)
		}
		questions = append(questions, question)
	}
	return questions, schema.Required, nil
}

func (f field) question(name string, required bool) (*pb.Question, error) {
	q := &pb.Question{Id: name, Text: cmp.Or(f.Title, name), Description: f.Description, Optional: !required}
	switch {
	case f.Type == "string" && (f.Enum != nil || f.OneOf != nil || f.AnyOf != nil):
		q.Type, q.Choices = pb.AnswerType_ANSWER_TYPE_CHOICE, f.choices()
	case f.Type == "string":
		q.Type = cmp.Or(formats[f.Format], pb.AnswerType_ANSWER_TYPE_TEXT)
		q.Minimum, q.Maximum = f.MinLength, f.MaxLength
	case f.Type == "number":
		q.Type = pb.AnswerType_ANSWER_TYPE_NUMBER
		q.Minimum, q.Maximum = f.Minimum, f.Maximum
	case f.Type == "integer":
		q.Type = pb.AnswerType_ANSWER_TYPE_INTEGER
		q.Minimum, q.Maximum = f.Minimum, f.Maximum
	case f.Type == "boolean":
		q.Type = pb.AnswerType_ANSWER_TYPE_BOOLEAN
		q.Choices = []*pb.Choice{{Label: "Yes", Value: "true"}, {Label: "No", Value: "false"}}
	case f.Type == "array":
		q.Type, q.Choices = pb.AnswerType_ANSWER_TYPE_CHOICE, f.Items.choices()
		q.Minimum, q.Maximum = f.MinItems, f.MaxItems
		q.Multiple = true
		q.Optional = !required || q.GetMinimum() == 0 // To choose none is an answer.
	default:
		return nil, errFieldKind
	}
	if q.GetType() == pb.AnswerType_ANSWER_TYPE_CHOICE && len(q.GetChoices()) == 0 {
		return nil, errors.New("has nothing to choose from")
	}
	distinguish(q)
	q.Hint = hint(q)
	q.DefaultAnswer = spell(q, f.Default)
	if _, err := Value(q, q.GetDefaultAnswer()); err != nil {
		q.DefaultAnswer = ""
	}
	return q, nil
}

func (o options) choices() (choices []*pb.Choice) {
	add := func(value, title string) {
		choices = append(choices, &pb.Choice{Value: value, Label: cmp.Or(strings.TrimSpace(title), strings.TrimSpace(value), `""`)})
	}
	for i, value := range o.Enum {
		if i < len(o.EnumNames) {
			add(value, o.EnumNames[i])
		} else {
			add(value, "")
		}
	}
	for _, option := range slices.Concat(o.OneOf, o.AnyOf) {
		if option.Const != nil {
			add(*option.Const, option.Title)
		}
	}
	return choices
}

// distinguish changes labels by which an answer could mean two things: those that
// repeat, and in a list those that begin with another and a comma.
func distinguish(question *pb.Question) {
	counts := map[string]int{}
	for _, choice := range question.GetChoices() {
		counts[choice.GetLabel()]++
	}
	for _, choice := range question.GetChoices() {
		if counts[choice.GetLabel()] > 1 {
			choice.Label += " (" + choice.GetValue() + ")"
		}
		for i, r := range choice.GetLabel() {
			if r == ',' && question.GetMultiple() && counts[strings.TrimSpace(choice.GetLabel()[:i])] > 0 {
				choice.Label = "“" + choice.GetLabel() + "”"
				break
			}
		}
	}
}

// spell returns the answer that stands for a JSON value. It lists choices in their own order.
func spell(question *pb.Question, value any) string {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	var texts []string
	for _, value := range values {
		switch value := value.(type) {
		case float64:
			texts = append(texts, number(value))
		case string, bool:
			texts = append(texts, fmt.Sprint(value))
		}
	}
	if len(question.GetChoices()) == 0 {
		return strings.Join(texts, ", ")
	}
	var labels []string
	for _, choice := range question.GetChoices() {
		if slices.Contains(texts, choice.GetValue()) {
			labels = append(labels, choice.GetLabel())
		}
	}
	return strings.Join(labels, ", ")
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
