package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) getCommand() *cobra.Command {
	var (
		session, destination string
		force                bool
	)
	command := &cobra.Command{
		Use:     "get PATH [DESTINATION | -]",
		Short:   "Download a file of any size",
		Long:    "Download a file of any size, by default into this folder. If it changes meanwhile, nothing is saved.",
		Example: "  homebase get --session 3f2a dist/app.tar.gz ~/Downloads",
		Args:    cobra.RangeArgs(1, 2),
	}
	a.addPathFlag(command, &session)
	command.Flags().StringVarP(&destination, "output", "o", "", "the same as DESTINATION")
	command.Flags().BoolVar(&force, "force", false, "replace a file that exists")
	command.RunE = a.starting(func(ctx context.Context, c *client, args []string) error {
		worktree, path, err := c.locate(ctx, session, args[0])
		if err != nil {
			return err
		}
		request := &pb.ReadBinaryRequest{ProjectDirectory: worktree, Path: path, AllowExternalFile: true}
		if destination = cmp.Or(append(args[1:], destination, ".")...); destination == "-" {
			raw := a.out.Raw()
			_, err := a.download(ctx, c, request, raw)
			return errors.Join(err, raw.Close())
		}
		if info, err := os.Stat(destination); err == nil && info.IsDir() {
			destination = filepath.Join(destination, filepath.Base(path))
		}
		if _, err := os.Lstat(destination); err == nil && !force {
			return fault.Conflict.Because(reason.FileExists, "%s exists. Name another destination, or replace it with --force.", destination)
		}
		size, err := a.save(ctx, c, request, destination)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.Object(view.Fields{"path": destination, "byteCount": size})
		}
		a.out.Line(view.Plain, "Saved %s to %s.", view.Size(size), view.OneLine(destination))
		return nil
	})
	return command
}

func (a *app) addPathFlag(command *cobra.Command, session *string) {
	command.Flags().StringVar(session, "session", "", "take PATH from the worktree of the session with this `id`, not from this folder")
	_ = command.RegisterFlagCompletionFunc("session", a.completeSession)
}

// locate returns a path that the user typed as an absolute one, with its worktree.
func (c *client) locate(ctx context.Context, sessionPrefix, typed string) (worktree, path string, err error) {
	if sessionPrefix != "" {
		session, err := c.session(ctx, sessionPrefix)
		if !filepath.IsAbs(typed) {
			typed = filepath.Join(session.GetProjectDirectory(), typed)
		}
		return session.GetProjectDirectory(), typed, err
	}
	if path, err = c.absolute(ctx, typed); err != nil {
		return "", "", err
	}
	var folder string
	if c.remote != "" && c.project == "" {
		// The path is whole by now, so any project will do.
		folders, err := c.projectFolders(ctx)
		if err != nil {
			return "", "", err
		}
		folder = cmp.Or(folders...)
	}
	added, err := c.addProject(ctx, folder)
	return added.GetWorktree().GetDirectory(), path, err
}

// save gives the destination its name only once the file is whole.
func (a *app) save(ctx context.Context, c *client, request *pb.ReadBinaryRequest, destination string) (int64, error) {
	partial, err := os.OpenFile(filepath.Join(filepath.Dir(destination), ".homebase-"+rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, fault.Invalid.New("Cannot write to %s: %v.", filepath.Dir(destination), errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())
	size, err := a.download(ctx, c, request, partial)
	if err := cmp.Or(err, partial.Close()); err != nil {
		return 0, err
	}
	return size, os.Rename(partial.Name(), destination)
}

func (a *app) download(ctx context.Context, c *client, request *pb.ReadBinaryRequest, into io.Writer) (size int64, err error) {
	bar := a.progress().Bar(filepath.Base(request.GetPath()))
	defer bar.Close()
	for {
		block, err := c.ReadBinary(ctx, request)
		if err == nil {
			_, err = into.Write(block.GetData())
		}
		if err != nil {
			return 0, err
		}
		bar.Set(block.GetOffset()+int64(len(block.GetData())), block.GetByteCount())
		if block.NextOffset == nil {
			return block.GetByteCount(), nil
		}
		// With the version, the service refuses a block of any other.
		request.Offset, request.ContentVersion = block.GetNextOffset(), block.GetContentVersion()
	}
}
