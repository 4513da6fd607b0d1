package push

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/wait"
)

// rewatchDelay is the pause after a watch breaks.
const rewatchDelay = 500 * time.Millisecond

// A noticeSet holds the notices that follow from the sessions and devices as they are.
type noticeSet struct {
	mu        sync.Mutex
	bySession map[string][]notice
	pairings  []notice
	changed   broadcast.Signal
}

func (s *noticeSet) notices() []notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(append(slices.Collect(maps.Values(s.bySession)), s.pairings)...)
}

func (s *noticeSet) update(change func()) {
	defer s.changed.Notify()
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *noticeSet) watchSessions(ctx context.Context, mesh grpc.ClientConnInterface) {
	watch(ctx, func() (pb.SessionService_WatchSessionsClient, error) {
		s.update(func() { s.bySession = map[string][]notice{} }) // The watch starts over.
		return pb.NewSessionServiceClient(mesh).WatchSessions(ctx, new(pb.WatchSessionsRequest))
	}, func(change *pb.WatchSessionsResponse) {
		s.update(func() {
			delete(s.bySession, change.GetDeleted())
			if session := change.GetUpsert(); session != nil {
				s.bySession[session.GetId()] = sessionNotices(session)
			}
		})
	})
}

func (s *noticeSet) watchDevices(ctx context.Context, mesh grpc.ClientConnInterface, changed func()) {
	watch(ctx, func() (pb.LinkService_WatchDevicesClient, error) {
		return pb.NewLinkServiceClient(mesh).WatchDevices(ctx, new(pb.WatchDevicesRequest))
	}, func(state *pb.WatchDevicesResponse) {
		s.update(func() { s.pairings = pairingNotices(state.GetDevices()) })
		changed()
	})
}

// watch opens a stream again whenever it breaks, until the context ends.
func watch[T any](ctx context.Context, open func() (grpc.ServerStreamingClient[T], error), receive func(*T)) {
	for ctx.Err() == nil {
		stream, err := open()
		for err == nil {
			var item *T
			item, err = stream.Recv()
			if err == nil {
				receive(item)
			}
		}
		_ = wait.Sleep(ctx, rewatchDelay)
	}
}
