package admission_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/gateway/admission"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

// services stands for the mesh. A new session has the number of its call as its id.
type services struct {
	calls atomic.Int32
	work  func(context.Context) error
}

func (s *services) Invoke(ctx context.Context, _ string, _, response any, _ ...grpc.CallOption) error {
	number := s.calls.Add(1)
	if created, ok := response.(*pb.CreateSessionResponse); ok {
		created.Session = &pb.Session{Id: string('0' + number)}
	}
	return s.work(ctx)
}

func (*services) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return stream{}, nil
}

type stream struct{ grpc.ClientStream }

func (stream) SendMsg(any) error { return nil }
func (stream) CloseSend() error  { return nil }

type fixture struct {
	t *testing.T
	*services
	api.Clients
	db *sqlite.DB
}

// run gives a test a gate, and a clock that moves only while all else waits.
func run(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "gateway.db"), os.DirFS(".."))
		expect.NoError(t, err)
		defer db.Close()
		f := &fixture{t: t, services: new(services), db: db}
		f.answer(nil)
		f.restart()
		test(t, f)
	})
}

func (f *fixture) restart() {
	f.Clients = api.NewClients(admission.NewController(f.services, f.db, func(_ context.Context, caller admission.Caller) error {
		if caller.Account != "ours" {
			return fault.Forbidden.Because("OTHER_ACCOUNT", "No.")
		}
		return nil
	}))
}

func (f *fixture) answer(err error) { f.work = func(context.Context) error { return err } }

func (f *fixture) take(duration time.Duration) {
	f.work = func(context.Context) error {
		time.Sleep(duration)
		return nil
	}
}

func (f *fixture) as(device, key string) context.Context {
	ctx, err := rpc.WithIdempotencyKey(admission.WithCaller(f.t.Context(), admission.Caller{Device: device, Account: "ours"}), key)
	expect.NoError(f.t, err)
	return ctx
}

// create returns the number of the call whose session it got, or the error's reason.
func (f *fixture) create(device, key, title string) string {
	created, err := f.CreateSession(f.as(device, key), &pb.CreateSessionRequest{Title: title})
	return created.GetSession().GetId() + expect.Reason(nil, err)
}

func TestSlots(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		ctx := f.as("", "")
		light := func() (any, error) { return f.GetSession(ctx, new(pb.GetSessionRequest)) }
		heavy := func() (any, error) { return f.ReadBinary(f.as("phone", ""), new(pb.ReadBinaryRequest)) }
		stop := func() (any, error) { return f.Interrupt(ctx, new(pb.InterruptRequest)) }
		timed := func(call func() (any, error)) []any {
			start := time.Now()
			return []any{expect.Reason(call()), time.Since(start)}
		}
		var working sync.WaitGroup
		occupy := func(count int, call func() (any, error)) {
			f.take(20 * time.Second)
			for range count {
				working.Go(func() { _, _ = call() })
			}
			synctest.Wait()
			f.answer(nil)
		}

		occupy(8, func() (any, error) { return f.CreateWorktree(ctx, new(pb.CreateWorktreeRequest)) })
		expect.Equal(t, "a download beside checkouts", timed(heavy), []any{"", time.Duration(0)})
		occupy(2, heavy)
		occupy(7, light)
		expect.Equal(t, "the eighth light call", timed(light), []any{"", time.Duration(0)})
		occupy(1, light)
		expect.Equal(t, "a stop", timed(stop), []any{"", time.Duration(0)})
		expect.Equal(t, "a revocation", expect.Reason(f.RevokeDevice(ctx, new(pb.RevokeDeviceRequest))), "")
		expect.Equal(t, "a stream", expect.Reason(f.WatchSessions(ctx, new(pb.WatchSessionsRequest))), "")
		expect.Equal(t, "the ninth light call", timed(light), []any{"BUSY", 8 * time.Second})
		expect.Equal(t, "the third heavy call", timed(heavy), []any{"BUSY", 8 * time.Second})
		expect.Equal(t, "one that waits for a slot", timed(heavy), []any{"", 4 * time.Second})
		working.Wait()

		f.take(time.Hour)
		for range 2 {
			working.Go(func() { _, _ = heavy() })
		}
		time.Sleep(time.Minute - time.Second)
		synctest.Wait()
		f.answer(nil)
		expect.Equal(t, "one behind calls that are stuck", timed(heavy), []any{"", time.Second})
		working.Wait()
	})
}

func TestEachCallerHasItsOwnBoundOnStreams(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		watch := func(ctx context.Context) string {
			return expect.Reason(f.WatchSessions(ctx, new(pb.WatchSessionsRequest)))
		}
		open, closeAll := context.WithCancel(f.as("phone", ""))
		for range 1024 {
			expect.Equal(t, "a stream", watch(open), "")
		}
		expect.Equal(t, "one more", []string{watch(f.as("phone", "")), watch(f.as("", ""))}, []string{"BUSY", ""})
		closeAll()
		synctest.Wait()
		expect.Equal(t, "after they end", watch(f.as("phone", "")), "")
	})
}

func TestWhatADeviceMayNotDo(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		phone, stranger := f.as("phone", "k"), admission.WithCaller(t.Context(), admission.Caller{Device: "phone", Account: "theirs"})
		expect.Equal(t, "the refusals", []string{
			expect.Reason(f.TrustProject(phone, new(pb.TrustProjectRequest))),
			expect.Reason(f.AddProject(phone, &pb.AddProjectRequest{Trusted: true})),
			expect.Reason(f.UpdateProject(phone, &pb.UpdateProjectRequest{Wrapper: new(pb.Wrapper)})),
			expect.Reason(f.WatchDevices(phone, new(pb.WatchDevicesRequest))),
			expect.Reason(f.Shutdown(phone, new(pb.ShutdownRequest))),
			f.create("phone", "", ""),
			expect.Reason(f.GetSession(stranger, new(pb.GetSessionRequest))),
			expect.Reason(f.WatchSessions(stranger, new(pb.WatchSessionsRequest))),
		}, []string{"LOCAL_ONLY", "LOCAL_ONLY", "LOCAL_ONLY", "LOCAL_ONLY", "UNKNOWN_METHOD", "IDEMPOTENCY_KEY_REQUIRED", "OTHER_ACCOUNT", "OTHER_ACCOUNT"})
		expect.Equal(t, "calls that got through", f.calls.Load(), 0)
		expect.Equal(t, "adding without trust", expect.Reason(f.AddProject(phone, new(pb.AddProjectRequest))), "")
	})
}

func TestAClaimIsDurableAndBound(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		expect.Equal(t, "the first call", f.create("phone", "k", "a"), "1")
		f.restart()
		expect.Equal(t, "a repeat", f.create("phone", "k", "a"), "1")
		expect.Equal(t, "other parameters", f.create("phone", "k", "b"), "IDEMPOTENCY_KEY_REUSED")
		expect.Equal(t, "another method", expect.Reason(f.DeleteSession(f.as("phone", "k"), new(pb.DeleteSessionRequest))), "IDEMPOTENCY_KEY_REUSED")
		expect.Equal(t, "other callers", []string{f.create("tablet", "k", "a"), f.create("", "k", "a")}, []string{"2", "3"})
		time.Sleep(7*24*time.Hour - time.Second)
		expect.Equal(t, "within seven days", f.create("phone", "k", "a"), "1")
		time.Sleep(2 * time.Second)
		expect.Equal(t, "after them", []string{f.create("phone", "k", "b"), f.create("phone", "k", "b")}, []string{"4", "4"})

		for range 2 {
			expect.Equal(t, "an empty response", expect.Reason(f.DeleteSession(f.as("", "empty"), new(pb.DeleteSessionRequest))), "")
		}
		expect.Equal(t, "calls", f.calls.Load(), 5)
	})
}

func TestAConcurrentRepeatWaits(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.take(time.Minute)
		results := make([]string, 10) // More than there are slots.
		var callers sync.WaitGroup
		for i := range results {
			callers.Go(func() { results[i] = f.create("phone", "k", "a") })
		}
		synctest.Wait()
		expect.Equal(t, "other parameters meanwhile", f.create("phone", "k", "b"), "IDEMPOTENCY_KEY_REUSED")
		callers.Wait()
		expect.Equal(t, "the results", results, slices.Repeat([]string{"1"}, len(results)))
	})
}

func TestOnlyALastingFailureIsStored(t *testing.T) {
	for _, c := range []struct {
		failure       error
		repeat, other string
	}{
		{fault.NotFound.Because("PROJECT_NOT_FOUND", "No."), "PROJECT_NOT_FOUND", "IDEMPOTENCY_KEY_REUSED"},
		{fault.Unavailable.New("No."), "2", "IDEMPOTENCY_KEY_REUSED"},
		{fault.Rejected.Because("DISK_LOW", "No."), "2", "IDEMPOTENCY_KEY_REUSED"},
		{fault.Rejected.Because("QUEUE_FULL", "No."), "2", "IDEMPOTENCY_KEY_REUSED"},
		{fault.Conflict.Because(reason.InUseElsewhere, "No."), "2", "IDEMPOTENCY_KEY_REUSED"},
		{fault.NotFound.Because("ATTACHMENT_NOT_FOUND", "No."), "2", "IDEMPOTENCY_KEY_REUSED"},
		{errors.New("no"), "2", "IDEMPOTENCY_KEY_REUSED"},
		{fault.Invalid.New("No."), "2", "3"},
	} {
		run(t, func(t *testing.T, f *fixture) {
			f.answer(c.failure)
			f.create("phone", "k", "a")
			f.create("phone", "l", "a")
			f.calls.Store(1)
			f.answer(nil)
			expect.Equal(t, "after "+string(fault.From(c.failure).Reason), []string{f.create("phone", "k", "a"), f.create("phone", "l", "b")}, []string{c.repeat, c.other})
		})
	}
}

func TestAnOpenClaimRunsAgainUnderItsKey(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		keys := make(chan string, 2)
		f.work = func(ctx context.Context) error {
			if keys <- rpc.SentIdempotencyKey(ctx); len(keys) == 1 {
				<-ctx.Done() // The gateway that made this call has died.
			}
			return ctx.Err()
		}
		go f.create("phone", "k", "a")
		synctest.Wait()
		f.restart()
		expect.Equal(t, "the calls", []string{f.create("phone", "k", "b"), f.create("phone", "k", "a")}, []string{"IDEMPOTENCY_KEY_REUSED", "2"})
		expect.Equal(t, "their keys", []string{<-keys, <-keys}, []string{"k", "k"})
	})
}

func TestAStopNeedsNoRoomForItsClaim(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error {
			return tx.Exec(`CREATE TRIGGER full BEFORE INSERT ON claims BEGIN SELECT raise(ABORT, 'full'); END`)
		}))
		expect.Equal(t, "the stop", []any{expect.Reason(f.Interrupt(f.as("phone", "k"), new(pb.InterruptRequest))), f.calls.Load()}, []any{"", int32(1)})
	})
}
