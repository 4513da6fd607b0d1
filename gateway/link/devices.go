package link

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/wait"
)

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

// InviteDevice implements LinkService.
func (m *Manager) InviteDevice(ctx context.Context, request *pb.InviteDeviceRequest) (*pb.InviteDeviceResponse, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	current, err := m.awaitUp(ctx)
	if err != nil {
		return nil, err
	}
	own, _, _ := m.state()
	crashpoint.Before(crashpoint.Invite)
	invitation, err := m.store.invite(ctx, own, request)
	crashpoint.After(crashpoint.Invite)
	if err != nil {
		return nil, err
	}
	return invitation, current.sendRoster(ctx)
}

// revoke does not wait for the relay, which has no say in it.
func (m *Manager) revoke(ctx context.Context, device string) error {
	crashpoint.Before(crashpoint.Revoke)
	if err := m.store.revoke(ctx, device); err != nil {
		return err
	}
	crashpoint.After(crashpoint.Revoke)
	if _, current, _ := m.state(); current != nil {
		current.dropUnpaired(ctx)
		go func() { _ = current.sendRoster(ctx) }()
	}
	m.changes.Notify()
	return m.store.revokeInBackups(ctx)
}

// markSeen notes that a device has come or gone.
func (m *Manager) markSeen(device string) {
	if device != "" {
		_ = m.store.markSeen(context.Background(), device) // A full disk must not keep a device out.
		m.changes.Notify()
	}
}

func (m *Manager) devices(ctx context.Context) ([]*pb.Device, error) {
	var channels []*channel
	if _, current, _ := m.state(); current != nil {
		channels = current.all()
	}
	devices, err := m.store.devices(ctx)
	for _, device := range devices {
		device.Connected = slices.ContainsFunc(channels, func(ch *channel) bool { return ch.device() == device.GetId() })
	}
	return devices, err
}
