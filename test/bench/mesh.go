package main

import (
	"context"
	"errors"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/rig"
)

// A mesh is a running Homebase with one project, as a client sees it.
type mesh struct {
	*rig.World
	api.Clients
	status           *pb.GetStatusResponse
	token, projectID string
}

// startMesh stays connected until the context ends.
func startMesh(ctx context.Context, world *rig.World) (*mesh, error) {
	status, err := world.Up(ctx)
	if err != nil {
		return nil, err
	}
	conn := rpc.NewMesh(world.Dir())
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	m := &mesh{World: world, Clients: api.NewClients(conn), status: status}
	added, addErr := m.AddProject(ctx, &pb.AddProjectRequest{Directory: world.Project, Trusted: true})
	m.projectID = added.GetProject().GetId()
	m.token, err = world.Dir().Token()
	return m, errors.Join(addErr, err)
}

func (m *mesh) newSession(ctx context.Context, agent pb.Agent) (id string, err error) {
	created, err := m.CreateSession(ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: agent})
	return created.GetSession().GetId(), err
}

// pids lists the supervisor and the services.
func (m *mesh) pids() []int {
	pids := []int{int(m.status.GetPid())}
	for _, service := range m.status.GetServices() {
		pids = append(pids, int(service.GetPid()))
	}
	return pids
}

func (m *mesh) peakMemory() (peaks map[string]float64, err error) {
	peaks = map[string]float64{}
	for _, service := range m.status.GetServices() {
		if peaks[service.GetName()], err = readMemory(int(service.GetPid()), "status", "VmHWM"); err != nil {
			return nil, err
		}
	}
	return peaks, nil
}

// growth compares services' peaks after much work with those after less.
func growth(peaks [2]map[string]float64, less, much string, services ...string) (figures []figure) {
	for _, name := range services {
		figures = append(figures, figure{name + " peak RSS after " + much, "MiB", peaks[1][name], peaks[0][name], "the same after " + less, flat})
	}
	return figures
}
