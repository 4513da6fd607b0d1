// Package agenttest plays agentbridge's part while an adapter is fed lines that no
// real agent would write.
package agenttest

import (
	"bytes"
	"context"
	"iter"
	"log/slog"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// patience is less than the fuzzer gives one input.
const patience = 8 * time.Second

// A Host is an agent.Host, and a mesh that refuses every call.
type Host struct {
	grpc.ClientConnInterface
	// open counts the requests and the runs that have not ended.
	open     sync.WaitGroup
	problems agent.KnownProblems

	mu     sync.Mutex
	events []*pb.Event
}

var _ agent.Host = (*Host)(nil)

// Invoke implements grpc.ClientConnInterface.
func (*Host) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	return fault.Rejected.New("There is no mesh.")
}

// Append implements agent.Host.
func (h *Host) Append(event *pb.Event) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, event)
	return int64(len(h.events))
}

// AwaitStored implements agent.Host.
func (*Host) AwaitStored(context.Context, int64) error { return nil }

// Expect implements agent.Host, for a user who never answers.
func (h *Host) Expect(string, func(*pb.AnswerRequest)) (cancel func() bool) {
	h.open.Add(1)
	var once sync.Once
	return func() (cancelled bool) {
		once.Do(func() { cancelled = true; h.open.Done() })
		return cancelled
	}
}

// Artifacts implements agent.Host.
func (h *Host) Artifacts() pb.ArtifactServiceClient { return pb.NewArtifactServiceClient(h) }

// KnownProblems implements agent.Host.
func (h *Host) KnownProblems() *agent.KnownProblems { return &h.problems }

// Supervise implements agent.Host.
func (h *Host) Supervise(run *agent.Run, work func(context.Context) error) {
	h.open.Go(func() {
		_ = work(context.Background())
		run.Close()
	})
}

// NewRun returns a run that no later one waits for, so that Check sees every event.
func (h *Host) NewRun(sessionID, id string) *agent.Run {
	run := agent.NewRun(h, sessionID, id)
	run.Close()
	return run
}

// Check is for when the agent has exited. Nothing may stay open, and every event must
// be one that gRPC can carry, since it would block all that follow.
func (h *Host) Check(t *testing.T, turnEnded <-chan struct{}) (events []*pb.Event) {
	t.Helper()
	ended := make(chan struct{})
	go func() {
		<-turnEnded
		h.open.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(patience):
		t.Fatal("a run or a request has outlived the agent")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, event := range h.events {
		if _, err := proto.Marshal(event); err != nil {
			t.Fatalf("%v: %v", event, err)
		}
	}
	return h.events
}

// ExitedProcess returns an agent that says nothing more, and drops what it is sent.
func ExitedProcess(tb testing.TB) *child.Process {
	tb.Helper()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	launcher, err := child.NewLauncher(tb.TempDir(), func() {})
	if err != nil {
		tb.Fatal(err)
	}
	process, err := launcher.Start(child.Program{Title: "The agent", Name: "true"}, nil, nil)
	if err != nil {
		tb.Fatal(err)
	}
	_ = process.ExitError()
	return process
}

// Lines yields a script's lines, or those that an order picks. That lets a fuzzer
// repeat, drop and swap events and keep them well formed.
func Lines(script, order []byte) iter.Seq[[]byte] {
	if len(order) == 0 {
		return bytes.Lines(script)
	}
	lines := bytes.Split(script, []byte("\n"))
	return func(yield func([]byte) bool) {
		for _, pick := range order {
			if !yield(lines[int(pick)%len(lines)]) {
				return
			}
		}
	}
}
