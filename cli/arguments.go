package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// maxInputBytes stops an endless pipe. The services have lower limits.
const maxInputBytes = 8 << 20

// readText joins arguments into a text. "-" stands for standard input, and so
// does giving none.
func (a *app) readText(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	at := slices.Index(args, "-")
	if at < 0 {
		return joinWords(args), nil
	}
	if view.IsTerminal(os.Stdin) {
		a.err.Line(view.Dim, "Type the text, then Ctrl-D on a line of its own.")
	}
	input, err := readInput(ctx)
	if err != nil {
		return "", err
	}
	parts := []string{strings.Join(args[:at], " "), strings.TrimRight(input, "\r\n"), strings.Join(args[at+1:], " ")}
	return strings.ToValidUTF8(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"), "\uFFFD"), nil
}

func joinWords(args []string) string { return strings.ToValidUTF8(strings.Join(args, " "), "\uFFFD") }

func readInput(ctx context.Context) (string, error) {
	input, err := interruptibly(ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxInputBytes+1))
	})
	if len(input) > maxInputBytes {
		return "", fault.Invalid.New("Standard input holds more than %d MiB.", maxInputBytes>>20)
	}
	return string(input), err
}

// interruptibly abandons a read when the context ends.
func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var input []byte
	done := make(chan error, 1)
	go func() {
		var err error
		input, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return input, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// An enumFlag takes the short names of a proto enum's values.
type enumFlag[E view.Enum] struct{ value *E }

func addEnumFlag[E view.Enum](command *cobra.Command, value *E, name, usage string) {
	flag := enumFlag[E]{value}
	command.Flags().Var(flag, name, usage+": "+strings.Join(flag.names(), ", "))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.names(), cobra.ShellCompDirectiveNoFileComp))
}

func (f enumFlag[E]) choices() map[string]E {
	choices, values := map[string]E{}, (*f.value).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		choice := E(values.Get(i).Number())
		choices[view.Name(choice)] = choice
	}
	return choices
}

func (f enumFlag[E]) names() []string { return slices.Sorted(maps.Keys(f.choices())) }

func (f enumFlag[E]) Set(name string) error {
	choice, ok := f.choices()[name]
	if !ok {
		return fmt.Errorf("choose one of %s", strings.Join(f.names(), ", "))
	}
	*f.value = choice
	return nil
}

func (f enumFlag[E]) String() string { return view.Name(*f.value) }

func (enumFlag[E]) Type() string { return "name" }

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

// onSession completes a command whose first argument names a session.
func (a *app) onSession(command *cobra.Command, body func(ctx context.Context, c *client, session *pb.Session, rest []string) error) *cobra.Command {
	command.ValidArgsFunction = a.completeSession
	command.RunE = a.connected(func(ctx context.Context, c *client, args []string) error {
		session, err := c.session(ctx, args[0])
		if err != nil {
			return err
		}
		return body(ctx, c, session, args[1:])
	})
	return command
}
