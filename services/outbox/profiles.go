package outbox

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

const (
	// maxInspections bounds the agents that are started at once, at 100 MiB each.
	maxInspections = 4
	// configFolderMark is a folder that the agents make when they first run. The files
	// service refuses the credentials beside it, so it must be there from the start.
	configFolderMark = "sessions"
)

// profiles implements ProfileService.
type profiles struct {
	store     *store.Store
	bridge    pb.BridgeServiceClient
	worktrees worktrees.Worktrees
	folder    string
}

func (p profiles) AddProfile(ctx context.Context, request *pb.AddProfileRequest) (*pb.AddProfileResponse, error) {
	directory, err := p.configFolder(request)
	if err != nil {
		return nil, err
	}
	profile := &pb.Profile{Agent: request.GetAgent(), Name: request.GetName(), Directory: directory}
	return &pb.AddProfileResponse{Profile: profile}, p.store.AddProfile(ctx, profile, func() error {
		if err := os.MkdirAll(filepath.Join(directory, configFolderMark), 0o700); err != nil {
			return fault.Rejected.Because(reason.DirectoryNotWritable, "An agent must be able to write to its config folder: %v.", err)
		}
		return nil
	})
}

// configFolder keeps a given path as it is spelled, because on macOS Claude names
// its keychain entry after that.
func (p profiles) configFolder(request *pb.AddProfileRequest) (string, error) {
	if request.GetDirectory() == "" {
		return filepath.Join(p.folder, strings.ToLower(strings.TrimPrefix(request.GetAgent().String(), "AGENT_")), request.GetName()), nil
	}
	if info, err := os.Stat(request.GetDirectory()); err != nil || !info.IsDir() {
		return "", fault.NotFound.Because(reason.DirectoryNotFound, "There is no folder %s.", request.GetDirectory())
	}
	return filepath.Clean(request.GetDirectory()), nil
}

func (p profiles) UpdateProfile(ctx context.Context, request *pb.UpdateProfileRequest) (*pb.UpdateProfileResponse, error) {
	return p.store.UpdateProfile(ctx, request)
}

func (p profiles) RemoveProfile(ctx context.Context, request *pb.RemoveProfileRequest) (*pb.RemoveProfileResponse, error) {
	return p.store.RemoveProfile(ctx, request)
}

func (p profiles) ListProfiles(ctx context.Context, _ *pb.ListProfilesRequest) (*pb.ListProfilesResponse, error) {
	all, err := p.store.Profiles(ctx)
	return &pb.ListProfilesResponse{Profiles: all}, err
}

func (p profiles) ListAgents(ctx context.Context, request *pb.ListAgentsRequest) (*pb.ListAgentsResponse, error) {
	chosen, err := p.store.Profiles(ctx)
	if err != nil {
		return nil, err
	}
	chosen = slices.DeleteFunc(chosen, func(profile *pb.Profile) bool {
		return profile.GetAgent() != cmp.Or(request.GetAgent(), profile.GetAgent()) ||
			request.Profile != nil && cmp.Or(profile.GetName(), store.DefaultProfile) != cmp.Or(request.GetProfile(), store.DefaultProfile)
	})
	list := &pb.ListAgentsResponse{Agents: make([]*pb.AgentStatus, len(chosen))}
	var inspecting errgroup.Group
	inspecting.SetLimit(maxInspections)
	for i, profile := range chosen {
		inspecting.Go(func() error {
			inspected, err := p.bridge.InspectAgent(ctx, &pb.InspectAgentRequest{Target: store.Target(profile, nil)})
			if err == nil {
				list.Agents[i], inspected.Status.Profile = inspected.GetStatus(), profile.GetName()
			}
			return err
		})
	}
	return list, inspecting.Wait()
}

func (p profiles) ListSlashCommands(ctx context.Context, request *pb.ListSlashCommandsRequest) (*pb.ListSlashCommandsResponse, error) {
	workspace, err := p.worktrees.ResolveFolder(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	profile, err := p.store.Profile(ctx, request.GetAgent(), request.GetProfile())
	if err != nil {
		return nil, err
	}
	inspected, err := p.bridge.InspectCommands(ctx, &pb.InspectCommandsRequest{Target: store.Target(profile, workspace)})
	return &pb.ListSlashCommandsResponse{Commands: inspected.GetCommands()}, err
}

func (p profiles) ListLimitReadings(ctx context.Context, request *pb.ListLimitReadingsRequest) (*pb.ListLimitReadingsResponse, error) {
	return p.store.ListLimitReadings(ctx, request)
}
