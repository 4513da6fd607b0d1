package browse

import (
	"cmp"
	"context"
	"net/url"
	"os"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/browser"
	"github.com/homebase/homebase/internal/signin"
)

// SignInLink returns a one-time link to a page of the web client. The code is in
// the fragment, which a browser puts in no request.
func SignInLink(e *cli.Env, page string) (string, error) {
	code, err := signin.Of(e.Dir).NewCode()
	return page + "#code=" + code, err
}

// LaunchBrowser shows a page, signed in, if there is a display. A failure is only
// reported, since the user can still follow a link.
func LaunchBrowser(e *cli.Env, page string) (started bool) {
	if !browser.Available() {
		return false
	}
	err := showSignedIn(e, page)
	if err != nil {
		e.Progress().Line(view.Yellow, "No browser was started: %v.", err)
	}
	return err == nil
}

func showSignedIn(e *cli.Env, page string) error {
	link, err := SignInLink(e, page)
	if err != nil {
		return err
	}
	redirect, err := signin.Of(e.Dir).Redirect(link)
	if err != nil {
		return err
	}
	return browser.Show(redirect)
}

// SuggestTunnel tells a user who has no display here how to follow a link.
func SuggestTunnel(ctx context.Context, e *cli.Env, screen *view.Screen, gateway string) error {
	if browser.Available() {
		return nil
	}
	address, err := url.Parse(gateway)
	if err != nil {
		return err
	}
	c := client.Local(e.Dir) // Not Env.Dial: `up` asks before it answers on its own socket.
	defer c.Close()
	previews, err := c.GetSandboxPort(ctx, new(pb.GetSandboxPortRequest))
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	destination := cmp.Or(host, "HOST")
	if user := os.Getenv("USER"); user != "" {
		destination = user + "@" + destination
	}
	screen.Line(view.Plain, "\nThere is no display here. On the computer that has your browser, first forward the ports\nof the web client and of HTML previews:\n")
	screen.Line(view.Plain, "  ssh -N -L %s:%s -L %d:127.0.0.1:%[3]d %s", address.Port(), address.Host, previews.GetPort(), destination)
	return nil
}
