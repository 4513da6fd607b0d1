package link

import (
	"context"
	"os/exec"
	"runtime"
	"time"
)

const notifyTimeout = 10 * time.Second

// notifyUser shows a new pairing on the screen, where there is one. The page and
// `homebase pair` learn of it by watching the devices.
func notifyUser(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	// The name goes in the title, which is never read as markup.
	title, body := "Homebase paired with "+name, "If that was not you, run: homebase devices"
	command := exec.CommandContext(ctx, "notify-send", "--app-name=Homebase", "--urgency=critical", title, body)
	if runtime.GOOS == "darwin" {
		const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
		command = exec.CommandContext(ctx, "osascript", "-e", script, title, body)
	}
	_ = command.Run()
}
