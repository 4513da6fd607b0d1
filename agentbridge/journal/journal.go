// Package journal numbers agentbridge's events and keeps them until outbox has
// stored them.
package journal

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/wait"
)

const (
	maxBatchBytes = 1 << 20
	// eventOverhead is about what an event costs in memory beyond its encoding.
	eventOverhead = 256
)

// A Journal is a queue of events. Appending never blocks: those who read from
// agents keep it bounded by calling AwaitRoom before each line.
type Journal struct {
	limit   int
	changed broadcast.Signal

	mu        sync.Mutex  // guards the rest
	events    []*pb.Event // those after confirmed
	bytes     int
	confirmed int64
	lifts     int // calls of Lift that are not restored
}

// New returns a journal that has room until it holds limit bytes.
func New(limit int) *Journal { return &Journal{limit: limit} }

// Append numbers an event and takes ownership of it.
func (j *Journal) Append(event *pb.Event) (number int64) {
	makeSendable(event)
	j.update(func() {
		number = j.confirmed + int64(len(j.events)) + 1
		event.Number = number
		j.events = append(j.events, event)
		before := j.bytes
		j.bytes += weight(event)
		if before < j.limit && j.bytes >= j.limit {
			slog.Warn("stopped reading from the agents until outbox catches up")
		}
	})
	return number
}

// Confirm forgets the events up to a number.
func (j *Journal) Confirm(number int64) {
	j.update(func() {
		for ; j.confirmed < number && len(j.events) > 0; j.confirmed++ {
			j.bytes -= weight(j.events[0])
			j.events[0] = nil
			j.events = j.events[1:]
		}
	})
}

// Next waits for unconfirmed events and returns the first of them. A stretch of
// appends to one row becomes one event, with the number of its last.
func (j *Journal) Next(ctx context.Context) (batch []*pb.Event, err error) {
	err = j.await(ctx, func() bool {
		bytes := 0
		for _, event := range j.events {
			if bytes >= maxBatchBytes {
				break
			}
			batch = append(batch, event)
			bytes += weight(event)
		}
		return len(batch) > 0
	})
	return joinAppends(batch), err
}

// Numbers returns those of the last event that is confirmed, and of the last of all.
func (j *Journal) Numbers() (confirmed, latest int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.confirmed, j.confirmed + int64(len(j.events))
}

// AwaitStored returns once an event is confirmed.
func (j *Journal) AwaitStored(ctx context.Context, number int64) error {
	return j.await(ctx, func() bool { return j.confirmed >= number })
}

// AwaitEmpty returns once every event is confirmed.
func (j *Journal) AwaitEmpty(ctx context.Context) error {
	return j.await(ctx, func() bool { return len(j.events) == 0 })
}

// AwaitRoom returns once the journal is below its limit, or that is lifted.
func (j *Journal) AwaitRoom() {
	_ = j.await(context.Background(), func() bool { return j.bytes < j.limit || j.lifts > 0 })
}

// Lift suspends the limit. Stopping a run needs the agent's replies, and must
// work while outbox can store nothing.
func (j *Journal) Lift() (restore func()) {
	j.update(func() { j.lifts++ })
	return func() { j.update(func() { j.lifts-- }) }
}

func (j *Journal) update(change func()) {
	j.mu.Lock()
	change()
	j.mu.Unlock()
	j.changed.Notify()
}

func (j *Journal) await(ctx context.Context, condition func() bool) error {
	for {
		changed := j.changed.Next()
		j.mu.Lock()
		met := condition()
		j.mu.Unlock()
		if met {
			return nil
		}
		if err := wait.For(ctx, changed); err != nil {
			return err
		}
	}
}

func weight(event *pb.Event) int { return proto.Size(event) + eventOverhead }

func joinAppends(events []*pb.Event) (joined []*pb.Event) {
	var text strings.Builder
	for i, event := range events {
		if more := event.GetAppend(); more != nil {
			text.WriteString(more.GetText())
			if i+1 < len(events) && events[i+1].GetAppend().GetRowId() == more.GetRowId() {
				continue
			}
			event = proto.CloneOf(event) // The original may have to be sent again.
			event.GetAppend().Text = text.String()
			text.Reset()
		}
		joined = append(joined, event)
	}
	return joined
}
