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

func issue(t *testing.T, o *Office) string {
	t.Helper()
	issued, err := o.Issue(t.Context(), "files.readBinary", []byte("{}"), "")
	expect.NoError(t, err)
	return issued.ID
}

func opens(t *testing.T, o *Office, id string) bool {
	_, _, err := o.Open(t.Context(), id)
	return err == nil
}

func TestTicketsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, start := NewOffice(emptyFiles{}), time.Now()
		idle, busy := issue(t, o), issue(t, o)
		time.Sleep(9 * time.Minute)
		expect.Equal(t, "after 9 minutes", opens(t, o, busy), true)
		time.Sleep(time.Minute)
		expect.Equal(t, "unused for 10 minutes", opens(t, o, idle), false)
		for opens(t, o, busy) && time.Since(start) < 24*time.Hour {
			time.Sleep(5 * time.Minute)
		}
		expect.Equal(t, "the life of one in use", time.Since(start), 12*time.Hour)
		issue(t, o)
		expect.Equal(t, "tickets kept", len(o.tickets), 1)
	})
}

func TestTheStalestTicketMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := NewOffice(emptyFiles{})
		used, stale := issue(t, o), issue(t, o)
		time.Sleep(time.Second)
		opens(t, o, used)
		for range maxTickets - 1 {
			issue(t, o)
		}
		expect.Equal(t, "used, stale and all", []any{opens(t, o, used), opens(t, o, stale), len(o.tickets)}, []any{true, false, maxTickets})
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
	o := NewOffice(new(busyFiles))
	expect.Equal(t, "it opens", opens(t, o, issue(t, o)), true)
}
