// Package outputsearch searches the output of all of a session's commands.
package outputsearch

import (
	"context"
	"math"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/search"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// SearchOne searches one output, wherever it is kept.
type SearchOne func(context.Context, *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error)

// A cursor is where a search goes on: at the newest command with this number or a lower one.
type cursor struct {
	number int64
	// generation and token say how far the search of that command has come, if it has begun.
	generation int64
	token      string
}

// notBegun stands for an empty token, since a key of a page token cannot be empty.
const notBegun = "."

type pager struct {
	request   *pb.SearchCommandsRequest
	searchOne SearchOne
	page      *pb.SearchCommandsResponse
	room      int
	deadline  time.Time
}

// Page returns a page of matches, and always makes some progress.
func Page(ctx context.Context, db *store.DB, request *pb.SearchCommandsRequest, searchOne SearchOne) (*pb.SearchCommandsResponse, error) {
	if err := search.Check(request); err != nil {
		return nil, err
	}
	at := cursor{number: math.MaxInt64}
	if err := paging.Parse(request.GetPageToken(), &at.number, &at.generation, &at.token); err != nil {
		return nil, err
	}
	p := &pager{
		request: request, searchOne: searchOne, page: new(pb.SearchCommandsResponse),
		room: paging.Size(request.GetPageSize(), search.MaxMatches), deadline: time.Now().Add(search.PageTimeout),
	}
	for {
		var next int64
		commands, err := store.Read(ctx, db, func(tx *store.Tx) (commands []timeline.Command, err error) {
			commands, next, err = timeline.Commands(tx, timeline.ID{SessionID: request.GetAppSessionId(), ThreadID: request.GetThreadId()}, at.number)
			return commands, err
		})
		if err != nil {
			return nil, err
		}
		for i, command := range commands {
			if i > 0 && p.done() {
				return p.endAt(cursor{number: command.Number, token: notBegun}), nil
			}
			rest, err := p.search(ctx, command, at)
			if err != nil {
				return nil, err
			}
			if rest != nil {
				return p.endAt(*rest), nil
			}
		}
		if next == 0 {
			return p.page, nil
		}
		at = cursor{number: next, token: notBegun}
		if p.done() {
			return p.endAt(at), nil
		}
	}
}

func (p *pager) done() bool { return p.room <= 0 || time.Now().After(p.deadline) }

func (p *pager) endAt(at cursor) *pb.SearchCommandsResponse {
	p.page.NextPageToken = paging.Token(at.number, at.generation, at.token)
	return p.page
}

// search adds a command to the page if there is something to say of it. It returns where
// to go on if part of its output is left.
func (p *pager) search(ctx context.Context, command timeline.Command, at cursor) (rest *cursor, err error) {
	row := command.Row.Row
	artifact := api.Readable(row).GetArtifact()
	if p.request.GetPart() == pb.OutputPart_OUTPUT_PART_ENDS && !artifact.GetHasEnds() {
		return nil, nil
	}
	request := &pb.SearchOutputRequest{
		AppSessionId: p.request.GetAppSessionId(), CommandOutput: api.Source(row), Part: p.request.GetPart(),
		Query: p.request.GetQuery(), Regex: p.request.GetRegex(), IgnoreCase: p.request.GetIgnoreCase(), PageSize: int32(p.room),
	}
	// An output that has been replaced since the last page is searched from its start.
	if at.number == command.Number && at.generation == artifact.GetGeneration() && at.token != notBegun {
		request.PageToken = at.token
	}
	var searched *pb.SearchOutputResponse
	if artifact.GetByteLength() > 0 || artifact.GetHasEnds() {
		searched, err = p.searchOne(ctx, request)
	}
	if err != nil && endsSearch(ctx, err) {
		return nil, err
	}

	found := &pb.CommandMatches{
		RowId: row.GetId(), ThreadId: command.ThreadID, CommandLine: row.GetCommand().GetCommandLine(),
		CommandOutput: api.Source(row), Matches: searched.GetMatches(),
	}
	if token := searched.GetNextPageToken(); token != "" {
		rest = &cursor{number: command.Number, generation: artifact.GetGeneration(), token: token}
	} else {
		found.Gap, found.Notice = gapOf(row, err)
	}
	if len(found.GetMatches()) > 0 || found.GetGap() != pb.OutputGap_OUTPUT_GAP_UNSPECIFIED {
		p.page.Commands = append(p.page.Commands, found)
		p.room -= max(1, len(found.GetMatches()))
	}
	return rest, nil
}
