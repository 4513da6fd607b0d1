// Package projects has the commands for projects, their worktrees and their trust.
package projects

import (
	"cmp"
	"context"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// inProject makes the body of a command that works on the current folder's project.
func inProject(body func(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, args []string) error) cli.RunE {
	return cli.Starting(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		here, err := e.AddProject(ctx, c, "")
		if err != nil {
			return err
		}
		return body(ctx, e, c, here, args)
	})
}

// Project returns `homebase project`.
func Project() *cobra.Command {
	command := &cobra.Command{
		Use: "project", Short: "Show or change this project's defaults, set-up command and wrapper", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		RunE: inProject(func(_ context.Context, e *cli.Env, _ *client.Client, here *pb.AddProjectResponse, _ []string) error {
			return showProject(e, here.GetProject())
		}),
	}
	command.AddCommand(setCommand(), unsetCommand(), moveCommand(), removeCommand())
	return cli.WithProjectFlag(command)
}

// settingFlags are a project's settings as they are typed.
type settingFlags struct {
	agent                                  pb.Agent
	mode                                   pb.PermissionMode
	profile, model, effort, setup, wrapper string
}

func settingNames() []string {
	return []string{"agent", "profile", "model", "effort", "permission-mode", "setup", "wrapper"}
}

func setCommand() *cobra.Command {
	var flags settingFlags
	command := &cobra.Command{
		Use: "set", Short: "Change the settings that you name", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		Example: `  homebase project set --agent claude --permission-mode accept-edits
  homebase project set --setup "npm ci" --wrapper "direnv exec ."`,
	}
	cli.AddEnumFlag(command, &flags.agent, "agent", "the agent of new sessions")
	cli.AddProfileFlag(command, &flags.profile, "that agent's account, by `name`")
	command.Flags().StringVar(&flags.model, "model", "", "that agent's model")
	command.Flags().StringVar(&flags.effort, "effort", "", "that agent's reasoning effort")
	cli.AddEnumFlag(command, &flags.mode, "permission-mode", "what new sessions may do unasked")
	command.Flags().StringVar(&flags.setup, "setup", "", "a shell `command` to run in each new worktree")
	command.Flags().StringVar(&flags.wrapper, "wrapper", "", "the `words` to put before an agent's program")
	command.MarkFlagsOneRequired(settingNames()...)
	command.RunE = inProject(func(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, _ []string) error {
		return updateProject(ctx, e, c, here.GetProject(), flags, command.Flags().Changed)
	})
	return command
}

func unsetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unset SETTING...", Short: "Clear settings: " + view.List(settingNames()),
		Annotations: cli.AlsoRemote(),
		Args:        cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs), ValidArgs: settingNames(),
		RunE: inProject(func(ctx context.Context, e *cli.Env, c *client.Client, here *pb.AddProjectResponse, names []string) error {
			return updateProject(ctx, e, c, here.GetProject(), settingFlags{}, func(name string) bool { return slices.Contains(names, name) })
		}),
	}
}

func updateProject(ctx context.Context, e *cli.Env, c *client.Client, project *pb.Project, values settingFlags, named func(string) bool) error {
	words, err := shellquote.Split(values.wrapper)
	if err != nil {
		return fault.Invalid.New("The wrapper cannot be split into words: %v.", err)
	}
	updated, err := c.UpdateProject(ctx, &pb.UpdateProjectRequest{
		ProjectId:       project.GetId(),
		Agent:           cli.OnlyIf(named("agent"), &values.agent),
		Profile:         cli.OnlyIf(named("profile"), &values.profile),
		Model:           cli.OnlyIf(named("model"), &values.model),
		ReasoningEffort: cli.OnlyIf(named("effort"), &values.effort),
		PermissionMode:  cli.OnlyIf(named("permission-mode"), &values.mode),
		SetupCommand:    cli.OnlyIf(named("setup"), &values.setup),
		Wrapper:         cli.OnlyIf(named("wrapper"), &pb.Wrapper{Words: words}),
	})
	if err != nil {
		return err
	}
	return showProject(e, updated.GetProject())
}

func showProject(e *cli.Env, project *pb.Project) error {
	settings := project.GetSettings()
	defaults := settings.GetDefaults()
	trusted := project.GetTrust() == pb.Trust_TRUST_GRANTED
	rows := [][]string{
		{"folder", project.GetDirectory()},
		{"trusted", map[bool]string{true: "yes", false: "no"}[trusted]},
		{"agent", view.Name(defaults.GetAgent())},
		{"profile", defaults.GetProfile()},
		{"model", defaults.GetModel()},
		{"effort", defaults.GetReasoningEffort()},
		{"permission-mode", view.Name(defaults.GetPermissionMode())},
		{"setup", settings.GetSetupCommand()},
		{"wrapper", shellquote.Join(settings.GetWrapper()...)},
	}
	for _, row := range rows {
		row[1] = cmp.Or(row[1], "-")
	}
	err := e.ShowTable(view.Fields{"project": project}, rows, "")
	if !trusted && (settings.GetSetupCommand() != "" || len(settings.GetWrapper()) > 0) {
		e.Progress().Line(view.Yellow, "The set-up command and the wrapper stay off until you run %s.", e.Hint("trust"))
	}
	return err
}
