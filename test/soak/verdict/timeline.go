package verdict

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// EveryDeviceSeesTheSameTimeline checks that each watcher, through all its reconnections,
// got changes in order and none twice, and ended up with the timeline that a list gives.
func EveryDeviceSeesTheSameTimeline(r *record.Record) Verdict {
	v := &Verdict{Promise: "Every device sees the same timeline", Unit: "watchers"}
	for _, s := range r.Sessions {
		for _, view := range s.Views {
			v.Checked++
			if !slices.IsSorted(view.Seqs) || len(slices.Compact(slices.Clone(view.Seqs))) != len(view.Seqs) {
				v.breach("the %s watcher of %s got the seqs %v", view.Route, s.Title, view.Seqs)
			}
			if !s.Deleted && !slices.EqualFunc(view.Rows, s.Rows, func(a, b *pb.Row) bool { return proto.Equal(a, b) }) {
				v.breach("the %s watcher of %s has other rows than the list", view.Route, s.Title)
			}
		}
	}
	return v.done()
}
