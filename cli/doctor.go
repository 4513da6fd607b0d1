package cli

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
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/version"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the mesh and the agents, and say what mends each problem", Args: cobra.NoArgs,
		Long: "Check the mesh, and each agent under each profile, and say what mends each problem.\n" +
			"It exits 0 if every service is healthy and at least one agent is ready.",
		PreRunE: a.checkStorage,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if a.remote == "" && !supervisor.Running(ctx, a.dir) {
				return a.diagnoseStopped(ctx)
			}
			a.noticed = true // It is among the findings.
			return a.withClient(ctx, func(c *client) error { return a.diagnose(ctx, c) })
		},
	}
}

func (a *app) diagnose(ctx context.Context, c *client) error {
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
	if a.remote == "" {
		state = new(a.inspectService(ctx, status))
	}
	if a.json {
		err = a.out.Object(view.Fields{
			"dataFolder": onlyIf(a.remote == "", &a.dir), "mesh": status, "storage": storage, "agents": listed.GetAgents(), "link": c.link(ctx), "service": state,
			"outdated": a.outdated(status) != "", "git": inspected.GetGit(),
		})
	} else {
		a.printHealthy(status)
		a.printAgents(listed.GetAgents())
		a.printGit(inspected.GetGit())
		a.printStorage(storage)
		if a.printLink(c.link(ctx)); state != nil {
			a.printService(*state, status)
		}
	}
	if !slices.ContainsFunc(listed.GetAgents(), func(agent *pb.AgentStatus) bool { return agent.GetProblem() == "" }) {
		return errors.Join(err, fault.RunFailed.Because(reason.NoAgentReady, "No agent is ready."))
	}
	return err
}

// diagnoseStopped starts no mesh, because one would begin on the queued messages.
func (a *app) diagnoseStopped(ctx context.Context) error {
	failure, agents, state := a.startFailure(time.Time{}), a.survey(ctx), a.inspectService(ctx, nil)
	git := gitversion.Inspect(ctx)
	if err := a.dir.Create(); err != nil {
		failure = err.Error()
	}
	if a.json {
		return errors.Join(a.notRunning(), a.out.Object(view.Fields{"dataFolder": a.dir, "startFailure": failure, "agents": agents, "git": git, "service": state}))
	}
	a.out.Line(view.Plain, "This is Homebase %s, with its data in %s", version.Name(), view.OneLine(string(a.dir)))
	if failure != "" {
		a.out.Line(view.Red, "✗ It could not start: %s", view.Prose(failure))
	}
	for _, agent := range agents {
		if name := view.Name(agent.GetAgent()); agent.GetProblem() != "" {
			a.out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
		} else {
			a.out.Line(view.Green, "✓ %s %s is at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
		}
		a.printTested(agent)
	}
	a.printGit(git)
	a.out.Line(view.Dim, "They were sought from this terminal, with PATH=%s", view.OneLine(os.Getenv("PATH")))
	a.printService(state, nil)
	return a.notRunning()
}

func (a *app) printHealthy(status *pb.GetStatusResponse) {
	healthy := fmt.Sprintf("%d services are healthy at %s", len(status.GetServices()), a.address(status))
	if a.remote == "" {
		healthy += ", with their data in " + string(a.dir)
	}
	if a.out.Line(view.Green, "✓ %s", healthy); status.GetVersion() != "" {
		a.out.Line(view.Dim, "  version: %s", view.OneLine(status.GetVersion()))
	}
	a.printMeshProblems(status)
}

func (a *app) printAgents(agents []*pb.AgentStatus) {
	for _, agent := range agents {
		name := view.Account(agent.GetAgent(), agent.GetProfile())
		if agent.GetProblem() == "" {
			a.out.Line(view.Green, "✓ %s %s is ready at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
			var models []string
			for _, model := range agent.GetModels() {
				models = append(models, model.GetId())
			}
			a.out.Line(view.Dim, "  models: %s", view.List(models))
			a.printPayer(agent)
		} else {
			a.out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
			if agent.GetProblemReason() == string(reason.AgentSignedOut) {
				a.out.Line(view.Plain, "  Sign in with %s.", a.hint("login %s", accountFlags(agent.GetAgent(), agent.GetProfile())))
			}
		}
		if agent.GetProfile() != "" {
			continue // The rest is the same for every profile.
		}
		a.printTested(agent)
		for _, variable := range agent.GetSignIn().GetVariables() {
			if path, ok := strings.CutPrefix(variable, "PATH="); ok {
				a.out.Line(view.Dim, "  PATH: %s", view.OneLine(path))
			}
		}
	}
}

func (a *app) printTested(agent *pb.AgentStatus) {
	switch found, tested := view.OneLine(agent.GetVersion()), view.OneLine(agent.GetTestedVersion()); {
	case tested == "", agent.GetProblemReason() == string(reason.AgentTooOld):
	case found == "" || found == tested:
		a.out.Line(view.Dim, "  tested with: %s", tested)
	default:
		a.out.Line(view.Yellow, "  tested with: %s. If runs fail with %s, install that version or upgrade Homebase.", tested, found)
	}
}

func (a *app) printStorage(storage *pb.GetStorageResponse) {
	used := fmt.Sprintf("Command output takes %s, and %s is free", view.Size(storage.GetUsedBytes()), view.Size(storage.GetFreeBytes()))
	if storage.GetFreeBytes() < storage.GetMinFreeBytes() {
		a.out.Line(view.Red, "✗ %s. None is stored below %s; %s frees space.", used, view.Size(storage.GetMinFreeBytes()), a.hint("prune"))
	} else {
		a.out.Line(view.Green, "✓ %s", used)
	}
}
