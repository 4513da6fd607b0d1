package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Suggest asks the mesh for completions. No mesh, no suggestions.
func Suggest(command *cobra.Command, find func(context.Context, *client.Client) ([]cobra.Completion, error)) ([]cobra.Completion, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	ctx, cancel := context.WithTimeout(command.Context(), AskTimeout)
	defer cancel()
	e := envOf(command)
	e.JSON = true // So that no remark lands in the line that is being typed.
	c, err := e.Dial(ctx)
	if err != nil {
		return nil, directive
	}
	defer c.Close()
	found, _ := find(ctx, c)
	return found, directive
}

// CompleteSession completes a first argument, or a flag, that names a session.
func CompleteSession(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return Suggest(command, func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		page, err := c.ListSessions(ctx, &pb.ListSessionsRequest{IdPrefix: prefix})
		for _, session := range page.GetSessions() {
			id := session.GetId()
			ids = append(ids, cobra.CompletionWithDesc(id[:max(len(prefix), len(view.ShortID(id)))], view.OneLine(session.GetTitle())))
		}
		return ids, err
	})
}

// CompleteProfile completes the name of any agent's profile.
func CompleteProfile(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return Suggest(command, func(ctx context.Context, c *client.Client) (names []cobra.Completion, err error) {
		listed, err := c.ListProfiles(ctx, new(pb.ListProfilesRequest))
		for _, profile := range listed.GetProfiles() {
			if name := cmp.Or(profile.GetName(), DefaultProfile); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names, err
	})
}

// CompleteRemote completes the name of a paired computer.
func CompleteRemote(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, _ := envOf(command).Remotes().Names()
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeThread(command *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return Suggest(command, func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		session, err := c.FindSession(ctx, JoinWords(args))
		if err != nil {
			return nil, err
		}
		listed, err := c.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: session.GetId()})
		for _, row := range listed.GetRows() {
			subagent := row.GetSubagent()
			ids = append(ids, cobra.CompletionWithDesc(view.ShortID(subagent.GetThreadId()), view.OneLine(subagent.GetTitle())))
		}
		return ids, err
	})
}
