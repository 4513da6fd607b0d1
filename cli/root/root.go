// Package root puts the groups of commands together into homebase.
package root

import (
	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/accounts"
	"github.com/homebase/homebase/cli/browse"
	"github.com/homebase/homebase/cli/mesh"
	"github.com/homebase/homebase/cli/output"
	"github.com/homebase/homebase/cli/pairing"
	"github.com/homebase/homebase/cli/projects"
	"github.com/homebase/homebase/cli/rawapi"
	"github.com/homebase/homebase/cli/relayadmin"
	"github.com/homebase/homebase/cli/sessions"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/version"
)

// New returns the command line. The arguments may be nil if it will not be run.
func New(services []supervisor.Service, survey mesh.Survey) *cli.Env {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "homebase",
		Short:         "Run " + cli.AgentTitles("and") + " on this computer, and drive them from anywhere",
		Example:       `  homebase run --agent codex "Explain this project"`,
		Version:       version.Name(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Working with agents:",
		sessions.Run(), sessions.List(), sessions.Send(), sessions.Watch(), sessions.Wait(), output.Output(), sessions.Approve(), sessions.Stop(),
		sessions.Continue(), sessions.Mode(), sessions.Queue(), sessions.Subagents(), sessions.SlashCommands())
	addGroup(root, "Finding and keeping sessions:", sessions.Search(), sessions.Rename(), sessions.Archive(), sessions.Export(), sessions.Delete())
	addGroup(root, "Moving between Homebase and a terminal:", sessions.Import(), sessions.Resume())
	addGroup(root, "Setting up projects:", projects.Project(), projects.Worktree(), projects.Trust())
	addGroup(root, "Accounts:", accounts.Login(), accounts.Profile(), accounts.Usage())
	addGroup(root, "Seeing what they made:", browse.Open(), browse.Get(), browse.Read())
	addGroup(root, "Working from elsewhere:", pairing.Pair(), pairing.Devices(), pairing.Link(), pairing.Unlink(), pairing.Remote(), relayadmin.Relay())
	addGroup(root, "Running the mesh:",
		mesh.Up(services), mesh.Down(), mesh.Restart(), mesh.Status(), mesh.Doctor(services, survey), mesh.Service(services), output.Prune(), mesh.Logs())
	addGroup(root, "Using the API:", rawapi.Token(), rawapi.Call())
	root.AddCommand(mesh.Serve(services))
	return cli.NewEnv(root)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}
