package output_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/agentbridge/output"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

// A counter stands in for the artifacts service, so that the clock can be fake.
type counter struct {
	pb.ArtifactServiceClient
	mu              sync.Mutex
	length, appends int64
	awayUntil       time.Time
}

func (c *counter) AppendOutput(_ context.Context, request *pb.AppendOutputRequest, _ ...grpc.CallOption) (*pb.AppendOutputResponse, error) {
	if time.Now().Before(c.awayUntil) {
		time.Sleep(8 * time.Second)
		return nil, fault.Unavailable.New("Away.")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.length, c.appends = request.GetOffset()+int64(len(request.GetData())), c.appends+1
	return &pb.AppendOutputResponse{Output: &pb.StoredOutput{Artifact: &pb.Artifact{ByteLength: c.length}}}, nil
}

func (c *counter) CompleteOutput(context.Context, *pb.CompleteOutputRequest, ...grpc.CallOption) (*pb.CompleteOutputResponse, error) {
	return &pb.CompleteOutputResponse{Output: &pb.StoredOutput{Artifact: &pb.Artifact{ByteLength: c.length, Complete: true}}}, nil
}

func TestBatchesAppendsAndSpacesReports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, spool := new(counter), output.NewSpool(t.TempDir())
		var last *pb.Artifact
		var lastAt time.Time
		recorder := output.Start(store, nil, func(stored *pb.StoredOutput) {
			if last = stored.GetArtifact(); time.Since(lastAt) < 100*time.Millisecond || last.GetByteLength() > store.length {
				t.Errorf("%v was reported %s after the one before, with %d stored", last, time.Since(lastAt), store.length)
			}
			lastAt = time.Now()
		})
		recorder.Follow(spool)
		for range 1050 {
			spool.Add("x")
			time.Sleep(time.Millisecond)
		}
		recorder.Finish(func(output.Progress) output.Ending { return output.Ending{} })
		<-recorder.Done()
		expect.Equal(t, "the last report", last, &pb.Artifact{ByteLength: 1050, Complete: true})
		expect.Equal(t, "appends", store.appends, 11)
	})
}

func TestALongAbsenceIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := output.Start(&counter{awayUntil: time.Now().Add(time.Hour)}, nil, func(*pb.StoredOutput) {})
		recorder.Follow(io.NopCloser(strings.NewReader("abc")))
		var final output.Progress
		recorder.Finish(func(progress output.Progress) output.Ending { final = progress; return output.Ending{} })
		<-recorder.Done()
		expect.Equal(t, "progress", final, output.Progress{Stored: 3})
	})
}
