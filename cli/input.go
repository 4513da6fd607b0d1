package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/charset"
	"github.com/homebase/homebase/internal/fault"
)

// maxInputBytes stops an endless pipe. The services have lower limits.
const maxInputBytes = 8 << 20

// ReadText joins arguments into a text. "-" stands for standard input, and so
// does giving none. --encoding then applies to standard input alone, since a file
// is seldom in the encoding of the terminal.
func (c *Console) ReadText(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	at := slices.Index(args, "-")
	if at < 0 {
		return c.Words(args)
	}
	before, after := strings.Join(args[:at], " "), strings.Join(args[at+1:], " ")
	if !utf8.ValidString(before) || !utf8.ValidString(after) {
		return "", fault.Invalid.New("An argument is not UTF-8. Put the whole text on standard input, and name its encoding with --encoding.")
	}
	if view.IsTerminal(os.Stdin) {
		c.Err.Line(view.Dim, "Type the text, then Ctrl-D on a line of its own.")
	}
	input, err := readInput(ctx)
	if err != nil {
		return "", err
	}
	text, err := c.decode("Standard input", input)
	if err != nil {
		return "", err
	}
	return paragraphs(before, strings.TrimRight(text, "\r\n"), after), nil
}

// Words joins arguments, which must be UTF-8 or in the encoding that --encoding names.
func (c *Console) Words(args []string) (string, error) {
	return c.decode("An argument", []byte(strings.Join(args, " ")))
}

// decode refuses what it could only pass on garbled.
func (c *Console) decode(subject string, input []byte) (string, error) {
	text, err := charset.Decode(input, c.Encoding)
	switch {
	case err != nil:
		return "", err
	case text.Lossy:
		return "", NotInEncoding(subject, text)
	case c.Encoding == "" && strings.Contains(text.Content, "\x00"):
		// English in UTF-16 without a mark is valid UTF-8 too.
		return "", fault.Invalid.New("%s holds NUL bytes, which text in UTF-8 seldom does. Name its encoding, as in --encoding utf-16le or --encoding utf-8.", subject)
	}
	return text.Content, nil
}

// NotInEncoding returns the error for a text that was decoded with a loss.
func NotInEncoding(subject string, text charset.Text) error {
	intact, _, _ := strings.Cut(text.Content, "\uFFFD")
	problem := fmt.Sprintf("%s is not %s, from line %d", subject, strings.ToUpper(text.Encoding), strings.Count(intact, "\n")+1)
	if text.Marked {
		return fault.Invalid.New("%s, though its byte-order mark says so. Save it again, or remove the mark and use --encoding.", problem)
	}
	return fault.Invalid.New("%s. Name its encoding with --encoding, such as latin1, windows-1251 or shift_jis.", problem)
}

// paragraphs puts a blank line between the parts that are not empty.
func paragraphs(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n\n")
}

// JoinWords joins words into valid UTF-8 at any cost. What a user has written goes through [Console.Words].
func JoinWords(words []string) string { return strings.ToValidUTF8(strings.Join(words, " "), "\uFFFD") }

func readInput(ctx context.Context) ([]byte, error) {
	input, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, maxInputBytes+1)) })
	if len(input) > maxInputBytes {
		return nil, fault.Invalid.New("Standard input holds more than %d MiB.", maxInputBytes>>20)
	}
	return input, err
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
func (c *Console) ReadSecret(ctx context.Context, what string) (string, error) {
	read := readInput
	if view.IsTerminal(os.Stdin) {
		c.Err.Line(view.Plain, "Paste the %s, then Enter. It is not shown.", what)
		read = readWithoutEcho
	}
	input, err := read(ctx)
	if err != nil {
		return "", err
	}
	text, err := charset.Decode(input, "")
	secret := strings.TrimSpace(text.Content)
	switch {
	case err != nil:
		return "", err
	case text.Lossy:
		return "", fault.Invalid.New("The %s on standard input is not UTF-8.", what)
	case secret == "":
		return "", fault.Invalid.New("Standard input holds no %s.", what)
	}
	return secret, nil
}

func readWithoutEcho(ctx context.Context) ([]byte, error) {
	terminal := int(os.Stdin.Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return nil, fmt.Errorf("read the terminal's settings: %w", err)
	}
	defer func() { _ = term.Restore(terminal, echoing) }() // Ctrl-C leaves the read unfinished.
	return interruptibly(ctx, func() ([]byte, error) { return term.ReadPassword(terminal) })
}
