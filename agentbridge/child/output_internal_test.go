package child

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestALineMayFillItsLimit(t *testing.T) {
	fits := strings.Repeat("0123456789", 10)[1:] + "\n"
	from := bufio.NewReaderSize(strings.NewReader(fits+"x"+fits), 16)
	line, err := readLine(from, len(fits))
	expect.NoError(t, err)
	_, err = readLine(from, len(fits))
	expect.Equal(t, "the first, and whether the second is refused", []any{string(line), errors.Is(err, errLongLine)}, []any{fits, true})
}

func TestTrimLauncherOutput(t *testing.T) {
	const message = `{"id":"1","result":{"text":"{\"a\":1}"}}` + "\n"
	for _, before := range []string{"", "\x1b]0;title\x07", "\x1b[2J", "loading... ", "\ufeff", "{", `{"`, `{"ready":true}`, `{"a":{"b":`, "\xff\r"} {
		expect.Equal(t, "after "+before, string(trimLauncherOutput([]byte(before+message))), message)
	}
	for _, line := range []string{"", "\n", "a banner\n", `{"torn":{"a":1}` + ",\n", `{"`} {
		expect.Equal(t, "a line without a message", string(trimLauncherOutput([]byte(line))), line)
	}
}

func TestLastOutputIsPlainText(t *testing.T) {
	const logged = "\x1b[2m10:00\x1b[0m \x1b[38;5;196mERROR\x1b(B\x1b[m \x1b]8;;file:///a\x07größe\x1b]8;;\x07\r\n"
	var short tail
	_, _ = short.Write([]byte(logged))
	whole := short.String()
	expect.Equal(t, "all of it", whole, "10:00 ERROR größe")

	for cut := range strings.Index(logged, "\x1b]8") {
		var long tail
		_, _ = long.Write([]byte(logged))
		_, _ = long.Write([]byte(strings.Repeat(".", tailBytes-len(logged)+cut)))
		if text := strings.TrimRight(long.String(), ".\n"); !strings.HasSuffix(whole, text) {
			t.Errorf("cut by %d bytes, it is %q", cut, text)
		}
	}
}
