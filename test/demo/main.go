// Demo opens the web client and a shell on a sample project, with the real Homebase
// and the real agents on a scripted model. It needs no account and sends nothing
// anywhere.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/homebase/homebase/internal/browser"
	"github.com/homebase/homebase/test/rig"
)

const welcome = `
This is a demo. Homebase, Codex and Claude Code are real, and their commands really run,
but THE MODEL IS SCRIPTED: it knows only the sentences below, or words close to them.

%s
Send them in the web client, or from this shell:

  homebase run --agent codex "Explain this project"
  homebase run --agent claude "Run the tests"

Type ` + "`exit`" + ` to stop everything and remove the sample.
This link signs one browser in, and ` + "`homebase open`" + ` makes another:

`

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	// Ctrl-C is for the shell. Whatever ends that, we clean up afterwards.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	defer stop()

	var sample project
	world, err := rig.NewWorld(ctx, filepath.Join(rig.Repository(), "bin", "homebase"), sample.direct)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	if err := sample.create(ctx, world); err != nil {
		return err
	}
	if _, err := world.Up(ctx); err != nil {
		return err
	}
	if output, err := world.Homebase(ctx, "project").CombinedOutput(); err != nil {
		return fmt.Errorf("add the sample: %w: %s", err, output)
	}

	// The mesh is running, so these reach only what the user types.
	for _, name := range []string{"TERM", "USER", "SSH_CONNECTION"} {
		world.Env[name] = os.Getenv(name)
	}
	world.Env["PS1"] = "scripted demo $ "
	if browser.Available() {
		if err := lendBrowser(world); err != nil {
			return err
		}
	}
	fmt.Printf(welcome, sample.menu("  %-36q %s\n"))
	if err := attached(world.Homebase(ctx, "open")).Run(); err != nil {
		return fmt.Errorf("homebase open: %w", err)
	}
	fmt.Println()
	if err := attached(world.Command(ctx, "/bin/bash", "--norc")).Run(); !errors.As(err, new(*exec.ExitError)) {
		return err
	}
	return nil
}

func attached(command *exec.Cmd) *exec.Cmd {
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return command
}
