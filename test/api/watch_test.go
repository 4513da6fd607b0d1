package api_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
)

func TestWatchingAQueueSendsEachMessageOnce(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	_, release := occupy(s)
	defer release()
	first := s.Submit("first")
	stream, err := m.WatchQueue(m.Ctx, &pb.WatchQueueRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	next := func(what string, order []string, texts ...string) {
		t.Helper()
		item, err := stream.Recv()
		expect.NoError(t, err)
		var sent []string
		for _, message := range item.GetMessages() {
			sent = append(sent, message.GetText())
		}
		expect.Equal(t, what, []any{item.GetMessageIds(), sent}, []any{order, texts})
	}
	next("at once", []string{first}, "first")
	second := s.Submit("second")
	next("after another", []string{first, second}, "second")
	s.Update(&pb.UpdateSessionRequest{Title: new("No change to the queue")})
	edit(m, s, first, "edited")
	next("after an edit", []string{first, second}, "edited")
	cancel(m, s, first)
	next("after a cancellation", []string{second})

	_, err = m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	expect.Equal(t, "its end", expect.Reason(stream.Recv()), "SESSION_NOT_FOUND")
}
