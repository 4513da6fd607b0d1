// Package browse has the commands that open, download or read a file or a web page.
package browse

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/filename"
)

// Open returns `homebase open`.
func Open() *cobra.Command {
	command := &cobra.Command{
		Use:         "open [PATH | URL]",
		Short:       "Open the web client, or a file, folder or web article in it",
		Annotations: cli.LocalOnly("it signs in a browser on the computer itself; pair a browser instead, or download a file with `get`"),
		Long: "Open the web client, signed in, or a file, folder or web article in it.\n" +
			"It also prints a link, which signs one more browser in within 10 minutes.",
		Example: "  homebase open\n  homebase open coverage/index.html\n  homebase open https://go.dev/blog/pipelines",
		Args:    cobra.MaximumNArgs(1),
	}
	session := sessionFlag(command)
	noOpen := command.Flags().Bool("no-open", false, "only print the link")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		route, err := route(ctx, e, c, *session, strings.Join(args, ""))
		if err != nil {
			return err
		}
		status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
		if err != nil {
			return err
		}
		page := status.GetUrl() + route.String()
		link, err := SignInLink(e, page)
		if err != nil {
			return err
		}
		if !*noOpen {
			LaunchBrowser(e, page)
		}
		if e.JSON {
			return e.Out.Encode(view.Fields{"url": link})
		}
		e.Out.Line(view.Plain, "%s", link)
		return SuggestTunnel(ctx, e, e.Err, status.GetUrl())
	})
	return command
}

// route returns where the web client shows a path, a web page or, for "", its start.
func route(ctx context.Context, e *cli.Env, c *client.Client, sessionPrefix, target string) (*url.URL, error) {
	if scheme, _, ok := strings.Cut(strings.ToLower(target), "://"); ok && (scheme == "http" || scheme == "https") {
		return &url.URL{Path: "/view", RawQuery: url.Values{"pane": {"read"}, "url": {target}}.Encode()}, nil
	}
	route := &url.URL{Path: "/"}
	if sessionPrefix != "" {
		session, err := c.FindSession(ctx, sessionPrefix)
		if err != nil {
			return nil, err
		}
		route.Path = "/s/" + session.GetId()
	}
	if target == "" {
		return route, nil
	}
	worktree, path, err := locate(ctx, e, c, sessionPrefix, target)
	if err == nil {
		path, err = relativeTo(worktree, filename.Unescape(path))
	}
	if err != nil {
		return nil, err
	}
	query := url.Values{"pane": {"files"}, "path": {filename.Escape(path)}}
	if sessionPrefix == "" {
		route.Path = "/view"
		query.Set("dir", worktree)
	}
	route.RawQuery = query.Encode()
	return route, nil
}

// relativeTo makes a path relative if it leads into the worktree, which itself is "".
func relativeTo(worktree, path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.NotFound.Because(reason.FileNotFound, "There is no file at %s.", path)
	} else if err != nil || resolved == worktree {
		return "", err
	}
	if inside, err := filepath.Rel(worktree, resolved); err == nil && filepath.IsLocal(inside) {
		return inside, nil
	}
	return resolved, nil
}
