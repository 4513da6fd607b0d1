package link

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
)

// Service returns the keeper as a LinkService.
func (k *Keeper) Service() pb.LinkServiceServer { return service{keeper: k} }

type service struct {
	pb.UnimplementedLinkServiceServer
	keeper *Keeper
}

func (s service) GetLink(context.Context, *pb.GetLinkRequest) (*pb.GetLinkResponse, error) {
	return &pb.GetLinkResponse{Link: s.keeper.link()}, nil
}

func (s service) JoinRelay(ctx context.Context, request *pb.JoinRelayRequest) (*pb.JoinRelayResponse, error) {
	err := s.keeper.join(ctx, request.GetUrl(), request.GetPageUrl(), request.GetEnrolmentToken())
	return &pb.JoinRelayResponse{Link: s.keeper.link()}, err
}

func (s service) HostRelay(ctx context.Context, request *pb.HostRelayRequest) (*pb.HostRelayResponse, error) {
	err := s.keeper.hostAt(ctx, request.GetUrl(), request.GetListen())
	return &pb.HostRelayResponse{Link: s.keeper.link()}, err
}

func (s service) LeaveRelay(ctx context.Context, request *pb.LeaveRelayRequest) (*pb.LeaveRelayResponse, error) {
	return new(pb.LeaveRelayResponse), s.keeper.leave(ctx, request)
}

func (s service) InviteDevice(ctx context.Context, request *pb.InviteDeviceRequest) (*pb.InviteDeviceResponse, error) {
	return s.keeper.invite(ctx, request)
}

func (s service) ListDevices(ctx context.Context, _ *pb.ListDevicesRequest) (*pb.ListDevicesResponse, error) {
	devices, err := s.keeper.devices(ctx)
	return &pb.ListDevicesResponse{Devices: devices}, err
}

func (s service) WatchDevices(_ *pb.WatchDevicesRequest, stream pb.LinkService_WatchDevicesServer) error {
	for {
		changed := s.keeper.changes.Next()
		devices, err := s.keeper.devices(stream.Context())
		if err != nil {
			return err
		}
		if err := stream.Send(&pb.WatchDevicesResponse{Link: s.keeper.link(), Devices: devices}); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-stream.Context().Done():
			return stream.Context().Err()
		}
	}
}

func (s service) RevokeDevice(ctx context.Context, request *pb.RevokeDeviceRequest) (*pb.RevokeDeviceResponse, error) {
	return new(pb.RevokeDeviceResponse), s.keeper.revoke(ctx, request.GetDeviceId())
}

func (s service) UnpairSelf(ctx context.Context, _ *pb.UnpairSelfRequest) (*pb.UnpairSelfResponse, error) {
	return new(pb.UnpairSelfResponse), s.keeper.revoke(ctx, rpc.Device(ctx))
}
