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
	"github.com/homebase/homebase/internal/fault"
)

// withProjectFlag is for a command that works in the current folder, and for those
// under it.
func (a *app) withProjectFlag(command *cobra.Command) *cobra.Command {
	command.PersistentFlags().StringVar(&a.project, "project", "",
		"work in this `folder`, not the current one; with --remote, a path or a project's name there (default its only project)")
	if command.Flags().Lookup("session") != nil {
		command.MarkFlagsMutuallyExclusive("project", "session")
	}
	return command
}

// absolute resolves a path of the mesh's computer against the folder that the
// command works in, which itself is "".
func (c *client) absolute(ctx context.Context, typed string) (string, error) {
	switch {
	case filepath.IsAbs(typed):
		return filepath.Clean(typed), nil
	case c.remote == "":
		return filepath.Abs(filepath.Join(c.project, typed))
	case fromHome(typed):
		listed, err := c.ListFolders(ctx, new(pb.ListFoldersRequest))
		return filepath.Join(listed.GetDirectory(), typed[1:]), err
	}
	folder, err := c.remoteFolder(ctx)
	return filepath.Join(folder, typed), err
}

func fromHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// remoteFolder stands in for the current folder, which means nothing on another computer.
func (c *client) remoteFolder(ctx context.Context) (string, error) {
	if filepath.IsAbs(c.project) || fromHome(c.project) {
		return c.absolute(ctx, c.project)
	}
	all, err := c.projectFolders(ctx)
	if err != nil {
		return "", err
	}
	named := slices.DeleteFunc(slices.Clone(all), func(folder string) bool { return c.project != "" && filepath.Base(folder) != c.project })
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(all) == 0:
		return "", fault.Invalid.Because(reason.ProjectNeeded, "%s has no project yet. Give a folder's whole path there with --project.", c.remote)
	}
	var choices strings.Builder
	for _, folder := range all {
		choices.WriteString("\n  " + view.OneLine(folder))
	}
	return "", fault.Invalid.Because(reason.ProjectNeeded, "Choose a project on %s with --project, by its path or a name that only it has:%s", c.remote, choices.String())
}

func (c *client) projectFolders(ctx context.Context) (folders []string, _ error) {
	listed, err := c.ListProjects(ctx, new(pb.ListProjectsRequest))
	for _, project := range listed.GetProjects() {
		folders = append(folders, project.GetDirectory())
	}
	return folders, err
}
