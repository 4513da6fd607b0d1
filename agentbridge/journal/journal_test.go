package journal_test

import (
	"testing"
	"testing/synctest"

	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func appended(number int64, row, text string) *pb.Event {
	return &pb.Event{Number: number, Kind: &pb.Event_Append{Append: &pb.RowAppend{RowId: row, Text: text}}}
}

func TestKeepsEventsUntilConfirmed(t *testing.T) {
	j := journal.New(1 << 20)
	for _, event := range []*pb.Event{appended(0, "a", "1"), appended(0, "a", "2"), appended(0, "b", "3"), appended(0, "a", "4")} {
		j.Append(event)
	}
	want := []*pb.Event{appended(2, "a", "12"), appended(3, "b", "3"), appended(4, "a", "4")}
	for range 2 {
		batch, err := j.Next(t.Context())
		expect.NoError(t, err)
		expect.Equal(t, "batch", batch, want)
	}

	j.Confirm(3)
	j.Confirm(2)
	batch, err := j.Next(t.Context())
	expect.NoError(t, err)
	expect.Equal(t, "after confirming", batch, want[2:])
	expect.Equal(t, "next number", j.Append(new(pb.Event)), 5)
}

func TestHoldsReadersBackWhileFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, reads := journal.New(1), 0
		read := func() int {
			go func() { j.AwaitRoom(); reads++ }()
			synctest.Wait()
			return reads
		}
		j.Append(new(pb.Event))
		restore := j.Lift()
		expect.Equal(t, "lifted", read(), 1)
		restore()
		expect.Equal(t, "full", read(), 1)
		j.Confirm(1)
		synctest.Wait()
		expect.Equal(t, "confirmed", reads, 2)
	})
}
