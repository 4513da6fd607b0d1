package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// WithProjectFlag is for a command that works in the current folder, and for those under it.
func WithProjectFlag(command *cobra.Command) *cobra.Command {
	command.PersistentFlags().String("project", "",
		"work in this `folder`, not the current one; with --remote, a path or a project's name there (default its only project)")
	if command.Flags().Lookup("session") != nil {
		command.MarkFlagsMutuallyExclusive("project", "session")
	}
	return command
}

// AddProject adds the project of a folder, which is as for [Env.Absolute].
func (e *Env) AddProject(ctx context.Context, c *client.Client, folder string) (*pb.AddProjectResponse, error) {
	directory, err := e.Absolute(ctx, c, folder)
	if err != nil {
		return nil, err
	}
	return c.AddProject(ctx, &pb.AddProjectRequest{Directory: directory})
}

// Absolute resolves a path of the mesh's computer against the folder that the command
// works in, which itself is "".
func (e *Env) Absolute(ctx context.Context, c *client.Client, typed string) (string, error) {
	switch {
	case filepath.IsAbs(typed):
		return filepath.Clean(typed), nil
	case e.Remote == "":
		return filepath.Abs(filepath.Join(e.Project, typed))
	case fromHome(typed):
		listed, err := c.ListFolders(ctx, new(pb.ListFoldersRequest))
		return filepath.Join(listed.GetDirectory(), typed[1:]), err
	}
	folder, err := e.remoteFolder(ctx, c)
	return filepath.Join(folder, typed), err
}

func fromHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// remoteFolder stands in for the current folder, which means nothing on another computer.
func (e *Env) remoteFolder(ctx context.Context, c *client.Client) (string, error) {
	if filepath.IsAbs(e.Project) || fromHome(e.Project) {
		return e.Absolute(ctx, c, e.Project)
	}
	folders, err := c.ProjectFolders(ctx)
	if err != nil {
		return "", err
	}
	return chooseProject(folders, e.Project, e.Remote)
}

// chooseProject returns the only one of a computer's folders with this name or, with no
// name, its only one.
func chooseProject(folders []string, name, computer string) (string, error) {
	named := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return name != "" && filepath.Base(folder) != name })
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(folders) == 0:
		return "", fault.Invalid.Because(reason.ProjectNeeded, "%s has no project yet. Give a folder's whole path there with --project.", computer)
	}
	var choices strings.Builder
	for _, folder := range folders {
		choices.WriteString("\n  " + view.OneLine(folder))
	}
	return "", fault.Invalid.Because(reason.ProjectNeeded, "Choose a project on %s with --project, by its path or a name that only it has:%s", computer, choices.String())
}
