package sessions

import (
	"context"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/test/expect"
)

// A stubOutbox has one session.
type stubOutbox struct {
	pb.OutboxServiceClient
	pb.SessionServiceClient

	session   *pb.Session
	onSubmit  func()
	submitted int
	deleted   bool
}

func (o *stubOutbox) client() *client.Client {
	return &client.Client{Clients: api.Clients{OutboxServiceClient: o, SessionServiceClient: o}}
}

func (o *stubOutbox) Submit(ctx context.Context, _ *pb.SubmitRequest, _ ...grpc.CallOption) (*pb.SubmitResponse, error) {
	o.submitted++
	o.onSubmit()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &pb.SubmitResponse{Receipt: &pb.Receipt{MessageId: "message"}}, nil
}

func (o *stubOutbox) GetSession(context.Context, *pb.GetSessionRequest, ...grpc.CallOption) (*pb.GetSessionResponse, error) {
	return &pb.GetSessionResponse{Session: o.session}, nil
}

func (o *stubOutbox) DeleteSession(context.Context, *pb.DeleteSessionRequest, ...grpc.CallOption) (*pb.DeleteSessionResponse, error) {
	o.deleted = true
	return new(pb.DeleteSessionResponse), nil
}

// Without its receipt, `run` could not take the message back.
func TestCtrlCWhileAMessageIsStoredKeepsItsReceipt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	outbox := &stubOutbox{onSubmit: interrupt}
	submitted, err := new(messageFlags).submit(ctx, outbox.client(), nil, "session", "Work.")
	expect.NoError(t, err)
	expect.Equal(t, "the receipt", submitted.GetReceipt().GetMessageId(), "message")

	_, err = new(messageFlags).submit(ctx, outbox.client(), nil, "session", "Too late.")
	expect.Equal(t, "after Ctrl-C", []any{err != nil, outbox.submitted}, []any{true, 1})
}

// The session is listed on every device while its worktree is set up.
func TestOnlyAnEmptySessionIsDiscarded(t *testing.T) {
	for name, session := range map[string]*pb.Session{
		"empty": {}, "queued": {QueuedCount: 1}, "running": {ActiveRun: new(pb.Run)}, "done": {LastRunEndedAt: timestamppb.Now()},
	} {
		outbox := &stubOutbox{session: session}
		expect.NoError(t, (&turn{client: outbox.client()}).discard(t.Context(), nil))
		expect.Equal(t, name, outbox.deleted, name == "empty")
	}
}

func TestStopDoesNotWaitForASetup(t *testing.T) {
	held := &pb.Session{State: pb.SessionState_SESSION_STATE_RUNNING, QueueHeld: true, HoldKind: pb.HoldKind_HOLD_KIND_SETUP}
	session, err := awaitStart(t.Context(), nil, held) // With no client to ask again.
	expect.NoError(t, err)
	expect.Equal(t, "the session", session, held)
}
