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
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
	"github.com/homebase/homebase/internal/version"
)

// A Survey finds the agents without a mesh.
type Survey func(context.Context) []*pb.AgentStatus

// Doctor returns `homebase doctor`.
func Doctor(services []supervisor.Service, survey Survey) *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the mesh and the agents, and say what fixes each problem", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		Long: "Check the mesh, and each agent under each profile, and say what fixes each problem.\n" +
			"It exits 0 if every service is healthy and at least one agent is ready.",
		RunE: cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
			if e.Remote != "" {
				return diagnose(ctx, e)
			}
			if err := checkStorage(ctx, e, services); err != nil {
				return err
			}
			if !e.Daemon().Running(ctx) {
				return diagnoseStopped(ctx, e, survey(ctx))
			}
			return diagnose(ctx, e)
		}),
	}
}

func diagnose(ctx context.Context, e *cli.Env) error {
	c, err := e.Dial(ctx) // That the mesh is another build is among the findings.
	if err != nil {
		return err
	}
	defer c.Close()
	status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
	if err != nil {
		return err
	}
	if err := checkHealth(e, status); err != nil {
		return err
	}
	storage, err := c.GetStorage(ctx, new(pb.GetStorageRequest))
	if err != nil {
		return err
	}
	// With --remote this is the first that is known of the disk.
	if err := checkRoom(e, storage.GetFreeBytes()); err != nil {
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
	var state *daemon.ServiceState
	if e.Remote == "" {
		state = new(e.Daemon().ServiceState(ctx, status))
	}
	if e.JSON {
		err = e.Out.Encode(view.Fields{
			"dataFolder": cli.OnlyIf(e.Remote == "", &e.Dir), "mesh": status, "storage": storage, "agents": listed.GetAgents(), "link": c.Link(ctx), "service": state,
			"outdated": e.Outdated(status) != "", "git": inspected.GetGit(),
		})
	} else {
		printHealthy(e, status)
		printAgents(e, listed.GetAgents())
		printGit(e, inspected.GetGit())
		printStorage(e, storage)
		printLink(e, c.Link(ctx))
		if state != nil {
			printService(e, *state, status)
		}
	}
	if !slices.ContainsFunc(listed.GetAgents(), func(agent *pb.AgentStatus) bool { return agent.GetProblem() == "" }) {
		return errors.Join(err, fault.RunFailed.Because(reason.NoAgentReady, "No agent is ready."))
	}
	return err
}

// diagnoseStopped starts no mesh, because one would begin on the queued messages.
func diagnoseStopped(ctx context.Context, e *cli.Env, agents []*pb.AgentStatus) error {
	failure := supervisor.StartFailure(e.Dir, time.Time{})
	state := e.Daemon().ServiceState(ctx, nil)
	git := gitversion.Inspect(ctx)
	if err := e.Dir.Create(); err != nil {
		failure = err.Error()
	}
	if e.JSON {
		return errors.Join(e.Daemon().NotRunning(), e.Out.Encode(view.Fields{"dataFolder": e.Dir, "startFailure": failure, "agents": agents, "git": git, "service": state}))
	}
	e.Out.Line(view.Plain, "This is Homebase %s, with its data in %s", version.Name(), view.OneLine(string(e.Dir)))
	if failure != "" {
		e.Out.Line(view.Red, "✗ It could not start: %s", view.Prose(failure))
	}
	for _, agent := range agents {
		if name := view.Name(agent.GetAgent()); agent.GetProblem() != "" {
			e.Out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
		} else {
			e.Out.Line(view.Green, "✓ %s %s is at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
		}
		printTested(e, agent)
	}
	printGit(e, git)
	e.Out.Line(view.Dim, "They were looked for from this terminal, with PATH=%s", view.OneLine(os.Getenv("PATH")))
	printService(e, state, nil)
	return e.Daemon().NotRunning()
}

func printHealthy(e *cli.Env, status *pb.GetStatusResponse) {
	healthy := fmt.Sprintf("%d services are healthy at %s", len(status.GetServices()), describeURL(e, status))
	if e.Remote == "" {
		healthy += ", with their data in " + string(e.Dir)
	}
	e.Out.Line(view.Green, "✓ %s", healthy)
	e.Out.Line(view.Dim, "  version: %s", view.OneLine(status.GetVersion()))
	printMeshProblems(e, status)
}

func printAgents(e *cli.Env, agents []*pb.AgentStatus) {
	for _, agent := range agents {
		name := view.Account(agent.GetAgent(), agent.GetProfile())
		if agent.GetProblem() == "" {
			e.Out.Line(view.Green, "✓ %s %s is ready at %s", name, view.OneLine(agent.GetVersion()), view.OneLine(agent.GetProgram()))
			var models []string
			for _, model := range agent.GetModels() {
				models = append(models, model.GetId())
			}
			e.Out.Line(view.Dim, "  models: %s", view.List(models))
			accounts.PrintPayer(e, agent)
		} else {
			e.Out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
			if agent.GetProblemReason() == string(reason.AgentSignedOut) {
				e.Out.Line(view.Plain, "  Sign in with %s.", e.Hint("login %s", accounts.AccountFlags(agent.GetAgent(), agent.GetProfile())))
			}
		}
		if agent.GetProfile() != "" {
			continue // The rest is the same for every profile.
		}
		printTested(e, agent)
		for _, variable := range agent.GetSignIn().GetVariables() {
			if path, ok := strings.CutPrefix(variable, "PATH="); ok {
				e.Out.Line(view.Dim, "  PATH: %s", view.OneLine(path))
			}
		}
	}
}

func printTested(e *cli.Env, agent *pb.AgentStatus) {
	switch found, tested := view.OneLine(agent.GetVersion()), view.OneLine(agent.GetTestedVersion()); {
	case tested == "", agent.GetProblemReason() == string(reason.AgentTooOld):
	case found == "" || found == tested:
		e.Out.Line(view.Dim, "  tested with: %s", tested)
	default:
		e.Out.Line(view.Yellow, "  tested with: %s. If runs fail with %s, install that version or upgrade Homebase.", tested, found)
	}
}

func printGit(e *cli.Env, git *pb.GitProgram) {
	if git.GetProblem() != "" {
		e.Out.Line(view.Red, "✗ git: %s", view.Prose(git.GetProblem()))
		return
	}
	e.Out.Line(view.Green, "✓ git %s is at %s", view.OneLine(git.GetVersion()), view.OneLine(git.GetProgram()))
}

func printStorage(e *cli.Env, storage *pb.GetStorageResponse) {
	used := fmt.Sprintf("Command output takes %s, and %s is free", view.Size(storage.GetUsedBytes()), view.Size(storage.GetFreeBytes()))
	if storage.GetFreeBytes() < storage.GetMinFreeBytes() {
		e.Out.Line(view.Red, "✗ %s. None is stored below %s; %s frees space.", used, view.Size(storage.GetMinFreeBytes()), e.Hint("prune"))
	} else {
		e.Out.Line(view.Green, "✓ %s", used)
	}
}
