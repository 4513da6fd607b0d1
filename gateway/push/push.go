// Package push tells browsers, by Web Push, what happens while nobody is looking.
//
// It keeps no queue. What is news follows from the present state of the sessions and
// devices, and the database says which of it each subscription is done with. So a
// restart loses nothing, and a request that has been answered is not announced late.
package push

import (
	"context"
	"crypto/ecdh"
	"encoding/base64"
	"net/url"
	"strings"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sqlite"
)

const authSecretBytes = 16

// A Service implements PushService. It sends notices while Run runs.
type Service struct {
	store   store
	mesh    grpc.ClientConnInterface
	viewers viewers
	// subscribers tells that subscriptions may have come or gone.
	subscribers broadcast.Signal
}

// New returns the service. This computer's subscriptions from other eras than the
// given one count for nothing, since their browsers have been signed out.
func New(db *sqlite.DB, mesh grpc.ClientConnInterface, era string) *Service {
	return &Service{store: store{db, era}, mesh: mesh}
}

// GetPush implements PushService.
func (s *Service) GetPush(ctx context.Context, _ *pb.GetPushRequest) (*pb.GetPushResponse, error) {
	key, err := s.store.key(ctx)
	if err != nil {
		return nil, err
	}
	endpoints, err := s.store.endpoints(ctx, rpc.Device(ctx))
	return &pb.GetPushResponse{PublicKey: key.public, Endpoints: endpoints}, err
}

// Subscribe implements PushService.
func (s *Service) Subscribe(ctx context.Context, request *pb.SubscribeRequest) (*pb.SubscribeResponse, error) {
	if err := checkSubscription(request); err != nil {
		return nil, err
	}
	defer s.subscribers.Notify()
	return new(pb.SubscribeResponse), s.store.add(ctx, rpc.Device(ctx), request)
}

// Unsubscribe implements PushService.
func (s *Service) Unsubscribe(ctx context.Context, request *pb.UnsubscribeRequest) (*pb.UnsubscribeResponse, error) {
	return new(pb.UnsubscribeResponse), s.remove(ctx, rpc.Device(ctx), request.GetEndpoint())
}

// TestPush implements PushService.
func (s *Service) TestPush(ctx context.Context, request *pb.TestPushRequest) (*pb.TestPushResponse, error) {
	to, err := s.store.find(ctx, rpc.Device(ctx), request.GetEndpoint())
	if err != nil {
		return nil, err
	}
	return new(pb.TestPushResponse), s.send(ctx, to, testNotice())
}

// AttendSession implements PushService.
func (s *Service) AttendSession(request *pb.AttendSessionRequest, stream pb.PushService_AttendSessionServer) error {
	return s.viewers.attend(stream.Context(), request.GetAppSessionId(), func() error { return stream.Send(new(pb.AttendSessionResponse)) })
}

func (s *Service) remove(ctx context.Context, device, endpoint string) error {
	defer s.subscribers.Notify()
	return s.store.remove(ctx, device, endpoint)
}

// checkSubscription leaves the endpoint's address to each connection, since a name can change it.
func checkSubscription(request *pb.SubscribeRequest) error {
	endpoint, err := url.Parse(request.GetEndpoint())
	if err != nil || endpoint.Hostname() == "" || endpoint.User != nil ||
		endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !request.GetAllowPrivateAddress()) {
		return fault.Invalid.Because(reason.InvalidEndpoint, "A push endpoint is an https URL without a user name.")
	}
	if _, err := ecdh.P256().NewPublicKey(decodeKey(request.GetP256Dh())); err != nil || len(decodeKey(request.GetAuth())) != authSecretBytes {
		return fault.Invalid.Because(reason.InvalidPushKeys, "p256dh is a P-256 public key and auth is %d bytes, both in base64url.", authSecretBytes)
	}
	return nil
}

// decodeKey returns nil for what is not base64url.
func decodeKey(text string) []byte {
	bytes, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return bytes
}
