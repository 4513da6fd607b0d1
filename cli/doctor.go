package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the mesh and the agents, and say what mends each problem", Args: cobra.NoArgs,
		Long: "Check the mesh, and each agent under each profile, and say what mends each problem.\n" +
			"It exits 0 if every service is healthy and at least one agent is ready.",
		PreRunE: a.checkDatabases,
		RunE: a.connected(func(ctx context.Context, c *client, _ []string) error {
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			if err := a.checkHealth(status); err != nil {
				return err
			}
			listed, err := c.ListAgents(ctx, new(pb.ListAgentsRequest))
			if err != nil {
				return err
			}
			storage, err := c.GetStorage(ctx, new(pb.GetStorageRequest))
			if err != nil {
				return err
			}
			if a.json {
				err = a.out.Object(view.Fields{
					"dataFolder": onlyIf(a.remote == "", &a.dir), "mesh": status, "storage": storage, "agents": listed.GetAgents(), "link": c.link(ctx),
				})
			} else {
				a.printDiagnosis(status, listed.GetAgents())
				a.printStorage(storage)
				a.printLink(c.link(ctx))
			}
			if !slices.ContainsFunc(listed.GetAgents(), func(agent *pb.AgentStatus) bool { return agent.GetProblem() == "" }) {
				return errors.Join(err, fault.RunFailed.Because("NO_AGENT_READY", "No agent is ready."))
			}
			return err
		}),
	}
}

func (a *app) printDiagnosis(status *pb.GetStatusResponse, agents []*pb.AgentStatus) {
	healthy := fmt.Sprintf("%d services are healthy at %s", len(status.GetServices()), a.address(status))
	if a.remote == "" {
		healthy += ", with their data in " + string(a.dir)
	}
	a.out.Line(view.Green, "✓ %s", healthy)
	for _, agent := range agents {
		name := view.Account(agent.GetAgent(), agent.GetProfile())
		if agent.GetProblem() != "" {
			a.out.Line(view.Red, "✗ %s: %s", name, view.Prose(agent.GetProblem()))
			if agent.GetSignIn() != nil && !agent.GetSignedIn() {
				a.out.Line(view.Plain, "  Sign in with %s.", a.hint("login %s", accountFlags(agent.GetAgent(), agent.GetProfile())))
			}
			continue
		}
		a.out.Line(view.Green, "✓ %s %s is ready at %s", name, view.OneLine(agent.GetVersion()), agent.GetProgram())
		var models []string
		for _, model := range agent.GetModels() {
			models = append(models, model.GetId())
		}
		a.out.Line(view.Dim, "  models: %s", view.List(models))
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
