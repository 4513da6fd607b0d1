package child

import (
	"bytes"
	"strings"

	"github.com/homebase/homebase/internal/ansi"
)

const tailBytes = 1024

// A tail keeps the end of an agent's standard error. That may quote a prompt, so
// it goes to the timeline and never to the log.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(more []byte) (int, error) {
	t.kept = append(t.kept, more...)
	if excess := len(t.kept) - tailBytes; excess > 0 {
		t.kept, t.cut = t.kept[excess:], true
	}
	return len(more), nil
}

// String returns it as plain text.
func (t *tail) String() string {
	kept := bytes.TrimSpace(t.kept)
	// The cut may have gone through an escape sequence, whose rest would pass for text.
	if i := bytes.IndexAny(kept, "\n\x1b "); t.cut && i >= 0 {
		kept = kept[i:]
	}
	return strings.TrimSpace(ansi.Strip(strings.ToValidUTF8(string(kept), "")))
}
