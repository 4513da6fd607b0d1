// Package view shows the API's messages in a terminal and asks the user about
// them. No text that an agent or a project wrote can control the terminal.
package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
	"text/tabwriter"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/jsoncodec"
)

// A Style is a select-graphic-rendition code.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// A Screen is an output that has colour only on a terminal. Callers clean
// foreign text with Prose, Code or OneLine. It is for one goroutine at a time.
type Screen struct {
	w                io.Writer
	terminal, colour bool
	// remarks is set for standard error, without which a command can go on.
	remarks bool
	// midLine is set while the last line lacks its end.
	midLine bool
	err     error
}

// NewScreen returns a screen that writes to a file.
func NewScreen(file *os.File) *Screen {
	terminal := IsTerminal(file)
	colour := terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	screen := &Screen{w: file, terminal: terminal, colour: colour}
	if file == os.Stderr {
		screen.w = duplicateStderr()
		screen.remarks = true
	}
	return screen
}

// duplicateStderr is standard error under another number. Go ends a program that writes
// to a closed pipe on descriptor 1 or 2, so a remark could keep a command from its work.
var duplicateStderr = sync.OnceValue(func() *os.File {
	const firstOther = 3
	descriptor, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, firstOther)
	if err != nil {
		return os.Stderr
	}
	return os.NewFile(uintptr(descriptor), os.Stderr.Name())
})

// Nowhere returns a screen that shows nothing.
func Nowhere() *Screen { return &Screen{w: io.Discard} }

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// IsTerminal reports whether a person is watching.
func (s *Screen) IsTerminal() bool { return s.terminal }

// Err returns the first error in writing.
func (s *Screen) Err() error { return s.err }

// Line prints on a line of its own.
func (s *Screen) Line(style Style, format string, args ...any) {
	s.endLine()
	s.write(style, fmt.Sprintf(format, args...))
	s.write(Plain, "\n")
}

func (s *Screen) write(style Style, text string) {
	if text == "" {
		return
	}
	s.midLine = !strings.HasSuffix(text, "\n")
	if s.colour && style != Plain {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	_, err := io.WriteString(s.w, text)
	s.err = cmp.Or(s.err, err)
}

func (s *Screen) endLine() {
	if s.midLine {
		s.write(Plain, "\n")
	}
}

// Table prints cells in columns, and cleans them itself.
func (s *Screen) Table(rows [][]string) {
	columns := tabwriter.NewWriter(s.w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = OneLine(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	s.err = cmp.Or(s.err, columns.Flush())
}

// JSON prints one line of JSON. Encoders leave some control characters as they
// are, so it escapes those.
func (s *Screen) JSON(encoded []byte) {
	s.write(Plain, escapeControls(string(encoded), `\u%04x`)+"\n")
}

// Fields are the members of a JSON object: plain values, messages, or slices of
// messages.
type Fields map[string]any

// Encode prints a message or [Fields] as one line of JSON.
func (s *Screen) Encode(result any) error {
	encoded, err := encode(result)
	if err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	s.JSON(encoded)
	return nil
}

func encode(result any) ([]byte, error) {
	if message, ok := result.(proto.Message); ok {
		return jsoncodec.Append(nil, message)
	}
	members := map[string]any{}
	for name, value := range result.(Fields) {
		members[name] = encodable(reflect.ValueOf(value))
	}
	return json.Marshal(members)
}

func encodable(value reflect.Value) any {
	if message, ok := value.Interface().(proto.Message); ok {
		return messageJSON{message}
	}
	if value.Kind() != reflect.Slice {
		return value.Interface()
	}
	items := []any{}
	for _, item := range value.Seq2() {
		items = append(items, encodable(item))
	}
	return items
}

type messageJSON struct{ proto.Message }

func (m messageJSON) MarshalJSON() ([]byte, error) {
	if !m.ProtoReflect().IsValid() {
		return []byte("null"), nil
	}
	return jsoncodec.Append(nil, m.Message)
}
