package cli

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// loadTimeout is how long open waits to hear what the page was kept from.
const loadTimeout = 2 * time.Second

func (a *app) openCommand() *cobra.Command {
	var (
		session string
		allow   []string
		noOpen  bool
	)
	command := &cobra.Command{
		Use:   "open PATH",
		Short: "Show an HTML document in the browser, in a sandbox",
		Long: "Show an HTML document in the browser, in a sandbox, and print its URL.\n" +
			"It can read the project's files, but for hidden ones, and reach no other site unless you allow it.",
		Args: cobra.ExactArgs(1),
	}
	a.addPathFlag(command, &session)
	command.Flags().StringArrayVar(&allow, "allow", nil, "let the page use this `origin`, such as https://cdn.example.com")
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the URL")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		worktree, path, err := c.locate(ctx, session, args[0])
		if err != nil {
			return err
		}
		id := uuid.NewString()
		opened, err := c.OpenHtml(ctx, &pb.OpenHtmlRequest{PreviewId: id, ProjectDirectory: worktree, Path: path})
		if err != nil {
			return err
		}
		for i, origin := range allow {
			allow[i] = strings.ToLower(strings.TrimSuffix(origin, "/"))
		}
		if _, err := c.AllowOrigins(ctx, &pb.AllowOriginsRequest{PreviewId: id, Origins: allow}); err != nil {
			return err
		}
		if err := a.show(opened, func() { a.out.Line(view.Plain, "%s", opened.GetUrl()) }); err != nil || noOpen {
			return err
		}
		if err := a.launchBrowser(opened.GetUrl()); err != nil {
			a.progress().Line(view.Dim, "No browser was started (%v). Open the URL on this computer.", err)
			return nil
		}
		return a.offerOrigins(ctx, c, id)
	})
	return command
}

// opener returns what gives the command that shows a file of a session's worktree.
func (a *app) opener(session *pb.Session) func(path string) string {
	return func(path string) string {
		verb := "get"
		if extension := strings.ToLower(filepath.Ext(path)); extension == ".html" || extension == ".htm" {
			verb = "open"
		}
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		return a.hint("%s --session %s %s", verb, view.ShortID(session.GetId()), shellquote.Join(path))
	}
}

// launchBrowser goes through a private file, because the URL is a secret and any
// user can read a process's arguments.
func (a *app) launchBrowser(url string) error {
	opener := os.Getenv("BROWSER")
	switch {
	case opener != "":
	case runtime.GOOS == "darwin":
		opener = "open"
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		opener = "xdg-open"
	default:
		return errors.New("there is no display")
	}
	redirect := a.dir.Data("open.html")
	if err := os.WriteFile(redirect, fmt.Appendf(nil, `<meta http-equiv="refresh" content="0; url=%s">`, html.EscapeString(url)), 0o600); err != nil {
		return err
	}
	browser := exec.Command(opener, redirect) //nolint:noctx // It is meant to outlive us.
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return browser.Start()
}

// offerOrigins explains a page that looks broken for want of a library or a font.
func (a *app) offerOrigins(ctx context.Context, c *client, id string) error {
	if !a.progress().IsTerminal() {
		return nil
	}
	pause(ctx, loadTimeout)
	preview, err := c.GetPreview(ctx, &pb.GetPreviewRequest{PreviewId: id})
	if blocked := preview.GetBlockedOrigins(); len(blocked) > 0 {
		a.err.Line(view.Yellow, "The page was kept from other sites, to which it could send your files. To let it, add --allow %s",
			view.OneLine(strings.Join(blocked, " --allow ")))
	}
	return err
}

func (a *app) readCommand() *cobra.Command {
	request := new(pb.ReadWebPageRequest)
	command := &cobra.Command{
		Use: "read URL", Short: "Print a web article as Markdown", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().BoolVar(&request.AllowPrivateAddress, "allow-private", false, "let this URL be on this computer or a private network")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		if request.Url = args[0]; !strings.Contains(args[0], "://") {
			request.Url = "https://" + args[0]
		}
		page, err := c.ReadWebPage(ctx, request)
		if fault.Is(err, fault.Forbidden) && !request.GetAllowPrivateAddress() {
			return withAdvice(err, "The flag for that is --allow-private.")
		} else if err != nil {
			return err
		}
		return a.show(page, func() { a.out.Line(view.Plain, "%s", view.Prose(strings.TrimSuffix(page.GetMarkdown(), "\n"))) })
	})
	return command
}
