package view

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/form"
)

// clearAnswer empties an answer, since an empty line keeps it.
const clearAnswer = "-"

// elicitation prints an MCP server's form or link.
func (s *Screen) elicitation(questionnaire *pb.Questionnaire) {
	asked := questionnaire.GetElicitation()
	s.Line(Yellow, "? The MCP server %s asks", OneLine(asked.GetServer()))
	s.Line(Plain, "%s", indent(Prose(asked.GetMessage())))
	if asked.GetUrl() != "" {
		s.Line(Bold, "  Open this page of %s in a browser, if you trust it:", OneLine(asked.GetHost()))
		s.Line(Plain, "  %s", OneLine(asked.GetUrl()))
	}
	for _, question := range questionnaire.GetQuestions() {
		terms := question.GetHint() + prefixed("; by default ", question.GetDefaultAnswer())
		if question.GetOptional() {
			terms += "; optional"
		}
		s.Line(Bold, "  %s (%s): %s", OneLine(question.GetText()), OneLine(question.GetId()), OneLine(terms))
		if question.GetDescription() != "" {
			s.Line(Dim, "    %s", OneLine(question.GetDescription()))
		}
		s.choices("    ", question)
	}
}

// elicit has the user answer an MCP server. Ctrl-D cancels.
func (k *Keyboard) elicit(ctx context.Context, questionnaire *pb.Questionnaire) (*pb.RespondRequest, error) {
	response, err := k.fillIn(ctx, questionnaire)
	if errors.Is(err, io.EOF) {
		return &pb.RespondRequest{Decision: pb.Decision_DECISION_CANCEL}, nil
	}
	return response, err
}

// fillIn goes through a form's fields until the user sends or drops the answers.
func (k *Keyboard) fillIn(ctx context.Context, questionnaire *pb.Questionnaire) (*pb.RespondRequest, error) {
	questions := questionnaire.GetQuestions()
	prompt := "  Accept? [y]es, [n]o, [c]ancel:"
	if questionnaire.GetElicitation().GetUrl() != "" {
		prompt = "  Have you finished there? [y]es, [n]o to decline, [c]ancel:"
	} else if len(questions) > 0 {
		prompt = "  Fill it in? [y]es, [n]o, [c]ancel:"
	}
	answers := map[string]string{}
	for {
		line, err := k.read(ctx, prompt)
		if err != nil {
			return nil, err
		}
		word := strings.ToLower(line)
		yes := word == "y" || word == "yes"
		switch {
		case word == "n", word == "no":
			return &pb.RespondRequest{Decision: pb.Decision_DECISION_DENY}, nil
		case word == "c", word == "cancel":
			return &pb.RespondRequest{Decision: pb.Decision_DECISION_CANCEL}, nil
		case yes && (len(questions) == 0 || len(answers) > 0):
			return &pb.RespondRequest{Decision: pb.Decision_DECISION_ALLOW, Answers: answers}, nil
		case yes, len(answers) > 0 && (word == "e" || word == "edit"):
			for _, question := range questions {
				answer, err := k.field(ctx, question, api.AnswerTo(question, answers))
				if err != nil {
					return nil, err
				}
				answers[question.GetId()] = answer
			}
			prompt = "  Send these answers? [y]es, [e]dit, [n]o, [c]ancel:"
		}
	}
}

// field asks until the answer fits, which saves going through a form again for one slip.
func (k *Keyboard) field(ctx context.Context, question *pb.Question, current string) (string, error) {
	prompt := "  " + Excerpt(question.GetText())
	if current != "" {
		prompt += " [" + Excerpt(current) + "]"
	}
	if current != "" && question.GetOptional() {
		prompt += " (" + clearAnswer + " for none)"
	}
	for {
		line, err := k.read(ctx, prompt+":")
		if err != nil {
			return "", err
		}
		answer := resolveChoices(line, question.GetChoices())
		switch line {
		case "":
			answer = current
		case clearAnswer:
			answer = ""
		}
		if _, err := form.Value(question, answer); err != nil {
			k.screen.Line(Red, "  It %s.", OneLine(err.Error()))
			continue
		}
		if answer != line && line != "" && answer != "" {
			k.screen.Line(Dim, "    %s", OneLine(answer)) // These are the choices that numbers stood for.
		}
		return answer, nil
	}
}
