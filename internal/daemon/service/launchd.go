package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/internal/home"
)

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict><key>%s</key><string>%s</string></dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>30</integer>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

// launchd is an agent in the user's graphical session, where the keychain is unlocked.
type launchd struct{ label, folder, domain string }

func newLaunchd(userHome string, dir home.Dir) launchd {
	name := nameFor(dir, filepath.Join(userHome, "Library/Application Support/homebase"))
	return launchd{"local." + name, filepath.Join(userHome, "Library/LaunchAgents"), fmt.Sprint("gui/", os.Getuid())}
}

func (l launchd) Path() string { return filepath.Join(l.folder, l.label+".plist") }

func (l launchd) target() string { return l.domain + "/" + l.label }

func (l launchd) define(dir home.Dir, words []string) string {
	var arguments strings.Builder
	for _, word := range words {
		fmt.Fprintf(&arguments, "<string>%s</string>", html.EscapeString(word))
	}
	return fmt.Sprintf(propertyList, l.label, &arguments, home.Variable, html.EscapeString(string(dir)))
}

func (launchd) commandOf(definition string) (words []string) {
	_, arguments, _ := strings.Cut(definition, "<array>")
	arguments, _, _ = strings.Cut(arguments, "</array>")
	for _, element := range strings.Split(arguments, "<string>")[1:] {
		word, _, _ := strings.Cut(element, "</string>")
		words = append(words, html.UnescapeString(word))
	}
	return words
}

func (l launchd) ping(ctx context.Context) error { return launchctl(ctx, "print", l.domain) }

func (l launchd) enable(ctx context.Context) error { return launchctl(ctx, "enable", l.target()) }

// disable has nothing to do: launchd knows an agent only by its file.
func (launchd) disable(context.Context) error { return nil }

func (l launchd) Start(ctx context.Context) error {
	if !l.loaded(ctx) {
		if err := launchctl(ctx, "bootstrap", l.domain, l.Path()); err != nil {
			return err
		}
	}
	return launchctl(ctx, "kickstart", l.target())
}

// Stop unloads the agent, so that the next start reads its file again.
func (l launchd) Stop(ctx context.Context) error {
	if !l.loaded(ctx) {
		return nil
	}
	return launchctl(ctx, "bootout", l.target())
}

func (l launchd) loaded(ctx context.Context) bool { return launchctl(ctx, "print", l.target()) == nil }

func (l launchd) Active(ctx context.Context) bool {
	state, _ := run(ctx, "launchctl", "print", l.target())
	return strings.Contains(state, "\tpid = ")
}

func (launchd) LogoutAdvice(context.Context) string {
	return "macOS stops it when you log out, and starts it when you log in. Lock the screen instead."
}

func launchctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "launchctl", args...)
	return err
}
