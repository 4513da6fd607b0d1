package e2e_test

import (
	"golang.org/x/sys/unix"

	"github.com/homebase/homebase/test/expect"
)

func (term *terminal) awaitNoEcho() {
	expect.Eventually(term.t, "the echo to be off", func() bool {
		modes, err := unix.IoctlGetTermios(int(term.keys.Fd()), unix.TCGETS)
		return err == nil && modes.Lflag&unix.ECHO == 0
	})
}
