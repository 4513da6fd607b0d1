package browse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/filename"
)

// Get returns `homebase get`.
func Get() *cobra.Command {
	command := &cobra.Command{
		Use:         "get PATH [DESTINATION | -]",
		Short:       "Download a file of any size",
		Annotations: cli.AlsoRemote(),
		Long:        "Download a file of any size, by default into this folder. If it changes meanwhile, nothing is saved.",
		Example:     "  homebase get --session 3f2a dist/app.tar.gz ~/Downloads",
		Args:        cobra.RangeArgs(1, 2),
	}
	session := sessionFlag(command)
	output := command.Flags().StringP("output", "o", "", "the same as DESTINATION")
	force := command.Flags().Bool("force", false, "replace a file that exists")
	cli.AddEncodingFlag(command, "convert a text of up to 2 MiB from the encoding with this `name` to UTF-8")
	command.RunE = cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		worktree, path, err := locate(ctx, e, c, *session, args[0])
		if err != nil {
			return err
		}
		request := &pb.ReadBinaryRequest{ProjectDirectory: worktree, Path: path, AllowExternalFile: true}
		download := func(into io.Writer) (int64, error) {
			if e.Encoding != "" {
				return convert(ctx, c, request, e.Encoding, into)
			}
			return c.Download(ctx, request, into, e.Progress().Bar(filepath.Base(path)))
		}
		destination := cmp.Or(append(args[1:], *output, ".")...)
		if destination == "-" {
			raw := e.Out.Raw()
			_, err := download(raw)
			err = errors.Join(err, raw.Close())
			if err == nil && e.Encoding == "" && e.Out.IsTerminal() {
				warnIfNotUTF8(ctx, e, c, request)
			}
			return err
		}
		if info, err := os.Stat(destination); err == nil && info.IsDir() {
			destination = filepath.Join(destination, filepath.Base(path))
		}
		if _, err := os.Lstat(destination); err == nil && !*force {
			return fault.Conflict.Because(reason.FileExists, "%s exists. Name another destination, or replace it with --force.", destination)
		}
		size, err := save(destination, download)
		if err != nil {
			return err
		}
		return e.Say(view.Fields{"path": destination, "byteCount": size}, "Saved %s to %s.", view.Size(size), view.OneLine(destination))
	})
	return cli.WithProjectFlag(command)
}

func sessionFlag(command *cobra.Command) *string {
	session := command.Flags().String("session", "", "take PATH from the worktree of the session with this `id`, not from this folder")
	_ = command.RegisterFlagCompletionFunc("session", cli.CompleteSession)
	return session
}

// locate returns a path that the user typed as an absolute one, spelled as the API spells
// it, with its worktree. It may have been typed that way.
func locate(ctx context.Context, e *cli.Env, c *client.Client, sessionPrefix, typed string) (worktree, path string, err error) {
	defer func() {
		if !utf8.ValidString(path) {
			path = filename.Escape(path)
		}
	}()
	if sessionPrefix != "" {
		session, err := c.FindSession(ctx, sessionPrefix)
		if !filepath.IsAbs(typed) {
			typed = filepath.Join(session.GetProjectDirectory(), typed)
		}
		return session.GetProjectDirectory(), typed, err
	}
	path, err = e.Absolute(ctx, c, typed)
	if err != nil {
		return "", "", err
	}
	var folder string
	if e.Remote != "" && e.Project == "" {
		// The path is whole by now, so any project will do.
		folders, err := c.ProjectFolders(ctx)
		if err != nil {
			return "", "", err
		}
		folder = cmp.Or(folders...)
	}
	added, err := e.AddProject(ctx, c, folder)
	return added.GetWorktree().GetDirectory(), path, err
}

// save gives the destination its name only once the file is whole.
func save(destination string, download func(io.Writer) (int64, error)) (int64, error) {
	partial, err := os.OpenFile(filepath.Join(filepath.Dir(destination), ".homebase-"+rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, fault.Invalid.New("Cannot write to %s: %v.", filepath.Dir(destination), errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())
	size, err := download(partial)
	if err := cmp.Or(err, partial.Close()); err != nil {
		return 0, err
	}
	return size, os.Rename(partial.Name(), destination)
}
