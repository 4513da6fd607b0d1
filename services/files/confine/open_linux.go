package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// openExactly fails if any part of a resolved path has become a symbolic link.
func openExactly(resolved string, flags int) (*os.File, error) {
	file, err := os.OpenFile(resolved, flags, 0)
	if err != nil {
		return nil, err
	}
	opened, err := os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
	if err != nil || opened != resolved && strings.TrimSuffix(opened, " (deleted)") != resolved {
		return nil, errors.Join(errMoved, file.Close())
	}
	return file, nil
}
