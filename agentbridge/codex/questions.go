package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A question is a request for the user, and how Codex wants its answer.
type question struct {
	request *pb.Request
	reply   func(agent.Answer) object
}

func verdict(answer agent.Answer) string {
	if answer.Allowed() {
		return "accept"
	}
	return "decline"
}

func decision(answer agent.Answer) object { return object{"decision": verdict(answer)} }

func commandApproval(p *params, mode pb.PermissionMode) question {
	command := &pb.Command{CommandLine: script(p.Command), Directory: p.Cwd}
	request := agent.Approval(agent.CommandRow(command), p.Reason)
	switch {
	case p.NetworkApprovalContext != nil:
		request.Reason = strings.TrimSpace("It wants to connect to " + p.NetworkApprovalContext.Host + ". " + p.Reason)
	case p.AdditionalPermissions != nil:
		wanted := toolRow("", p.AdditionalPermissions).GetToolCall().GetInput()
		request.Reason = strings.TrimSpace("It wants these permissions: " + wanted + ". " + p.Reason)
	case len(p.ProposedExecpolicyAmendment) == 0:
		// Codex offers no "always" either, as when one of the user's rules says to ask.
	case cmp.Or(p.Kind, "command") == "command":
		rule := fmt.Sprintf("Run %q in %s", command.GetCommandLine(), p.Cwd)
		// In the other modes, Codex asks only in order to leave the sandbox.
		if mode != pb.PermissionMode_PERMISSION_MODE_ASK || p.Reason != "" {
			rule += ", outside the sandbox"
		}
		request.AlwaysRules = []string{rule}
	}
	return question{request, decision}
}

func editApproval(p *params, edit item) question {
	request := agent.Approval(agent.FileChangeRow(edit.fileChange()), p.Reason)
	if p.Reason != "" || p.GrantRoot != "" {
		return question{request, decision} // It wants more than the edit, such as to leave the sandbox.
	}
	for _, file := range request.GetFileChange().GetFiles() {
		request.AlwaysRules = append(request.AlwaysRules, "Edit "+file.GetPath())
		if file.GetMovedTo() != "" {
			request.AlwaysRules = append(request.AlwaysRules, "Edit "+file.GetMovedTo())
		}
	}
	return question{request, decision}
}

func permissionsApproval(p *params) question {
	return question{agent.Approval(toolRow("request_permissions", p.Permissions), p.Reason), func(answer agent.Answer) object {
		if answer.Allowed() {
			return object{"permissions": p.Permissions, "scope": "turn"}
		}
		return object{"permissions": object{}, "scope": "turn"}
	}}
}

// toolApproval is a form with no fields, which is how Codex asks about MCP tools.
func toolApproval(p *params) question {
	return question{agent.Approval(toolRow(p.ServerName, p.Meta.ToolParams), p.Message), func(answer agent.Answer) object {
		return object{"action": verdict(answer), "content": object{}}
	}}
}

func questionnaire(p *params) question {
	form := new(pb.Questionnaire)
	for _, q := range p.Questions {
		form.Questions = append(form.Questions, &pb.Question{Id: q.ID, Text: q.Question, Secret: q.IsSecret, Choices: q.Options})
	}
	return question{&pb.Request{Subject: &pb.Request_Questionnaire{Questionnaire: form}}, func(answer agent.Answer) object {
		answers := object{}
		for id, text := range answer.ByQuestion {
			if answer.Allowed() {
				answers[id] = object{"answers": []string{text}}
			}
		}
		return object{"answers": answers}
	}}
}
