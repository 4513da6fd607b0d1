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

// A board holds what is news now.
type board struct {
	mu        sync.Mutex
	bySession map[string][]notice
	pairings  []notice
	changed   broadcast.Signal
}

func (b *board) notices() []notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Concat(append(slices.Collect(maps.Values(b.bySession)), b.pairings)...)
}

func (b *board) update(change func()) {
	defer b.changed.Notify()
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *board) watchSessions(ctx context.Context, mesh grpc.ClientConnInterface) {
	keepWatching(ctx, func() (pb.SessionService_WatchSessionsClient, error) {
		b.update(func() { b.bySession = map[string][]notice{} }) // The watch starts over.
		return pb.NewSessionServiceClient(mesh).WatchSessions(ctx, new(pb.WatchSessionsRequest))
	}, func(change *pb.WatchSessionsResponse) {
		b.update(func() {
			delete(b.bySession, change.GetDeleted())
			if session := change.GetUpsert(); session != nil {
				b.bySession[session.GetId()] = sessionNotices(session)
			}
		})
	})
}

func (b *board) watchDevices(ctx context.Context, mesh grpc.ClientConnInterface, changed func()) {
	keepWatching(ctx, func() (pb.LinkService_WatchDevicesClient, error) {
		return pb.NewLinkServiceClient(mesh).WatchDevices(ctx, new(pb.WatchDevicesRequest))
	}, func(state *pb.WatchDevicesResponse) {
		b.update(func() { b.pairings = pairingNotices(state.GetDevices()) })
		changed()
	})
}

// keepWatching opens a stream again whenever it breaks, until the context ends.
func keepWatching[T any](ctx context.Context, open func() (grpc.ServerStreamingClient[T], error), receive func(*T)) {
	for again := true; again; again = wait.Sleep(ctx, rewatchDelay) == nil {
		stream, err := open()
		for err == nil {
			var item *T
			if item, err = stream.Recv(); err == nil {
				receive(item)
			}
		}
	}
}
