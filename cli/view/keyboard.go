package view

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// typeAheadWindow is long enough to read a line that is waiting.
const typeAheadWindow = 50 * time.Millisecond

// ErrTerminalClosed is the answer of a terminal that has gone. Unlike Ctrl-D, it is no
// refusal.
var ErrTerminalClosed = errors.New("the terminal has closed")

// A Keyboard asks the person at the terminal.
type Keyboard struct {
	screen *Screen
	lines  func() <-chan string
	// readErr is set, if reading failed, before lines is closed.
	readErr error
}

// OpenKeyboard returns nil unless there is a terminal both to ask on and to read
// from.
func OpenKeyboard(screen *Screen) *Keyboard {
	if !screen.terminal {
		return nil
	}
	input := os.Stdin
	if !IsTerminal(input) {
		// The prompt may have come down a pipe, with the user still there.
		info, err := input.Stat()
		if err != nil || info.Mode()&os.ModeCharDevice != 0 {
			return nil
		}
		input, err = os.Open("/dev/tty")
		if err != nil {
			return nil
		}
	}
	k := &Keyboard{screen: screen}
	k.lines = sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go k.scan(input, lines)
		return lines
	})
	return k
}

func (k *Keyboard) scan(input io.Reader, lines chan<- string) {
	defer close(lines)
	scanner := bufio.NewScanner(input)
	for scanner.Scan() {
		lines <- strings.TrimSpace(scanner.Text())
	}
	k.readErr = scanner.Err()
}

// discardTypeAhead keeps what was typed for an earlier prompt, or for none, from
// answering the next.
func (k *Keyboard) discardTypeAhead() {
	for more := true; more; {
		select {
		case _, more = <-k.lines():
		case <-time.After(typeAheadWindow):
			return
		}
	}
}

func (k *Keyboard) read(ctx context.Context, prompt string) (string, error) {
	k.screen.endLine()
	k.screen.write(Yellow, prompt+" ")
	defer k.screen.endLine()
	select {
	case line, ok := <-k.lines():
		if !ok {
			return "", k.endOfInput()
		}
		k.screen.midLine = false // The terminal has echoed the newline.
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// endOfInput tells Ctrl-D from a terminal that has closed. Reading from that may give
// a plain end of file too, but writing to it fails.
func (k *Keyboard) endOfInput() error {
	k.screen.endLine()
	if k.readErr != nil || k.screen.Err() != nil {
		return ErrTerminalClosed
	}
	return io.EOF
}

// Confirm asks for a yes or a no.
func (k *Keyboard) Confirm(ctx context.Context, question string) (bool, error) {
	k.discardTypeAhead()
	decision, err := k.choose(ctx, question, nil)
	return decision == pb.Decision_DECISION_ALLOW, err
}

// Decide asks for the answer to a request that has just been shown.
func (k *Keyboard) Decide(ctx context.Context, request *pb.Request) (*pb.RespondRequest, error) {
	k.discardTypeAhead()
	if request.GetQuestionnaire().GetElicitation() != nil {
		return k.elicit(ctx, request.GetQuestionnaire())
	}
	questions := request.GetQuestionnaire().GetQuestions()
	if len(questions) == 0 {
		decision, err := k.choose(ctx, "  Allow?", request.GetAlwaysRules())
		return &pb.RespondRequest{Decision: decision}, err
	}
	response := &pb.RespondRequest{Decision: pb.Decision_DECISION_ALLOW, Answers: map[string]string{}}
	for _, question := range questions {
		answer, err := k.answer(ctx, question)
		if errors.Is(err, io.EOF) {
			return &pb.RespondRequest{Decision: pb.Decision_DECISION_DENY}, nil
		} else if err != nil {
			return nil, err
		}
		response.Answers[question.GetId()] = answer
	}
	return response, nil
}

// choose has no default, so that a stray Enter decides nothing.
func (k *Keyboard) choose(ctx context.Context, question string, alwaysRules []string) (pb.Decision, error) {
	prompt := question + " [y]es, [n]o:"
	if len(alwaysRules) > 0 {
		k.screen.Line(Dim, "  \"Always\" allows this for the rest of the session: %s", List(alwaysRules))
		prompt = question + " [y]es, [n]o, [a]lways:"
	}
	for {
		line, err := k.read(ctx, prompt)
		word := strings.ToLower(line)
		switch {
		case word == "n", word == "no", errors.Is(err, io.EOF):
			return pb.Decision_DECISION_DENY, nil
		case err != nil:
			return pb.Decision_DECISION_UNSPECIFIED, err
		case word == "y", word == "yes":
			return pb.Decision_DECISION_ALLOW, nil
		case len(alwaysRules) > 0 && (word == "a" || word == "always"):
			return pb.Decision_DECISION_ALLOW_ALWAYS, nil
		}
	}
}

func (k *Keyboard) answer(ctx context.Context, question *pb.Question) (line string, err error) {
	how := "a number or your own words"
	if question.GetMultiple() {
		how = "numbers with commas, or your own words"
	}
	for line == "" && err == nil {
		line, err = k.read(ctx, "  "+Excerpt(question.GetText())+" ("+how+"):")
	}
	return resolveChoices(line, question.GetChoices()), err
}

// resolveChoices turns the numbers of choices into their labels, and leaves any other answer as it is.
func resolveChoices(line string, choices []*pb.Choice) string {
	var labels []string
	for part := range strings.SplitSeq(line, ",") {
		number, _ := strconv.Atoi(strings.TrimSpace(part))
		if number < 1 || number > len(choices) {
			return line
		}
		labels = append(labels, choices[number-1].GetLabel())
	}
	return strings.Join(labels, ", ")
}
