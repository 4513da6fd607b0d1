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
