package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// The program is an argument of sh because systemd refuses to run a path with a quote in it.
const unitFile = `# Written by "homebase service install". Keep your own settings in "systemctl --user edit".
[Unit]
Description=Homebase
StartLimitIntervalSec=120
StartLimitBurst=8

[Service]
Environment=%s
ExecStart=/bin/sh -c 'exec "$$0" "$$@"' %s
SyslogIdentifier=homebase
Restart=on-failure
RestartSec=2
# The supervisor stops the others, in order.
KillMode=mixed
# One command that runs out of memory must not end every session.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

// systemd is a unit of the user's own manager.
type systemd struct{ unit, folder string }

func newSystemd(userHome string, dir home.Dir) systemd {
	// Not $XDG_CONFIG_HOME, on which a shell and the manager may disagree.
	return systemd{nameFor(dir, filepath.Join(userHome, ".local/share/homebase")) + ".service", filepath.Join(userHome, ".config/systemd/user")}
}

func (s systemd) Path() string { return filepath.Join(s.folder, s.unit) }

func (systemd) define(dir home.Dir, words []string) string {
	// systemd reads Go's escapes, expands % everywhere, and $ in a command.
	quote := func(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, strings.ReplaceAll(quote(word), "$", "$$"))
	}
	return fmt.Sprintf(unitFile, quote(home.Variable+"="+string(dir)), strings.Join(quoted, " "))
}

func (systemd) commandOf(definition string) (words []string) {
	_, rest, _ := strings.Cut(definition, `"$$@"' `)
	for {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return words
		}
		word, _ := strconv.Unquote(quoted)
		words = append(words, strings.NewReplacer("%%", "%", "$$", "$").Replace(word))
		rest = strings.TrimPrefix(rest[len(quoted):], " ")
	}
}

func (s systemd) ping(ctx context.Context) error {
	state, err := run(ctx, "systemctl", "--user", "show", "--property=LoadState", s.unit)
	if err == nil && state != "LoadState=loaded" {
		return fault.Rejected.Because(reason.ServiceManagerFailed, "systemd would not start %s, which has %s.", s.unit, state)
	}
	return err
}

func (s systemd) enable(ctx context.Context) error {
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	if err := systemctl(ctx, "enable", s.Path()); err != nil {
		return err
	}
	// Many systems let users do this for themselves. LogoutAdvice tells the others.
	_, _ = run(ctx, "loginctl", "--no-ask-password", "enable-linger", strconv.Itoa(os.Getuid()))
	return nil
}

func (s systemd) disable(ctx context.Context) error { return systemctl(ctx, "disable", s.unit) }

func (s systemd) Start(ctx context.Context) error {
	_ = systemctl(ctx, "reset-failed", s.unit) // It fails for a unit that is not loaded.
	return systemctl(ctx, "start", s.unit)
}

func (s systemd) Stop(ctx context.Context) error { return systemctl(ctx, "stop", s.unit) }

func (s systemd) Active(ctx context.Context) bool { return systemctl(ctx, "is-active", s.unit) == nil }

func (systemd) LogoutAdvice(ctx context.Context) string {
	user := strconv.Itoa(os.Getuid())
	if linger, _ := run(ctx, "loginctl", "show-user", user, "--property=Linger"); linger == "Linger=yes" {
		return ""
	}
	return fmt.Sprintf("It stops when you log out. `sudo loginctl enable-linger %s` keeps it running, and starts it at boot.", user)
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}
