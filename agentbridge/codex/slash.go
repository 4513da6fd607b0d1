package codex

import (
	"context"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Codex's slash commands belong to its terminal interface. These two have methods.
const (
	compactCommand = "compact"
	reviewCommand  = "review"
)

// terminalCommands has the others that people are likely to try.
const terminalCommands = "agent apps copy diff exit fast feedback fork init logout mcp mention model permissions personality plan " +
	"ps quit rename resume skills status statusline theme"

type skill struct {
	Name, Description, Path, Scope string
	Enabled                        bool
}

// Commands implements agent.Adapter.
func (a *Adapter) Commands(ctx context.Context, target *pb.AgentTarget) ([]*pb.SlashCommand, error) {
	commands := []*pb.SlashCommand{
		{Name: compactCommand, Description: "Summarize the conversation to free up context"},
		{Name: reviewCommand, Description: "Review the uncommitted changes, or as instructed", ArgumentHint: "[instructions]"},
	}
	for name := range strings.FieldsSeq(terminalCommands) {
		commands = append(commands, &pb.SlashCommand{Name: name, TerminalOnly: true})
	}
	err := a.servers.use(ctx, target, func(s *server) error {
		skills, err := s.skills(ctx, target.GetWorkspace())
		for _, found := range skills {
			commands = slices.DeleteFunc(commands, func(c *pb.SlashCommand) bool { return c.GetTerminalOnly() && c.GetName() == found.Name })
			commands = append(commands, &pb.SlashCommand{Name: found.Name, Description: found.Description})
		}
		return err
	})
	return commands, err
}

// skills leaves out those of a blocked project, and those that a command hides.
func (s *server) skills(ctx context.Context, workspace *pb.Workspace) (skills []skill, err error) {
	listed, err := skillsList.call(ctx, s, skillsParams{Cwds: []string{api.WorkingDirectory(workspace)}, ForceReload: true})
	for _, folder := range listed.Data {
		skills = append(skills, folder.Skills...)
	}
	return slices.DeleteFunc(skills, func(found skill) bool {
		return !found.Enabled || found.Scope == "repo" && !loadsProject(workspace) ||
			found.Name == compactCommand || found.Name == reviewCommand || agent.NamesClear(found.Name)
	}), err
}

// interpret sets the kind and the input of the turn that a message stands for. If the kind
// is then notRequested, it has dealt with the message itself.
func (s *server) interpret(ctx context.Context, t *turn) error {
	text, images := agent.Prompt(t.spec)
	name, arguments, isCommand := api.SlashCommand(text)
	t.kind = messageTurn
	t.input = inputOf(text, images)
	switch {
	case !isCommand:
	case name == compactCommand && !t.spec.GetHasHistory():
		t.kind = notRequested
		t.run.Delivered()
		t.run.Notice("There is nothing to compact yet.")
	case name == compactCommand:
		t.kind = compactTurn
		if arguments != "" {
			t.run.Notice("Codex takes no instructions for /compact.")
		}
	case name == reviewCommand:
		t.kind, t.instructions = reviewTurn, arguments
	default:
		skills, err := s.skills(ctx, t.spec.GetTarget().GetWorkspace())
		if i := slices.IndexFunc(skills, func(found skill) bool { return found.Name == name }); i >= 0 {
			t.input = inputOf(strings.TrimSpace("$"+name+" "+arguments), images)
			t.input = append(t.input, userInput{Type: "skill", Name: name, Path: skills[i].Path})
		} else if err == nil && slices.Contains(strings.Fields(terminalCommands), name) {
			t.run.Delivered() // Sending it again would do no good.
			return agent.TerminalOnly(title, name)
		}
		return err
	}
	return nil
}

func inputOf(text string, images []*pb.Attachment) []userInput {
	parts := []userInput{{Type: "text", Text: &text}}
	for _, image := range images {
		parts = append(parts, userInput{Type: "localImage", Path: image.GetPath()})
	}
	return parts
}
