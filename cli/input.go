package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// maxInputBytes stops an endless pipe. The services have lower limits.
const maxInputBytes = 8 << 20

// ReadText joins arguments into a text. "-" stands for standard input, and so
// does giving none.
func (c *Console) ReadText(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	at := slices.Index(args, "-")
	if at < 0 {
		return JoinWords(args), nil
	}
	if view.IsTerminal(os.Stdin) {
		c.Err.Line(view.Dim, "Type the text, then Ctrl-D on a line of its own.")
	}
	input, err := readInput(ctx)
	if err != nil {
		return "", err
	}
	return paragraphs(JoinWords(args[:at]), strings.TrimRight(input, "\r\n"), JoinWords(args[at+1:])), nil
}

// paragraphs puts a blank line between the parts that are not empty.
func paragraphs(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return validUTF8(strings.Join(parts, "\n\n"))
}

func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// JoinWords joins arguments into valid UTF-8, which the API requires.
func JoinWords(args []string) string { return validUTF8(strings.Join(args, " ")) }

func readInput(ctx context.Context) (string, error) {
	decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	input, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(decoded, maxInputBytes+1)) })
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

// ReadSecret reads standard input, which unlike an argument no process list shows.
func (c *Console) ReadSecret(ctx context.Context, what string) (secret string, err error) {
	if view.IsTerminal(os.Stdin) {
		c.Err.Line(view.Plain, "Paste the %s, then Enter. It is not shown.", what)
		secret, err = readWithoutEcho(ctx)
	} else {
		secret, err = readInput(ctx)
	}
	secret = strings.TrimSpace(secret)
	if err == nil && secret == "" {
		return "", fault.Invalid.New("Standard input holds no %s.", what)
	}
	return validUTF8(secret), err
}

func readWithoutEcho(ctx context.Context) (string, error) {
	terminal := int(os.Stdin.Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return "", fmt.Errorf("read the terminal's settings: %w", err)
	}
	defer func() { _ = term.Restore(terminal, echoing) }() // Ctrl-C leaves the read unfinished.
	line, err := interruptibly(ctx, func() ([]byte, error) { return term.ReadPassword(terminal) })
	return string(line), err
}
