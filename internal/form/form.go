// Package form turns what MCP calls an elicitation, a server's form or link, into a
// request for the user, and the user's answers into the values that the server expects.
package form

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// An Elicitation is a server's question, as an agent passes it on.
type Elicitation struct {
	Server, Mode, Message string
	// URL is set in the mode "url", and Schema in the mode "form", which is the default.
	URL    string
	Schema json.RawMessage
}

// A Form is an elicitation that can be shown.
type Form struct {
	Request  *pb.Request
	required []string
}

// A Result is what the server is told.
type Result struct {
	Action  string         `json:"action"`
	Content map[string]any `json:"content,omitzero"`
}

// Declined is the result of a no.
func Declined() Result { return Result{Action: "decline"} }

// Parse fails, with words for the user, if the elicitation cannot be shown as the server means it.
func (e Elicitation) Parse() (*Form, error) {
	asked := &pb.Elicitation{Server: e.Server, Message: e.Message}
	questionnaire := &pb.Questionnaire{Elicitation: asked}
	form := &Form{Request: &pb.Request{Subject: &pb.Request_Questionnaire{Questionnaire: questionnaire}}}
	var err error
	switch cmp.Or(e.Mode, "form") {
	case "form":
		questionnaire.Questions, form.required, err = parseSchema(e.Schema)
	case "url":
		asked.Url = e.URL
		asked.Host, err = hostOf(e.URL)
	default:
		err = fmt.Errorf("its mode is %q", e.Mode)
	}
	if err != nil {
		return nil, err
	}
	form.Request.Reason = strings.TrimSpace(fmt.Sprintf("The MCP server %s asks: %s %s", e.Server, e.Message, asked.GetUrl()))
	return form, nil
}

// Refusal is the notice for an elicitation that Parse has failed on.
func (e Elicitation) Refusal(cause error) string {
	return fmt.Sprintf("The MCP server %s asked a question that cannot be shown, so it was declined: %v.", e.Server, cause)
}

// hostOf returns a link's host in ASCII, where no letter passes for another.
func hostOf(link string) (string, error) {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return "", errors.New("its link is not an http or https address")
	}
	// These options map a name as browsers do, and let an IPv6 address through.
	host, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(parsed.Hostname())
	if err != nil {
		return "", fmt.Errorf("reading its link's host: %w", err)
	}
	return strings.Replace(parsed.Host, parsed.Hostname(), host, 1), nil
}

// Result puts a decision, and answers that Value has accepted, in the server's terms.
func (f *Form) Result(decision pb.Decision, answers map[string]string) Result {
	questionnaire := f.Request.GetQuestionnaire()
	switch {
	case decision == pb.Decision_DECISION_CANCEL:
		return Result{Action: "cancel"}
	case !api.Allows(decision):
		return Declined()
	case questionnaire.GetElicitation().GetUrl() != "":
		return Result{Action: "accept"}
	}
	content := map[string]any{}
	for _, question := range questionnaire.GetQuestions() {
		value, err := Value(question, api.AnswerTo(question, answers))
		if err != nil {
			return Declined()
		}
		if value == nil {
			value = f.emptyValue(question)
		}
		if value != nil {
			content[question.GetId()] = value
		}
	}
	return Result{Action: "accept", Content: content}
}

// emptyValue stands for an empty answer if the field must not be left out: it is
// required, or the server would put back the default that the user has cleared.
func (f *Form) emptyValue(question *pb.Question) any {
	needed := slices.Contains(f.required, question.GetId()) || question.GetDefaultAnswer() != ""
	switch {
	case !needed || question.GetMinimum() > 0:
		return nil
	case question.GetMultiple():
		return []string{}
	case question.GetType() == pb.AnswerType_ANSWER_TYPE_TEXT:
		return ""
	default:
		return nil
	}
}
