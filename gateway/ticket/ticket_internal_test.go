package ticket

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

// emptyFiles answers every call with an empty response.
type emptyFiles struct{ grpc.ClientConnInterface }

func (emptyFiles) Invoke(context.Context, string, any, any, ...grpc.CallOption) error { return nil }

func issue(t *testing.T, s *Store) string {
	t.Helper()
	issued, err := s.Issue(t.Context(), "files.readBinary", []byte("{}"), "")
	expect.NoError(t, err)
	return issued.ID
}

func opens(t *testing.T, s *Store, id string) bool {
	_, _, err := s.Open(t.Context(), id)
	return err == nil
}

func TestTicketsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := NewStore(emptyFiles{}), time.Now()
		idle, busy := issue(t, s), issue(t, s)
		time.Sleep(9 * time.Minute)
		expect.Equal(t, "after 9 minutes", opens(t, s, busy), true)
		time.Sleep(time.Minute)
		expect.Equal(t, "unused for 10 minutes", opens(t, s, idle), false)
		for opens(t, s, busy) && time.Since(start) < 24*time.Hour {
			time.Sleep(5 * time.Minute)
		}
		expect.Equal(t, "the life of one in use", time.Since(start), 12*time.Hour)
		issue(t, s)
		expect.Equal(t, "tickets kept", len(s.tickets), 1)
	})
}

func TestTheStalestTicketMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewStore(emptyFiles{})
		used, stale := issue(t, s), issue(t, s)
		time.Sleep(time.Second)
		opens(t, s, used)
		for range maxTickets - 1 {
			issue(t, s)
		}
		expect.Equal(t, "used, stale and all", []any{opens(t, s, used), opens(t, s, stale), len(s.tickets)}, []any{true, false, maxTickets})
	})
}

// busyFiles refuses every other call.
type busyFiles struct {
	grpc.ClientConnInterface
	calls int
}

func (f *busyFiles) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	if f.calls++; f.calls%2 == 1 {
		return fault.Busy.New("No slot.")
	}
	return nil
}

func TestATicketOutwaitsABusyGateway(t *testing.T) {
	s := NewStore(new(busyFiles))
	expect.Equal(t, "it opens", opens(t, s, issue(t, s)), true)
}
