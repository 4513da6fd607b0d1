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

const reviewMethod = "review/start"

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
	var listed struct{ Data []struct{ Skills []skill } }
	err = s.call(ctx, "skills/list", object{"cwds": []string{api.WorkingDirectory(workspace)}, "forceReload": true}, &listed)
	for _, folder := range listed.Data {
		skills = append(skills, folder.Skills...)
	}
	return slices.DeleteFunc(skills, func(found skill) bool {
		return !found.Enabled || found.Scope == "repo" && !loadsProject(workspace) ||
			found.Name == compactCommand || found.Name == reviewCommand || agent.NamesClear(found.Name)
	}), err
}

// An opening is the request that begins a turn.
type opening struct {
	method string
	params object
}

// interpret returns the request that a message stands for, without what its thread
// adds. With no method, it has dealt with the message itself.
func (s *server) interpret(ctx context.Context, spec *pb.RunSpec, run *agent.Run) (opening, error) {
	text, images := agent.Prompt(spec)
	name, arguments, isCommand := api.SlashCommand(text)
	switch {
	case !isCommand:
		return opening{"turn/start", object{"input": input(text, images)}}, nil
	case name == compactCommand && !spec.GetHasHistory():
		run.Delivered()
		run.Notice("There is nothing to compact yet.")
		return opening{}, nil
	case name == compactCommand:
		if arguments != "" {
			run.Notice("Codex takes no instructions for /compact.")
		}
		return opening{"thread/compact/start", object{}}, nil
	case name == reviewCommand && arguments == "":
		return opening{reviewMethod, object{"target": object{"type": "uncommittedChanges"}}}, nil
	case name == reviewCommand:
		return opening{reviewMethod, object{"target": object{"type": "custom", "instructions": arguments}}}, nil
	}

	skills, err := s.skills(ctx, spec.GetTarget().GetWorkspace())
	if i := slices.IndexFunc(skills, func(found skill) bool { return found.Name == name }); i >= 0 {
		mention := object{"type": "skill", "name": name, "path": skills[i].Path}
		return opening{"turn/start", object{"input": append(input(strings.TrimSpace("$"+name+" "+arguments), images), mention)}}, nil
	}
	if err == nil && slices.Contains(strings.Fields(terminalCommands), name) {
		run.Delivered() // Sending it again would do no good.
		return opening{}, agent.TerminalOnly(title, name)
	}
	return opening{"turn/start", object{"input": input(text, images)}}, err
}

func input(text string, images []*pb.Attachment) []object {
	parts := []object{{"type": "text", "text": text}}
	for _, image := range images {
		parts = append(parts, object{"type": "localImage", "path": image.GetPath()})
	}
	return parts
}
