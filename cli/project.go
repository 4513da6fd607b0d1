package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// addProject takes "" for the folder that the command works in.
func (c *client) addProject(ctx context.Context, folder string) (*pb.AddProjectResponse, error) {
	directory, err := c.absolute(ctx, folder)
	if err != nil {
		return nil, err
	}
	return c.AddProject(ctx, &pb.AddProjectRequest{Directory: directory})
}

// directoryOf returns the worktree that was added, or else the bare repository.
func directoryOf(added *pb.AddProjectResponse) string {
	return cmp.Or(added.GetWorktree().GetDirectory(), added.GetProject().GetDirectory())
}

// inProject makes the body of a command that works on the current folder's project.
func (a *app) inProject(body func(ctx context.Context, c *client, here *pb.AddProjectResponse, args []string) error) func(*cobra.Command, []string) error {
	return a.starting(func(ctx context.Context, c *client, args []string) error {
		here, err := c.addProject(ctx, "")
		if err != nil {
			return err
		}
		return body(ctx, c, here, args)
	})
}

func (a *app) projectCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "project", Short: "Show or change this project's defaults, set-up command and wrapper", Args: cobra.NoArgs,
		RunE: a.inProject(func(_ context.Context, _ *client, here *pb.AddProjectResponse, _ []string) error {
			return a.showProject(here.GetProject())
		}),
	}
	command.AddCommand(a.projectSetCommand(), a.projectUnsetCommand(), a.projectMoveCommand(), a.projectRemoveCommand())
	return command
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

func (a *app) projectSetCommand() *cobra.Command {
	var flags settingFlags
	command := &cobra.Command{
		Use: "set", Short: "Change the settings that you name", Args: cobra.NoArgs,
		Example: `  homebase project set --agent claude --permission-mode accept-edits
  homebase project set --setup "npm ci" --wrapper "direnv exec ."`,
	}
	addEnumFlag(command, &flags.agent, "agent", "the agent of new sessions")
	a.addProfileFlag(command, &flags.profile, "that agent's account, by `name`")
	command.Flags().StringVar(&flags.model, "model", "", "that agent's model")
	command.Flags().StringVar(&flags.effort, "effort", "", "that agent's reasoning effort")
	addEnumFlag(command, &flags.mode, "permission-mode", "what new sessions may do unasked")
	command.Flags().StringVar(&flags.setup, "setup", "", "a shell `command` to run in each new worktree")
	command.Flags().StringVar(&flags.wrapper, "wrapper", "", "the `words` to put before an agent's program")
	command.MarkFlagsOneRequired(settingNames()...)
	command.RunE = a.inProject(func(ctx context.Context, c *client, here *pb.AddProjectResponse, _ []string) error {
		return a.updateProject(ctx, c, here.GetProject(), flags, command.Flags().Changed)
	})
	return command
}

func (a *app) projectUnsetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unset SETTING...", Short: "Clear settings: " + view.List(settingNames()),
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs), ValidArgs: settingNames(),
		RunE: a.inProject(func(ctx context.Context, c *client, here *pb.AddProjectResponse, names []string) error {
			return a.updateProject(ctx, c, here.GetProject(), settingFlags{}, func(name string) bool { return slices.Contains(names, name) })
		}),
	}
}

func (a *app) updateProject(ctx context.Context, c *client, project *pb.Project, values settingFlags, named func(string) bool) error {
	words, err := shellquote.Split(values.wrapper)
	if err != nil {
		return fault.Invalid.New("The wrapper cannot be split into words: %v.", err)
	}
	updated, err := c.UpdateProject(ctx, &pb.UpdateProjectRequest{
		ProjectId:       project.GetId(),
		Agent:           onlyIf(named("agent"), &values.agent),
		Profile:         onlyIf(named("profile"), &values.profile),
		Model:           onlyIf(named("model"), &values.model),
		ReasoningEffort: onlyIf(named("effort"), &values.effort),
		PermissionMode:  onlyIf(named("permission-mode"), &values.mode),
		SetupCommand:    onlyIf(named("setup"), &values.setup),
		Wrapper:         onlyIf(named("wrapper"), &pb.Wrapper{Words: words}),
	})
	if err != nil {
		return err
	}
	return a.showProject(updated.GetProject())
}

func onlyIf[T any](wanted bool, value *T) *T {
	if !wanted {
		return nil
	}
	return value
}

func (a *app) showProject(project *pb.Project) error {
	if a.json {
		return a.out.Object(view.Fields{"project": project})
	}
	settings, defaults := project.GetSettings(), project.GetSettings().GetDefaults()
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
	a.out.Table(rows)
	if !trusted && (settings.GetSetupCommand() != "" || len(settings.GetWrapper()) > 0) {
		a.err.Line(view.Yellow, "The set-up command and the wrapper stay off until you run %s.", a.hint("trust"))
	}
	return nil
}
