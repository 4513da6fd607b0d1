package browser

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestEachSystemHasItsOpener(t *testing.T) {
	type variables = map[string]string
	for name, c := range map[string]struct {
		system string
		env    variables
		want   string
	}{
		"a Mac":              {"darwin", nil, "open"},
		"a Mac over SSH":     {"darwin", variables{"SSH_CONNECTION": "1", "DISPLAY": ":0"}, ""},
		"a desktop":          {"linux", variables{"WAYLAND_DISPLAY": "wayland-0"}, "xdg-open"},
		"a server":           {"linux", nil, ""},
		"WSL":                {"linux", variables{"WSL_DISTRO_NAME": "Ubuntu"}, "explorer.exe"},
		"WSL with a display": {"linux", variables{"WSL_DISTRO_NAME": "Ubuntu", "DISPLAY": ":0"}, "explorer.exe"},
		"WSL over SSH":       {"linux", variables{"WSL_DISTRO_NAME": "Ubuntu", "SSH_CONNECTION": "1"}, ""},
		"a choice":           {"linux", variables{"WSL_DISTRO_NAME": "Ubuntu", "BROWSER": "firefox"}, "firefox"},
	} {
		expect.Equal(t, name, program(c.system, func(variable string) string { return c.env[variable] }), c.want)
	}
}
