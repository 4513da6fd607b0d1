package confine

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// openExactly fails if any part of a resolved path has become a symbolic link.
func openExactly(resolved string, flags int) (*os.File, error) {
	const noFollowAny = 0x20000000 // O_NOFOLLOW_ANY
	file, err := os.OpenFile(resolved, flags|noFollowAny, 0)
	if errors.Is(err, unix.ELOOP) {
		return nil, errMoved
	}
	return file, err
}
