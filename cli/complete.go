package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/home"
)

// suggest asks the mesh for completions. No mesh, no suggestions.
func (a *app) suggest(command *cobra.Command, find func(context.Context, *client) ([]cobra.Completion, error)) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	var err error
	if a.dir, err = home.Locate(); err == nil {
		ctx, cancel := context.WithTimeout(command.Context(), askTimeout)
		defer cancel()
		a.json = true // So that no remark lands in the line that is being typed.
		_ = a.withClient(ctx, func(c *client) error {
			found, err = find(ctx, c)
			return err
		})
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeSession completes a first argument, or a flag, that names a session.
func (a *app) completeSession(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.suggest(command, func(ctx context.Context, c *client) (ids []cobra.Completion, err error) {
		page, err := c.ListSessions(ctx, &pb.ListSessionsRequest{IdPrefix: prefix})
		for _, session := range page.GetSessions() {
			id := session.GetId()
			ids = append(ids, cobra.CompletionWithDesc(id[:max(len(prefix), len(view.ShortID(id)))], view.OneLine(session.GetTitle())))
		}
		return ids, err
	})
}
