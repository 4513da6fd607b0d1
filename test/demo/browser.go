package main

import (
	"bufio"
	"log"
	"os"
	"path/filepath"
	"syscall"

	"github.com/kballard/go-shellquote"

	"github.com/homebase/homebase/internal/browser"
	"github.com/homebase/homebase/test/rig"
)

// lendBrowser lets `homebase open` reach the user's display. The world's browser
// only names its file to this process, which starts the real one, so the user's
// environment never enters the world.
func lendBrowser(world *rig.World) error {
	pipe := filepath.Join(world.Root, "to-show")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return err
	}
	// For writing too, so that it does not end with each writer.
	files, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	go func() {
		for lines := bufio.NewScanner(files); lines.Scan(); {
			if err := browser.Show(lines.Text()); err != nil {
				log.Printf("No browser was started: %v.", err)
			}
		}
	}()
	world.Env["BROWSER"] = filepath.Join(world.Root, "browser")
	return rig.WriteFile(world.Env["BROWSER"], "#!/bin/sh\necho \"$1\" > "+shellquote.Join(pipe)+"\n")
}
