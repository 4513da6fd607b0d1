package traffic

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/soak/record"
)

const redial = 100 * time.Millisecond

// watch has a device on each route follow the session until stop is called.
func (v *visit) watch(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	for _, route := range record.Routes() {
		view := &record.View{Route: route, Drafts: map[string]string{}}
		v.Views = append(v.Views, view)
		watching.Go(func() {
			for ; ctx.Err() == nil; _ = wait.Sleep(ctx, redial) {
				_ = v.follow(ctx, v.ID, view, -1) // Whatever is lost shows when it is compared.
			}
		})
	}
	return func() {
		cancel()
		watching.Wait()
	}
}

// follow resumes a view, until the stream breaks or the view has come to a seq.
func (t *Traffic) follow(ctx context.Context, sessionID string, view *record.View, until int64) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	stream, err := t.routes[view.Route].WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID, AfterSeq: lastSeq(view)})
	for err == nil && (until < 0 || lastSeq(view) < until) {
		var change *pb.WatchRowsResponse
		if change, err = stream.Recv(); err == nil {
			apply(view, change)
		}
	}
	return err
}

func lastSeq(view *record.View) int64 {
	if len(view.Seqs) == 0 {
		return 0
	}
	return view.Seqs[len(view.Seqs)-1]
}

func apply(view *record.View, change *pb.WatchRowsResponse) {
	view.Seqs = append(view.Seqs, change.GetSeq())
	id := cmp.Or(change.GetUpsert().GetId(), change.GetAppend().GetRowId(), change.GetRemove().GetRowId())
	named := func(row *pb.Row) bool { return row.GetId() == id }
	if more := change.GetAppend(); more != nil {
		if i := slices.IndexFunc(view.Rows, named); i >= 0 && view.Rows[i].GetAgentMessage() != nil {
			view.Rows[i].GetAgentMessage().Text += more.GetText()
			view.Drafts[id] = view.Rows[i].GetAgentMessage().GetText()
		} else {
			view.Drafts[id] = "an append to no message: " + more.GetText()
		}
		return
	}
	view.Rows = slices.DeleteFunc(view.Rows, named)
	if row := change.GetUpsert(); row != nil {
		view.Rows = append(view.Rows, row)
		slices.SortFunc(view.Rows, func(a, b *pb.Row) int { return cmp.Compare(a.GetPosition(), b.GetPosition()) })
	}
}
