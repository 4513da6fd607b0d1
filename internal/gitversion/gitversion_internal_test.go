package gitversion

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestWhichVersionsAreSupported(t *testing.T) {
	for printed, want := range map[string]bool{
		"git version 2.31.0\n":                 true,
		"git version 2.39.5 (Apple Git-154)\n": true,
		"git version 2.100.0.rc1\n":            true,
		"git version 3.0.0\n":                  true,
		"git version 2.30.1 (Apple Git-130)\n": false,
		"git version 2.9.5\n":                  false,
		"git version 1.99.0\n":                 false,
		"something else\n":                     false,
	} {
		expect.Equal(t, printed, supported(versionIn(printed)), want)
	}
	expect.Contains(t, "the advice on a Mac", advice("darwin"), "brew install git")
}
