package mesh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/accounts"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/version"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
)

// Doctor returns `homebase doctor`.
func (a *App) Doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the mesh and the agents, and say what mends each problem", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		Long: "Check the mesh, and each agent under each profile, and say what mends each problem.\n" +
			"It exits 0 if every service is healthy and at least one agent is ready.",
		PreRunE: a.checkStorage,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if a.Remote == "" && !supervisor.Running(ctx, a.Dir) {
				return a.diagnoseStopped(ctx)
			}
			return a.withMesh(ctx, func(c *client.Client) error { return a.diagnose(ctx, c) })
		},
	}
}

func (a *App) diagnose(ctx context.Context, c *client.Client) error {
	status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
	if err != nil {
		return err
	}
	if err := a.checkHealth(status); err != nil {
		return err
	}
	storage, err := c.GetStorage(ctx, new(pb.GetStorageRequest))
	if err != nil {
		return err
	}
	// With --remote this is the first that is known of the disk.
	if err := a.checkRoom(storage.GetFreeBytes()); err != nil {
		return err
	}
	listed, err := c.ListAgents(ctx, new(pb.ListAgentsRequest))
	if err != nil {
		return err
	}
	inspected, err := c.InspectGit(ctx, new(pb.InspectGitRequest))
	if err != nil {
		return err
	}
	var state *serviceState
	if a.Remote == "" {
		state = new(a.inspectService(ctx, status))
	}
	if a.JSON {
		err = a.Out.Encode(view.Fields{
			"dataFolder": cli.OnlyIf(a.Remote == "", &a.Dir), "mesh": status, "storage": storage, "agents": listed.GetAgents(), "link": c.Link(ctx), "service": state,
			"outdated": a.outdated(status) != "", "git": inspected.GetGit(),
		})
	} else {
		a.printHealthy(status)
		a.printAgents(listed.GetAgents())
		a.printGit(inspected.GetGit())
		a.printStorage(storage)
		if a.printLink(c.Link(ctx)); state != nil {
			a.printService(*state, status)
		}
	}
	if !slices.ContainsFunc(listed.GetAgents(), func(agent *pb.AgentStatus) bool { return agent.GetProblem() == "" }) {
		return errors.Join(err, fault.RunFailed.Because(reason.NoAgentReady, "No agent is ready."))
	}
	return err
}

// diagnoseStopped starts no mesh, because one would begin on the queued messages.
func (a *App) diagnoseStopped(ctx context.Context) error {
	failure, agents, state := a.startFailure(time.Time{}), a.Survey(ctx), a.inspectService(ctx, nil)
	git := gitversion.Inspect(ctx)
	if err := a.Dir.Create(); err != nil {
		failure = err.Error()
	}
	if a.JSON {
		return errors.Join(a.NotRunning(), a.Out.Encode(view.Fields{"dataFolder": a.Dir, "startFailure": failure, "agents": agents, "git": git, "service": state}))
	}
	a.Out.Line(view.Plain, "This is Homebase %s, with its data in %s", version.Name(), view.OneLine(string(a.Dir)))
	if failure != "" {
		a.Out.Line(view.Red, "✗ It could not start: %s", view.Prose(failure))
	}
	for _, agent := range agents {
		if name := view.Name(agent.GetAgent()); agent.GetProblem() != "" {
			a.Out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
		} else {
			a.Out.Line(view.Green, "✓ %s %s is at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
		}
		a.printTested(agent)
	}
	a.printGit(git)
	a.Out.Line(view.Dim, "They were sought from this terminal, with PATH=%s", view.OneLine(os.Getenv("PATH")))
	a.printService(state, nil)
	return a.NotRunning()
}

func (a *App) printHealthy(status *pb.GetStatusResponse) {
	healthy := fmt.Sprintf("%d services are healthy at %s", len(status.GetServices()), a.address(status))
	if a.Remote == "" {
		healthy += ", with their data in " + string(a.Dir)
	}
	if a.Out.Line(view.Green, "✓ %s", healthy); status.GetVersion() != "" {
		a.Out.Line(view.Dim, "  version: %s", view.OneLine(status.GetVersion()))
	}
	a.printMeshProblems(status)
}

func (a *App) printAgents(agents []*pb.AgentStatus) {
	for _, agent := range agents {
		name := view.Account(agent.GetAgent(), agent.GetProfile())
		if agent.GetProblem() == "" {
			a.Out.Line(view.Green, "✓ %s %s is ready at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
			var models []string
			for _, model := range agent.GetModels() {
				models = append(models, model.GetId())
			}
			a.Out.Line(view.Dim, "  models: %s", view.List(models))
			accounts.PrintPayer(a.Env, agent)
		} else {
			a.Out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
			if agent.GetProblemReason() == string(reason.AgentSignedOut) {
				a.Out.Line(view.Plain, "  Sign in with %s.", a.Hint("login %s", accounts.AccountFlags(agent.GetAgent(), agent.GetProfile())))
			}
		}
		if agent.GetProfile() != "" {
			continue // The rest is the same for every profile.
		}
		a.printTested(agent)
		for _, variable := range agent.GetSignIn().GetVariables() {
			if path, ok := strings.CutPrefix(variable, "PATH="); ok {
				a.Out.Line(view.Dim, "  PATH: %s", view.OneLine(path))
			}
		}
	}
}

func (a *App) printTested(agent *pb.AgentStatus) {
	switch found, tested := view.OneLine(agent.GetVersion()), view.OneLine(agent.GetTestedVersion()); {
	case tested == "", agent.GetProblemReason() == string(reason.AgentTooOld):
	case found == "" || found == tested:
		a.Out.Line(view.Dim, "  tested with: %s", tested)
	default:
		a.Out.Line(view.Yellow, "  tested with: %s. If runs fail with %s, install that version or upgrade Homebase.", tested, found)
	}
}

func (a *App) printStorage(storage *pb.GetStorageResponse) {
	used := fmt.Sprintf("Command output takes %s, and %s is free", view.Size(storage.GetUsedBytes()), view.Size(storage.GetFreeBytes()))
	if storage.GetFreeBytes() < storage.GetMinFreeBytes() {
		a.Out.Line(view.Red, "✗ %s. None is stored below %s; %s frees space.", used, view.Size(storage.GetMinFreeBytes()), a.Hint("prune"))
	} else {
		a.Out.Line(view.Green, "✓ %s", used)
	}
}
