package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/kballard/go-shellquote"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
)

// show prints a response as JSON, or for people.
func (a *app) show(response proto.Message, forPeople func()) error {
	if !a.json {
		forPeople()
		return nil
	}
	return a.printJSON(response)
}

func (a *app) printJSON(message proto.Message) error {
	encoded, err := jsoncodec.Append(nil, message)
	if err == nil {
		a.out.JSON(encoded)
	}
	return err
}

// outputError is the failure to write a command's result. A reader that has had enough,
// as `head` does, is none.
func (a *app) outputError() error {
	if err := a.out.Err(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// hint returns a command for the user to type.
func (a *app) hint(format string, args ...any) string { return a.placed(fmt.Sprintf(format, args...)) }

// withAdvice adds to a service's error what only the command line can say.
func withAdvice(err error, advice string) error {
	failure := fault.From(err)
	return failure.Kind.Because(failure.Reason, "%s %s", failure.Message, advice)
}

func invocation() string {
	self, err := os.Executable()
	onPath, pathErr := exec.LookPath("homebase")
	onPath, linkErr := filepath.EvalSymlinks(onPath)
	if err != nil || errors.Join(pathErr, linkErr) == nil && onPath == self {
		return "homebase"
	}
	return shellquote.Join(self)
}

// progress is where remarks go that are not a command's result.
func (a *app) progress() *view.Screen {
	if a.json {
		return view.Nowhere()
	}
	return a.err
}
