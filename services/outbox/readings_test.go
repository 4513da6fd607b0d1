package outbox_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/test/expect"
)

func TestASparseReadingErasesNothing(t *testing.T) {
	f := newFixture(t)
	read := func(reading *pb.LimitReading) []any {
		f.apply(&pb.Event{Kind: &pb.Event_LimitRead{LimitRead: reading}})
		listed, err := query(f, new(pb.ListLimitReadingsRequest), profile.ListReadings)
		expect.NoError(t, err)
		last := listed.GetReadings()[len(listed.GetReadings())-1]
		return []any{len(listed.GetReadings()), last.GetUsedPercent(), last.GetWindowMinutes(), last.GetResetsAt().GetSeconds()}
	}
	later, earlier := timestamppb.New(time.Now().Add(time.Hour)), timestamppb.New(time.Now().Add(-time.Hour))
	read(&pb.LimitReading{Window: "day", WindowMinutes: 1440, UsedPercent: 10, ResetsAt: later})
	expect.Equal(t, "a repeat", read(&pb.LimitReading{Window: "day", UsedPercent: 10}), []any{1, 10.0, int32(1440), later.GetSeconds()})
	expect.Equal(t, "more use", read(&pb.LimitReading{Window: "day", UsedPercent: 20}), []any{2, 20.0, int32(1440), later.GetSeconds()})
	read(&pb.LimitReading{Window: "hour", UsedPercent: 90, ResetsAt: earlier})
	expect.Equal(t, "past its reset", read(&pb.LimitReading{Window: "hour", UsedPercent: 1}), []any{4, 1.0, int32(0), int64(0)})
}
