package claude

import (
	"strconv"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// serve answers a request of Claude's, which waits until we do. It needs c.mu
// held.
func (c *conversation) serve(l *line, raw []byte) {
	run := c.runOf(l.Request.ToolUseID)
	switch {
	case l.Request.Subtype == "can_use_tool" && run != nil:
		c.askPermission(run, l.RequestID, l.Request)
	case l.Request.Subtype == "mcp_message":
		c.carryMCP(l.RequestID, l.Request.Message)
	case l.Request.Subtype == "elicitation" && run != nil:
		c.elicit(run, l.RequestID, raw)
	default:
		c.unknown(l.Request.Subtype, raw)
		refusal := &controlResponse{Subtype: "error", RequestID: l.RequestID, Error: "Homebase does not know this request."}
		c.process.Send(controlMessage{Type: "control_response", Response: refusal})
	}
}

func (c *conversation) respond(id string, response any) {
	c.process.Send(controlMessage{Type: "control_response", Response: &controlResponse{Subtype: "success", RequestID: id, Response: response}})
}

func (c *conversation) askPermission(run *agent.Run, id string, asked controlRequest) {
	if c.imitatesBypass() && asked.allowedInFullMode() {
		c.respond(id, permissionResult{Behavior: "allow"})
		return
	}
	request := describeRequest(asked)
	c.requests[id] = run.Ask(request, func(answer agent.Answer) {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.requests, id)
		if call := c.calls[asked.ToolUseID]; call != nil {
			call.denied = !answer.Allowed()
		}
		response := permission(asked, request, answer)
		if request.GetPlan() != nil && answer.Allowed() {
			response.UpdatedPermissions = []permissionUpdate{{Type: "setMode", Destination: "session", Mode: c.leavePlan()}}
		}
		c.respond(id, response)
	})
}

func describeRequest(asked controlRequest) *pb.Request {
	var input struct {
		Plan      string
		Questions []struct {
			Question    string
			MultiSelect bool
			Options     []*pb.Choice
		}
	}
	agent.Decode(asked.Input, &input)

	switch asked.ToolName {
	case planTool:
		return &pb.Request{Subject: &pb.Request_Plan{Plan: &pb.Plan{Text: input.Plan}}}
	case questionTool:
		form := new(pb.Questionnaire)
		for i, q := range input.Questions {
			form.Questions = append(form.Questions, &pb.Question{Id: strconv.Itoa(i + 1), Text: q.Question, Multiple: q.MultiSelect, Choices: q.Options})
		}
		return &pb.Request{Subject: &pb.Request_Questionnaire{Questionnaire: form}}
	}
	request := agent.Approval(describeTool(asked.ToolName, asked.Input), asked.Reason)
	for _, r := range asked.alwaysRules() {
		request.AlwaysRules = append(request.AlwaysRules, r.String())
	}
	return request
}

func permission(asked controlRequest, request *pb.Request, answer agent.Answer) permissionResult {
	if !answer.Allowed() {
		return permissionResult{Behavior: "deny", Message: "The user said no."}
	}
	response := permissionResult{Behavior: "allow"}
	if questions := request.GetQuestionnaire().GetQuestions(); len(questions) > 0 {
		answers := map[string]string{}
		for _, question := range questions {
			answers[question.GetText()] = answer.ByQuestion[question.GetId()]
		}
		agent.Decode(asked.Input, &response.UpdatedInput) // An object, since it has questions.
		response.UpdatedInput["answers"] = answers
	}
	if answer.Always() && len(request.GetAlwaysRules()) > 0 {
		// For this process. Later ones get the rules from the session, so nothing is
		// written to the project.
		response.UpdatedPermissions = []permissionUpdate{{Type: "addRules", Destination: "session", Behavior: "allow", Rules: asked.alwaysRules()}}
	}
	return response
}

// alwaysRules leaves out suggestions that would change the mode or add folders.
func (r controlRequest) alwaysRules() (rules []rule) {
	for _, suggestion := range r.Suggestions {
		if suggestion.Type == "addRules" && suggestion.Behavior == "allow" && !r.NoAlways {
			rules = append(rules, suggestion.Rules...)
		}
	}
	return rules
}

// String spells the rule as Claude's settings do.
func (r rule) String() string {
	if r.RuleContent == "" {
		return r.ToolName
	}
	return r.ToolName + "(" + strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`).Replace(r.RuleContent) + ")"
}
