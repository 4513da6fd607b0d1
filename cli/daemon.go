package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon"
	"github.com/homebase/homebase/internal/version"
)

// noticeTimeout keeps a supervisor that is frozen from holding up a command.
const noticeTimeout = time.Second

// Daemon returns the control of this computer's mesh, with its progress shown to the user.
func (e *Env) Daemon() daemon.Daemon {
	announced := map[string]string{}
	// announce names each piece of work once.
	announce := func(session *pb.Session, work string) {
		if len(announced) == 0 {
			e.Progress().Line(view.Plain, "Waiting for the work below. Ctrl-C cancels, and --now does not wait.")
		}
		if announced[session.GetId()] != work {
			announced[session.GetId()] = work
			e.Progress().Line(view.Dim, "  %s %q: %s", view.ShortID(session.GetId()), view.Excerpt(session.GetTitle()), work)
		}
	}
	return daemon.Daemon{Dir: e.Dir, Program: e.program, Command: e.Self, Report: func(event daemon.Event) {
		id := view.ShortID(event.Session.GetId())
		switch event.Kind {
		case daemon.WaitingForLock:
			e.Progress().Line(view.Dim, "Waiting for another command that is starting or stopping Homebase.")
		case daemon.WaitingForAnswer:
			announce(event.Session, "a request, which `homebase approve "+id+"` answers")
		case daemon.WaitingForTurn:
			announce(event.Session, "a turn")
		case daemon.WaitingForBackground:
			announce(event.Session, "background work, which `homebase stop "+id+"` ends")
		case daemon.Stopping:
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE) // Outlive a closed terminal.
		case daemon.ProjectUnreadable:
			e.Progress().Line(view.Yellow, "%s: %s", view.OneLine(event.Project.GetDirectory()), view.Prose(event.Project.GetProblem()))
		}
	}}
}

// Outdated says how this computer's mesh differs from this build, if it does. Unless
// both builds have an id, that cannot be told.
func (e *Env) Outdated(status *pb.GetStatusResponse) string {
	ours, theirs := version.BuildID(), status.GetBuildId()
	if e.Remote != "" || ours == "" || theirs == "" || ours == theirs {
		return ""
	}
	running := "build"
	if status.GetVersion() != version.Name() {
		running = "version, " + status.GetVersion()
	}
	return fmt.Sprintf("The mesh is running an older or different %s. %s switches to %s once the running turns have ended.", running, e.Hint("restart"), version.Name())
}

func (e *Env) warnIfOutdated(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	status, err := e.Daemon().Status(ctx)
	if err != nil {
		return
	}
	if notice := e.Outdated(status); notice != "" {
		e.Err.Line(view.Yellow, "%s", notice)
	}
}
