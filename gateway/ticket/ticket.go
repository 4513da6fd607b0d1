// Package ticket gives short-lived, unguessable names to single files and
// outputs. A ticket only remembers a call: the services judge every read.
package ticket

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/internal/fault"
)

const (
	idleLifetime = 10 * time.Minute
	maxLifetime  = 12 * time.Hour
	maxTickets   = 1024
	maxNameBytes = 1024
)

// A Ticket stands for one version of a file, or for an output as far as it had come.
type Ticket struct {
	ID        string
	MIMEType  string
	ByteCount int64
	// Download is the name to save it under, if it is not to be shown.
	Download string

	read     readFunc
	issued   time.Time
	lastUsed time.Time // guarded by the store's lock
}

// A Store holds the tickets that have been issued.
type Store struct {
	conn grpc.ClientConnInterface

	mu      sync.Mutex
	tickets map[string]*Ticket
}

// A retryingConn queues again for a slot, since an <img> or a download never tries twice.
type retryingConn struct{ grpc.ClientConnInterface }

func (c retryingConn) Invoke(ctx context.Context, path string, request, response any, options ...grpc.CallOption) error {
	for {
		err := c.ClientConnInterface.Invoke(ctx, path, request, response, options...)
		if !fault.Is(err, fault.Busy) {
			return err
		}
	}
}

// NewStore returns a store that reads through conn.
func NewStore(conn grpc.ClientConnInterface) *Store {
	return &Store{conn: retryingConn{conn}, tickets: map[string]*Ticket{}}
}

// Issue returns a ticket for what a method reads, or that method's error. When
// there are too many, the one that has gone unused for longest ends.
func (s *Store) Issue(ctx context.Context, method string, params []byte, download string) (*Ticket, error) {
	if len(download) > maxNameBytes {
		return nil, fault.Invalid.New("A download's name may have at most %d bytes.", maxNameBytes)
	}
	t, err := pin(ctx, s.conn, method, params)
	if err != nil {
		return nil, err
	}
	t.ID = rand.Text()
	t.Download = download
	t.issued = now()
	t.lastUsed = t.issued

	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tickets, func(_ string, old *Ticket) bool { return old.expired() })
	if len(s.tickets) == maxTickets {
		oldest := slices.MinFunc(slices.Collect(maps.Values(s.tickets)), func(a, b *Ticket) int { return a.lastUsed.Compare(b.lastUsed) })
		delete(s.tickets, oldest.ID)
	}
	s.tickets[t.ID] = t
	return t, nil
}

// Open returns a ticket and its bytes, which can be read until the context ends.
func (s *Store) Open(ctx context.Context, id string) (*Ticket, io.ReadSeeker, error) {
	t := s.use(id)
	if t == nil {
		return nil, nil, fault.NotFound.Because(reason.TicketNotFound, "This URL has expired. Open the file again.")
	}
	// A read at the end costs nothing, and fails while that can still be said.
	if _, err := t.read(ctx, t.ByteCount); err != nil {
		return nil, nil, err
	}
	blocks := &byterange.Blocks{Fetch: func(offset int64) ([]byte, error) {
		s.use(id) // So that a long download can be resumed.
		return t.read(ctx, offset)
	}}
	return t, io.NewSectionReader(blocks, 0, t.ByteCount), nil
}

// use renews a ticket and returns it, or nil if it has ended.
func (s *Store) use(id string) *Ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tickets[id]
	if t == nil || t.expired() {
		return nil
	}
	t.lastUsed = now()
	return t
}

func (t *Ticket) expired() bool {
	return now().Sub(t.lastUsed) >= idleLifetime || now().Sub(t.issued) >= maxLifetime
}

// now is the wall clock, which goes on while the computer sleeps.
func now() time.Time { return time.Now().Round(0) }
