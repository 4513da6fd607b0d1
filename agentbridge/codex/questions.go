package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A question is a request for the user, and how Codex wants its answer.
type question struct {
	request *pb.Request
	result  func(agent.Answer) any
}

type approvalResult struct {
	Decision string `json:"decision"`
}

func verdict(answer agent.Answer) string {
	if answer.Allowed() {
		return "accept"
	}
	return "decline"
}

func decision(answer agent.Answer) any { return approvalResult{verdict(answer)} }

type commandApproval struct {
	Kind, Reason, Command, Cwd string
	NetworkApprovalContext     *struct{ Host string }
	AdditionalPermissions      any
	// ProposedExecpolicyAmendment is the rule that Codex's terminal would offer to save.
	ProposedExecpolicyAmendment []string
}

func (p commandApproval) question(mode pb.PermissionMode) question {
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

type editApproval struct{ Reason, GrantRoot string }

func (p editApproval) question(edit item) question {
	request := agent.Approval(edit.editRow(), p.Reason)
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

type permissionsApproval struct {
	Reason      string
	Permissions json.RawMessage
}

type permissionsResult struct {
	Permissions any    `json:"permissions"`
	Scope       string `json:"scope"`
}

func (p permissionsApproval) question() question {
	return question{agent.Approval(toolRow("request_permissions", p.Permissions), p.Reason), func(answer agent.Answer) any {
		if answer.Allowed() {
			return permissionsResult{p.Permissions, "turn"}
		}
		return permissionsResult{none{}, "turn"}
	}}
}

type questionnaire struct {
	Questions []struct {
		ID, Question string
		IsSecret     bool
		Options      []*pb.Choice
	}
}

// answers has the shape both of a questionnaire's result and of each answer in it.
type answers[T any] struct {
	Answers T `json:"answers"`
}

func (p questionnaire) question() question {
	form := new(pb.Questionnaire)
	for _, q := range p.Questions {
		form.Questions = append(form.Questions, &pb.Question{Id: q.ID, Text: q.Question, Secret: q.IsSecret, Choices: q.Options})
	}
	return question{&pb.Request{Subject: &pb.Request_Questionnaire{Questionnaire: form}}, func(answer agent.Answer) any {
		byID := map[string]answers[[]string]{}
		for id, text := range answer.ByQuestion {
			if answer.Allowed() {
				byID[id] = answers[[]string]{[]string{text}}
			}
		}
		return answers[any]{byID}
	}}
}
