package cli

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) openCommand() *cobra.Command {
	var (
		session string
		noOpen  bool
	)
	command := &cobra.Command{
		Use:   "open [PATH | URL]",
		Short: "Open the web client, or a file, folder or web article in it",
		Long: "Open the web client, signed in, or a file, folder or web article in it.\n" +
			"It also prints a link, which signs one more browser in within 10 minutes.",
		Example: "  homebase open\n  homebase open coverage/index.html\n  homebase open https://go.dev/blog/pipelines",
		Args:    cobra.MaximumNArgs(1),
	}
	a.addPathFlag(command, &session)
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		route, err := c.route(ctx, session, strings.Join(args, ""))
		if err != nil {
			return err
		}
		status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
		if err != nil {
			return err
		}
		page := status.GetUrl() + route.String()
		link, err := a.signInLink(page)
		if err != nil {
			return err
		}
		if !noOpen {
			a.launchBrowser(page)
		}
		if a.json {
			return a.out.Object(view.Fields{"url": link})
		}
		a.out.Line(view.Plain, "%s", link)
		return a.suggestTunnel(ctx, a.err, status.GetUrl())
	})
	return command
}

// route returns where the web client shows a path, a web page or, for "", its start.
func (c *client) route(ctx context.Context, sessionPrefix, target string) (*url.URL, error) {
	if scheme, _, ok := strings.Cut(strings.ToLower(target), "://"); ok && (scheme == "http" || scheme == "https") {
		return &url.URL{Path: "/view", RawQuery: url.Values{"pane": {"read"}, "url": {target}}.Encode()}, nil
	}
	route, query := &url.URL{Path: "/"}, url.Values{"pane": {"files"}}
	if sessionPrefix != "" {
		session, err := c.session(ctx, sessionPrefix)
		if err != nil {
			return nil, err
		}
		route.Path = "/s/" + session.GetId()
	}
	if target == "" {
		return route, nil
	}
	worktree, path, err := c.locate(ctx, sessionPrefix, target)
	if err == nil {
		path, err = asSeenFrom(worktree, path)
	}
	if err != nil {
		return nil, err
	}
	if query.Set("path", path); sessionPrefix == "" {
		route.Path = "/view"
		query.Set("dir", worktree)
	}
	route.RawQuery = query.Encode()
	return route, nil
}

// asSeenFrom makes a path relative if it leads into the worktree, which itself is "".
func asSeenFrom(worktree, path string) (string, error) {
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

// opener returns what gives the command that shows a file of a session's worktree.
func (a *app) opener(session *pb.Session) func(path string) string {
	return func(path string) string {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		verb := "open"
		if a.remote != "" {
			verb = "get"
		}
		return a.hint("%s --session %s %s", verb, view.ShortID(session.GetId()), shellquote.Join(path))
	}
}
