package daemon

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
)

// scriptedSessions sends its changes, and fails a caller that wants more.
type scriptedSessions struct {
	pb.SessionServiceClient
	grpc.ClientStream
	changes  []*pb.WatchSessionsResponse
	archived []*pb.Session
}

func (s *scriptedSessions) WatchSessions(context.Context, *pb.WatchSessionsRequest, ...grpc.CallOption) (pb.SessionService_WatchSessionsClient, error) {
	return s, nil
}

func (s *scriptedSessions) Recv() (*pb.WatchSessionsResponse, error) {
	if len(s.changes) == 0 {
		return nil, io.EOF
	}
	next := s.changes[0]
	s.changes = s.changes[1:]
	return next, nil
}

func (s *scriptedSessions) ListSessions(context.Context, *pb.ListSessionsRequest, ...grpc.CallOption) (*pb.ListSessionsResponse, error) {
	return &pb.ListSessionsResponse{Sessions: s.archived}, nil
}

func TestWaitIdle(t *testing.T) {
	type changes = []*pb.WatchSessionsResponse
	upsert := func(session *pb.Session) *pb.WatchSessionsResponse {
		return &pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Upsert{Upsert: session}}
	}
	var (
		running    = &pb.Session{Id: "a", State: pb.SessionState_SESSION_STATE_RUNNING}
		asking     = upsert(&pb.Session{Id: "a", State: running.GetState(), PendingRequests: []*pb.Request{{}}})
		background = upsert(&pb.Session{Id: "a", BackgroundRunIds: []string{"run"}})
		idle       = upsert(&pb.Session{Id: "a"})
		otherIdle  = upsert(&pb.Session{Id: "b"})
		deleted    = &pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Deleted{Deleted: "a"}}
		caughtUp   = &pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_CaughtUp{CaughtUp: true}}
	)
	for name, c := range map[string]struct {
		sessions scriptedSessions
		want     []EventKind
	}{
		"no work":            {scriptedSessions{changes: changes{idle, caughtUp}}, nil},
		"each kind":          {scriptedSessions{changes: changes{asking, caughtUp, upsert(running), background, idle}}, []EventKind{WaitingForAnswer, WaitingForTurn, WaitingForBackground}},
		"another one's rest": {scriptedSessions{changes: changes{upsert(running), caughtUp, otherIdle, idle}}, []EventKind{WaitingForTurn}},
		"deleted":            {scriptedSessions{changes: changes{upsert(running), caughtUp, deleted}}, []EventKind{WaitingForTurn}},
		"archived":           {scriptedSessions{changes: changes{caughtUp, idle}, archived: []*pb.Session{running}}, []EventKind{WaitingForTurn}},
	} {
		synctest.Test(t, func(t *testing.T) {
			mesh := new(client.Client)
			script := c.sessions
			mesh.SessionServiceClient = &script
			var reported []EventKind
			expect.NoError(t, waitIdle(t.Context(), mesh, func(event Event) { reported = append(reported, event.Kind) }))
			expect.Equal(t, name+": reports", reported, c.want)
			expect.Equal(t, name+": changes not waited for", len(script.changes), 0)

			script = c.sessions
			expect.Equal(t, name+": busy at a last look", errors.Is(waitIdle(t.Context(), mesh, nil), errBusy), c.want != nil)
		})
	}
}

func TestStartWaitsForTheLockAndRunsItsProgramOnItsFolder(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	d := Daemon{Dir: home.Dir(t.TempDir()), Program: filepath.Join(t.TempDir(), "homebase")}
	script := "#!/bin/sh\n" + `printf '{"error":{"code":-32003,"message":"%s"}}' "$HOMEBASE_HOME $*" >&2`
	expect.NoError(t, os.WriteFile(d.Program, []byte(script), 0o700))
	expect.NoError(t, d.Dir.Create())
	other, err := supervisor.LockFile(t.Context(), d.Dir.Run("lifecycle.lock"), func() {})
	expect.NoError(t, err)
	var reported []EventKind
	d.Report = func(event Event) {
		reported = append(reported, event.Kind)
		expect.NoError(t, other.Close())
	}

	failure := fault.From(d.Start(t.Context(), "127.0.0.1:0"))
	expect.Equal(t, "reports", reported, []EventKind{WaitingForLock})
	expect.Equal(t, "kind", failure.Kind, fault.Conflict)
	expect.Equal(t, "message", failure.Message, string(d.Dir)+" up --json --no-open --listen=127.0.0.1:0")
}

func TestCheckAddress(t *testing.T) {
	port, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer port.Close()
	taken := port.Addr().String()
	for _, c := range []struct {
		address, running string
		ok               bool
	}{
		{"", "", true},
		{"127.0.0.1:0", "", true},
		{taken, taken, true},
		{taken, "", false},
		{"nonsense", "", false},
	} {
		expect.Equal(t, c.address+" beside "+c.running, checkAddress(c.address, c.running) == nil, c.ok)
	}
}
