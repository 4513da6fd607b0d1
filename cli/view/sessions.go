package view

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// SessionTable returns a heading, and a row for each session.
func SessionTable(sessions []*pb.Session) [][]string {
	rows := [][]string{{"ID", "AGENT", "STATE", "ACTIVE", "FOLDER", "TITLE"}}
	for _, session := range sessions {
		rows = append(rows, []string{
			ShortID(session.GetId()), Account(session.GetAgent(), session.GetProfile()), sessionState(session),
			Moment(session.GetActiveAt()), filepath.Join(session.GetProjectDirectory(), session.GetSubfolder()), headline(session),
		})
	}
	return rows
}

func headline(s *pb.Session) string {
	return s.GetTitle() + prefixed("  ! ", Excerpt(s.GetNotification()))
}

func sessionState(s *pb.Session) string {
	end := s.GetLastRunEnd()
	switch {
	case s.GetActiveRun().GetRetrying() != "":
		return "retrying"
	case s.GetState() != pb.SessionState_SESSION_STATE_IDLE:
		return Name(s.GetState())
	case s.GetHandedOver():
		return "in a terminal"
	case s.GetResumesAt() != nil:
		return "resumes " + Moment(s.GetResumesAt())
	case s.GetQueueHeld() && AtLimit(s):
		return "held, limit until " + Moment(end.GetResetsAt())
	case s.GetQueueHeld():
		return "held"
	case len(s.GetBackgroundRunIds()) > 0:
		return "background"
	case AtLimit(s):
		return "limit until " + Moment(end.GetResetsAt())
	case end.GetRateLimited():
		return "rate-limit"
	case end.GetOutcome() > pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		return Name(end.GetOutcome())
	default:
		return Name(s.GetState())
	}
}

// AtLimit reports whether a session's last run met a limit that has yet to reset.
func AtLimit(s *pb.Session) bool { return s.GetLastRunEnd().GetResetsAt().AsTime().After(time.Now()) }

// A Board prints the stream of session changes: a table, and then a line whenever
// a session's state or title changes.
type Board struct {
	screen *Screen
	shown  map[string]*pb.Session // nil before the table
	// A stream starts with all that exists, which is collected here.
	snapshot []*pb.Session
	caughtUp bool
}

// NewBoard returns an empty board.
func NewBoard(screen *Screen) *Board { return &Board{screen: screen} }

// StartOver prepares for a new stream.
func (b *Board) StartOver() { b.snapshot, b.caughtUp = nil, false }

// Apply prints one change.
func (b *Board) Apply(change *pb.WatchSessionsResponse) {
	switch session := change.GetUpsert(); {
	case change.GetCaughtUp():
		b.catchUp()
	case session == nil:
		b.drop(change.GetDeleted(), "deleted")
	case !b.caughtUp:
		b.snapshot = append(b.snapshot, session)
	default:
		b.update(session)
	}
}

func (b *Board) catchUp() {
	current := map[string]*pb.Session{}
	for _, session := range b.snapshot {
		current[session.GetId()] = session
	}
	if b.shown == nil {
		b.screen.Table(SessionTable(b.snapshot))
		b.shown = current
	}
	for _, id := range slices.Sorted(maps.Keys(b.shown)) {
		if current[id] == nil {
			b.drop(id, "archived or deleted")
		}
	}
	for _, session := range b.snapshot {
		b.update(session)
	}
	b.snapshot, b.caughtUp = nil, true
}

func (b *Board) update(session *pb.Session) {
	if session.GetArchived() {
		b.drop(session.GetId(), "archived")
		return
	}
	before := b.shown[session.GetId()]
	state := sessionState(session)
	if before == nil || sessionState(before) != state || headline(before) != headline(session) {
		b.line(session, state)
	}
	b.shown[session.GetId()] = session
}

func (b *Board) drop(id, why string) {
	if session := b.shown[id]; session != nil {
		delete(b.shown, id)
		b.line(session, why)
	}
}

func (b *Board) line(session *pb.Session, state string) {
	style := Plain
	if session.GetState() == pb.SessionState_SESSION_STATE_WAITING {
		style = Yellow
	}
	b.screen.Line(style, "%s  %s  %-8s  %s", ShortID(session.GetId()), time.Now().Format(time.TimeOnly), state, OneLine(headline(session)))
}
