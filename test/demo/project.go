package main

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/homebase/homebase/test/rig"
)

//go:embed sample
var embedded embed.FS

// A project is the sample, and what the model has to say about it.
type project struct {
	folder string
	// requests counts the model's responses, each of which uses a little of the plan.
	requests atomic.Int32
}

// create commits the files, so that the project can have worktrees.
func (p *project) create(ctx context.Context, world *rig.World) error {
	p.folder = world.Project
	files, err := fs.Sub(embedded, "sample")
	if err != nil {
		return err
	}
	err = os.CopyFS(p.folder, files)
	for _, script := range []string{"greet", "check", "build"} {
		err = errors.Join(err, os.Chmod(filepath.Join(p.folder, script), 0o700))
	}
	return errors.Join(err,
		world.Command(ctx, "git", "add", ".").Run(),
		world.Command(ctx, "git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Say hello").Run(),
	)
}
