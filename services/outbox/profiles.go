package outbox

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/store"
)

// maxInspections bounds the agents that are started at once, at 100 MiB each.
const maxInspections = 4

func (s *service) AddProfile(ctx context.Context, request *pb.AddProfileRequest) (*pb.AddProfileResponse, error) {
	response := new(pb.AddProfileResponse)
	return response, s.db.Write(ctx, func(tx *store.Tx) (err error) {
		response.Profile, err = profile.Add(tx, request, s.profiles)
		return err
	})
}

func (s *service) UpdateProfile(ctx context.Context, request *pb.UpdateProfileRequest) (*pb.UpdateProfileResponse, error) {
	return store.Once(ctx, s.db, request, profile.Update)
}

func (s *service) RemoveProfile(ctx context.Context, request *pb.RemoveProfileRequest) (*pb.RemoveProfileResponse, error) {
	return store.Once(ctx, s.db, request, profile.Remove)
}

func (s *service) ListProfiles(ctx context.Context, _ *pb.ListProfilesRequest) (*pb.ListProfilesResponse, error) {
	all, err := store.Read(ctx, s.db, profile.All)
	return &pb.ListProfilesResponse{Profiles: all}, err
}

func (s *service) ListAgents(ctx context.Context, request *pb.ListAgentsRequest) (*pb.ListAgentsResponse, error) {
	chosen, err := store.Read(ctx, s.db, profile.All)
	if err != nil {
		return nil, err
	}
	chosen = slices.DeleteFunc(chosen, func(p *pb.Profile) bool {
		return p.GetAgent() != cmp.Or(request.GetAgent(), p.GetAgent()) || request.Profile != nil && !profile.HasName(p, request.GetProfile())
	})
	list := &pb.ListAgentsResponse{Agents: make([]*pb.AgentStatus, len(chosen))}
	var inspecting errgroup.Group
	inspecting.SetLimit(maxInspections)
	for i, p := range chosen {
		inspecting.Go(func() error {
			inspected, err := s.bridge.InspectAgent(ctx, &pb.InspectAgentRequest{Target: profile.Target(p, nil)})
			if err != nil {
				return err
			}
			inspected.Status.Profile = p.GetName()
			list.Agents[i] = inspected.GetStatus()
			return nil
		})
	}
	return list, inspecting.Wait()
}

func (s *service) ListSlashCommands(ctx context.Context, request *pb.ListSlashCommandsRequest) (*pb.ListSlashCommandsResponse, error) {
	target, err := s.target(ctx, request)
	if err != nil {
		return nil, err
	}
	inspected, err := s.bridge.InspectCommands(ctx, &pb.InspectCommandsRequest{Target: target})
	return &pb.ListSlashCommandsResponse{Commands: inspected.GetCommands()}, err
}

func (s *service) ListLimitReadings(ctx context.Context, request *pb.ListLimitReadingsRequest) (*pb.ListLimitReadingsResponse, error) {
	return store.Query(ctx, s.db, request, profile.ListReadings)
}

// targeted is a session or a request that names an agent, a profile and a folder.
type targeted interface {
	GetAgent() pb.Agent
	GetProfile() string
	GetProjectDirectory() string
	GetSubfolder() string
}

func (s *service) target(ctx context.Context, named targeted) (*pb.AgentTarget, error) {
	workspace, err := s.worktrees.Resolve(ctx, named.GetProjectDirectory(), named.GetSubfolder())
	if err != nil {
		return nil, err
	}
	return profile.FindTarget(ctx, s.db, named.GetAgent(), named.GetProfile(), workspace)
}
