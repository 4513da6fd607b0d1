package session

import (
	"fmt"
	"math"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/words"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Search returns the first pages of the messages and titles that hold a query's words,
// or the further pages for which the request has tokens.
func Search(tx *store.Tx, request *pb.SearchSessionsRequest) (found *pb.SearchSessionsResponse, err error) {
	first := request.GetPageToken() == "" && request.GetSessionsPageToken() == ""
	found = new(pb.SearchSessionsResponse)
	if first || request.GetPageToken() != "" {
		found, err = timeline.Search(tx, request)
	}
	if err == nil && (first || request.GetSessionsPageToken() != "") {
		found.Sessions, found.NextSessionsPageToken, err = searchTitles(tx, request)
	}
	return found, err
}

// searchTitles reads every title, since they are short and few enough to need no index.
func searchTitles(tx *store.Tx, request *pb.SearchSessionsRequest) (sessions []*pb.Session, nextToken string, _ error) {
	beforeTime, beforeID := int64(math.MaxInt64), ""
	if err := paging.Parse(request.GetSessionsPageToken(), &beforeTime, &beforeID); err != nil {
		return nil, "", err
	}
	query, err := words.Parse(request.GetQuery())
	if err != nil {
		return nil, "", err
	}
	type titled struct{ id, title string }
	all := sqlite.Each(tx.Tx, func(row sqlite.Scanner) (t titled, err error) {
		err = row.Scan(&t.id, &t.title)
		return t, err
	}, `SELECT id, title FROM sessions WHERE (active_at, id) < (?, ?) ORDER BY active_at DESC, id DESC`, beforeTime, beforeID)

	size := paging.Size(request.GetPageSize(), maxSessionsInPage)
	for each, err := range all {
		if err != nil {
			return nil, "", fmt.Errorf("search the titles: %w", err)
		}
		if !query.InTitle(each.title) {
			continue
		}
		if len(sessions) == size {
			last := sessions[size-1]
			return sessions, paging.Token(last.GetActiveAt().AsTime().UnixMicro(), last.GetId()), nil
		}
		session, err := View(tx, each.id)
		if err != nil {
			return nil, "", err
		}
		sessions = append(sessions, session)
	}
	return sessions, "", nil
}
