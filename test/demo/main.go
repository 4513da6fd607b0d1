// Demo opens a shell in a sample project, with the real Homebase and the real
// agents on a scripted model. It needs no account and sends nothing anywhere.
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

	"github.com/homebase/homebase/test/rig"
)

const welcome = `
This is a demo. Homebase, Codex and Claude Code are real, and their commands really run,
but THE MODEL IS SCRIPTED: it knows only the sentences below, or words close to them.

  homebase run --agent codex "Explain this project"
  homebase run --agent claude "Run the tests"

%s
Try --permission-mode, --session and --detach, and the other commands in ` + "`homebase --help`" + `.
The gateway is at %s. Type ` + "`exit`" + ` to stop everything and remove the sample.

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
	sample.folder = world.Project
	if err := sample.create(ctx, world); err != nil {
		return err
	}
	status, err := world.Up(ctx)
	if err != nil {
		return err
	}
	fmt.Printf(welcome, sample.menu(), status.GetUrl())

	shell := world.Command(ctx, "/bin/bash", "--norc")
	shell.Env = append(shell.Env, "PS1=scripted demo $ ", "TERM="+os.Getenv("TERM"))
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := shell.Run(); !errors.As(err, new(*exec.ExitError)) {
		return err
	}
	return nil
}
