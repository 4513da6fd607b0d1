package sessions

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Search returns `homebase search`.
func Search() *cobra.Command {
	request := new(pb.SearchSessionsRequest)
	command := &cobra.Command{
		Use: "search WORD...", Short: "Find titles and messages in all sessions, the newest first", Args: cobra.MinimumNArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "Find the titles, your messages and the agents' that hold all of some words, whatever their case and accents.\n" +
			"Archived sessions are searched too. The last word may be unfinished, and double quotes enclose a phrase.",
		Example: `  homebase search flaky migra
  homebase search '"connection reset"' postgres`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().Int32VarP(&request.PageSize, "limit", "n", 50, "how many titles and how many messages to print, at most 500")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, words []string) error {
		query, err := e.Words(words)
		if err != nil {
			return err
		}
		request.Query = query
		found, err := c.SearchSessions(ctx, request)
		if err != nil {
			return err
		}
		return e.Show(found, func() { printHits(&e.Console, found) })
	})
	return cli.WithEncodingFlag(command)
}

func printHits(console *cli.Console, found *pb.SearchSessionsResponse) {
	for _, session := range found.GetSessions() {
		console.Out.Line(view.Bold, "%s  %s", view.ShortID(session.GetId()), view.Excerpt(session.GetTitle()))
	}
	if len(found.GetSessions()) > 0 && len(found.GetHits()) > 0 {
		console.Out.Line(view.Plain, "")
	}
	var previous *pb.SearchHit
	for _, hit := range found.GetHits() {
		if hit.GetAppSessionId() != previous.GetAppSessionId() || hit.GetThreadId() != previous.GetThreadId() {
			place := view.ShortID(hit.GetAppSessionId())
			if hit.GetThreadId() != "" {
				place += " --thread " + view.ShortID(hit.GetThreadId())
			}
			console.Out.Line(view.Bold, "%s  %s", view.OneLine(place), view.Excerpt(hit.GetSessionTitle()))
		}
		console.Out.Line(view.Plain, "  %s  %s", view.Moment(hit.GetCreatedAt()), view.OneLine(hit.GetExcerpt()))
		previous = hit
	}
	switch {
	case previous == nil && len(found.GetSessions()) == 0:
		console.Err.Line(view.Plain, "No title or message has all those words.")
	case found.GetNextPageToken() != "" || found.GetNextSessionsPageToken() != "":
		console.Err.Line(view.Dim, "There are more. Add a word, or raise --limit.")
	}
}
