package link

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/wait"
)

// GetLink implements LinkService.
func (m *Manager) GetLink(context.Context, *pb.GetLinkRequest) (*pb.GetLinkResponse, error) {
	return &pb.GetLinkResponse{Link: m.link()}, nil
}

// JoinRelay implements LinkService.
func (m *Manager) JoinRelay(ctx context.Context, request *pb.JoinRelayRequest) (*pb.JoinRelayResponse, error) {
	err := m.join(ctx, request.GetUrl(), request.GetPageUrl(), request.GetEnrolmentToken())
	return &pb.JoinRelayResponse{Link: m.link()}, err
}

// HostRelay implements LinkService.
func (m *Manager) HostRelay(ctx context.Context, request *pb.HostRelayRequest) (*pb.HostRelayResponse, error) {
	err := m.hostAt(ctx, request.GetUrl(), request.GetListen())
	return &pb.HostRelayResponse{Link: m.link()}, err
}

// ListDevices implements LinkService.
func (m *Manager) ListDevices(ctx context.Context, _ *pb.ListDevicesRequest) (*pb.ListDevicesResponse, error) {
	devices, err := m.devices(ctx)
	return &pb.ListDevicesResponse{Devices: devices}, err
}

// WatchDevices implements LinkService.
func (m *Manager) WatchDevices(_ *pb.WatchDevicesRequest, stream pb.LinkService_WatchDevicesServer) error {
	for {
		changed := m.changes.Next()
		devices, err := m.devices(stream.Context())
		if err != nil {
			return err
		}
		if err := stream.Send(&pb.WatchDevicesResponse{Link: m.link(), Devices: devices}); err != nil {
			return err
		}
		if err := wait.For(stream.Context(), changed); err != nil {
			return err
		}
	}
}

// RevokeDevice implements LinkService.
func (m *Manager) RevokeDevice(ctx context.Context, request *pb.RevokeDeviceRequest) (*pb.RevokeDeviceResponse, error) {
	return new(pb.RevokeDeviceResponse), m.revoke(ctx, request.GetDeviceId())
}

// UnpairSelf implements LinkService.
func (m *Manager) UnpairSelf(ctx context.Context, _ *pb.UnpairSelfRequest) (*pb.UnpairSelfResponse, error) {
	return new(pb.UnpairSelfResponse), m.revoke(ctx, rpc.Device(ctx))
}
