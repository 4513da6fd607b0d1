package client_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

func TestByPrefix(t *testing.T) {
	ids := []string{"3f2a", "3f9c", "8b80"}
	for _, c := range []struct {
		prefix, want string
		kind         fault.Kind
	}{
		{prefix: "8", want: "8b80"},
		{prefix: "3f2a", want: "3f2a"},
		{prefix: "3f", kind: fault.Invalid},
		{prefix: "2a", kind: fault.NotFound},
		{prefix: "", kind: fault.NotFound},
	} {
		found, err := client.ByPrefix(ids, func(id string) string { return id }, "thing", c.prefix)
		expect.Equal(t, c.prefix, found, c.want)
		if c.want != "" {
			expect.NoError(t, err)
		} else if !fault.Is(err, c.kind) {
			t.Errorf("%q gives %v", c.prefix, err)
		}
	}
}

type sessionPages struct {
	pb.SessionServiceClient
	byToken map[string]*pb.ListSessionsResponse
}

func (s sessionPages) ListSessions(_ context.Context, request *pb.ListSessionsRequest, _ ...grpc.CallOption) (*pb.ListSessionsResponse, error) {
	if page := s.byToken[request.GetPageToken()]; page != nil {
		return page, nil
	}
	return nil, fault.Invalid.New("No such page.")
}

func TestAllSessionsGivesEveryPageOrNone(t *testing.T) {
	pages := map[string]*pb.ListSessionsResponse{
		"":  {Sessions: []*pb.Session{{Id: "a"}, {Id: "b"}}, NextPageToken: "2"},
		"2": {NextPageToken: "3"},
		"3": {Sessions: []*pb.Session{{Id: "c"}}},
	}
	c := new(client.Client)
	c.SessionServiceClient = sessionPages{byToken: pages}
	all, err := c.AllSessions(t.Context(), false)
	expect.NoError(t, err)
	expect.Equal(t, "sessions", len(all), 3)

	delete(pages, "3")
	all, err = c.AllSessions(t.Context(), false)
	expect.Equal(t, "the last page's failure", fault.Is(err, fault.Invalid), true)
	expect.Equal(t, "sessions", len(all), 0)
}

// A flakyTimeline has the changes 1 to 5, and cuts each stream after two of them.
type flakyTimeline struct {
	pb.TimelineServiceClient
	end error
}

func (f flakyTimeline) WatchRows(_ context.Context, request *pb.WatchRowsRequest, _ ...grpc.CallOption) (pb.TimelineService_WatchRowsClient, error) {
	return &flakyStream{seq: request.GetAfterSeq(), cutAt: request.GetAfterSeq() + 2, end: f.end}, nil
}

type flakyStream struct {
	grpc.ClientStream
	seq, cutAt int64
	end        error
}

func (s *flakyStream) Recv() (*pb.WatchRowsResponse, error) {
	switch s.seq {
	case 5:
		return nil, s.end
	case s.cutAt:
		return nil, fault.Unavailable.New("It restarts.")
	}
	s.seq++
	return &pb.WatchRowsResponse{Seq: s.seq}, nil
}

func TestRowChangesResumeWhereTheyWereCut(t *testing.T) {
	for end, want := range map[error][]string{
		io.EOF:                         {"2", "3", "4", "5"},
		fault.NotFound.New("Deleted."): {"2", "3", "4", "5", "Deleted."},
	} {
		c := new(client.Client)
		c.TimelineServiceClient = flakyTimeline{end: end}
		var got []string
		for change, err := range c.RowChanges(t.Context(), "session", "", 1) {
			if err != nil {
				got = append(got, err.Error())
				continue
			}
			got = append(got, fmt.Sprint(change.GetSeq()))
		}
		expect.Equal(t, "items", got, want)
	}
}

// An attachmentStore takes so many chunks, and then fails.
type attachmentStore struct {
	pb.AttachmentServiceClient
	stored map[string][]byte
	size   int64
	chunks int
}

func (s *attachmentStore) next(id string) *int64 {
	if have := int64(len(s.stored[id])); have < s.size {
		return &have
	}
	return nil
}

func (s *attachmentStore) BeginAttachment(_ context.Context, request *pb.BeginAttachmentRequest, _ ...grpc.CallOption) (*pb.BeginAttachmentResponse, error) {
	s.size = request.GetByteCount()
	return &pb.BeginAttachmentResponse{NextOffset: s.next(request.GetAttachmentId())}, nil
}

func (s *attachmentStore) UploadAttachment(_ context.Context, request *pb.UploadAttachmentRequest, _ ...grpc.CallOption) (*pb.UploadAttachmentResponse, error) {
	if s.chunks == 0 {
		return nil, fault.Unavailable.New("The link was cut.")
	}
	s.chunks--
	id := request.GetAttachmentId()
	s.stored[id] = append(s.stored[id], request.GetData()...)
	return &pb.UploadAttachmentResponse{NextOffset: s.next(id)}, nil
}

func TestASecondUploadSendsOnlyTheRest(t *testing.T) {
	content := bytes.Repeat([]byte("0123456"), 200_000)
	path := filepath.Join(t.TempDir(), "file")
	expect.NoError(t, os.WriteFile(path, content, 0o600))
	store := &attachmentStore{stored: map[string][]byte{}, chunks: 1}
	c := new(client.Client)
	c.AttachmentServiceClient = store

	_, err := c.Upload(t.Context(), "session", path, "file", func(_, _ int64) {})
	expect.Equal(t, "the first attempt is cut", fault.Is(err, fault.Unavailable), true)
	store.chunks = 1
	id, err := c.Upload(t.Context(), "session", path, "file", func(_, _ int64) {})
	expect.NoError(t, err)
	expect.Equal(t, "it is whole", bytes.Equal(store.stored[id], content), true)
}
