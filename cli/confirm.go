package cli

import (
	"context"
	"os"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

// confirmationKeyboard is for a question whose skipping would mean yes. So unlike
// keyboard, it asks in spite of --json and of a redirected standard error. It
// returns nil if nobody is there to ask.
func (a *app) confirmationKeyboard() *view.Keyboard { return view.OpenKeyboard(a.questionScreen()) }

// questionScreen is standard error, or the user's terminal if only that leads elsewhere.
func (a *app) questionScreen() *view.Screen {
	if a.err.IsTerminal() || !view.IsTerminal(os.Stdin) {
		return a.err
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return a.err
	}
	return view.NewScreen(terminal)
}

// confirmRequest has the user decide a request that has been shown as progress. If
// nobody is there to ask, it returns the answer that was given in advance.
func (a *app) confirmRequest(ctx context.Context, request *pb.Request, unattended *pb.RespondRequest) (*pb.RespondRequest, error) {
	screen := a.questionScreen()
	keyboard := view.OpenKeyboard(screen)
	if keyboard == nil {
		return unattended, nil
	}
	if screen != a.progress() {
		screen.Request(request)
	}
	return keyboard.Decide(ctx, request)
}
