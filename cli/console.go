package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
)

// exitTimeout is how long an agent gets to save its work once it is told to end.
const exitTimeout = 10 * time.Second

// A Console is a command's standard streams. Out gets its result, and Err the rest.
type Console struct {
	Out, Err *view.Screen
	// JSON is set by --json. Both streams then hold JSON alone.
	JSON bool
	// Yes is set by --yes.
	Yes bool
	// Encoding is set by --encoding.
	Encoding string
}

// Show prints a result as JSON, or for people. It is a message or [view.Fields].
func (c *Console) Show(result any, forPeople func()) error {
	if c.JSON {
		return c.Out.Encode(result)
	}
	forPeople()
	return nil
}

// Say is [Console.Show] for a result that people get in one line.
func (c *Console) Say(result any, format string, args ...any) error {
	return c.Show(result, func() { c.Out.Line(view.Plain, format, args...) })
}

// ShowTable is [Console.Show] for a table whose first row is its heading. If it has no
// other, people get the remark ifEmpty instead, unless that is "".
func (c *Console) ShowTable(result any, table [][]string, ifEmpty string) error {
	return c.Show(result, func() {
		if len(table) == 1 && ifEmpty != "" {
			c.Err.Line(view.Plain, "%s", ifEmpty)
			return
		}
		c.Out.Table(table)
	})
}

// Progress is where remarks go that are not a command's result.
func (c *Console) Progress() *view.Screen {
	if c.JSON {
		return view.Nowhere()
	}
	return c.Err
}

func (c *Console) printError(err error) {
	if c.JSON {
		c.Err.JSON(append(jsoncodec.AppendError([]byte(`{"error":`), err), '}'))
		return
	}
	c.Err.Line(view.Red, "%s", view.Prose(fault.From(err).Message))
}

// outputError is the failure to write a command's result. A reader that has had enough,
// as `head` does, is none.
func (c *Console) outputError() error {
	if err := c.Out.Err(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// SurviveClosedOutput is for processes that outlive whoever reads their output.
// signal.Ignore would be inherited by the agents' commands.
func SurviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// Keyboard returns nil if nobody is there to ask.
func (c *Console) Keyboard() *view.Keyboard { return view.OpenKeyboard(c.Progress()) }

// QuestionScreen is for a question whose skipping would mean yes, and which is therefore
// asked in spite of --json and of a redirected standard error. It is standard error, or
// the user's terminal if only that leads elsewhere.
func (c *Console) QuestionScreen() *view.Screen {
	if c.Err.IsTerminal() || !view.IsTerminal(os.Stdin) {
		return c.Err
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return c.Err
	}
	return view.NewScreen(terminal)
}

// Confirm asks whether to go ahead, and fails with ifNot at a no. It passes with --yes,
// and if nobody is there to ask.
func (c *Console) Confirm(ctx context.Context, question, ifNot string) error {
	keyboard := view.OpenKeyboard(c.QuestionScreen())
	if c.Yes || keyboard == nil {
		return nil
	}
	sure, err := keyboard.Confirm(ctx, question)
	if err == nil && !sure {
		return fault.Canceled.New("%s", ifNot)
	}
	return err
}

// RunInTerminal gives an agent's program the terminal until it exits, which it is told to
// do when the context ends.
func (c *Console) RunInTerminal(ctx context.Context, launch *pb.Launch, args []string) error {
	words := slices.Concat(launch.GetWords(), args)
	program := exec.CommandContext(ctx, words[0], words[1:]...)
	program.Cancel = func() error { return program.Process.Signal(syscall.SIGTERM) }
	program.WaitDelay = exitTimeout
	program.Dir = launch.GetDirectory()
	program.Env = append(program.Environ(), launch.GetVariables()...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if c.JSON {
		program.Stdout = os.Stderr
	}
	return program.Run()
}
