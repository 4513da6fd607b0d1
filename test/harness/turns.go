package harness

import (
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// Turns returns the newest page of the session's turns.
func (s *Session) Turns() []*pb.Turn {
	s.m.t.Helper()
	page, err := s.m.ListTurns(s.m.Ctx, &pb.ListTurnsRequest{AppSessionId: s.ID})
	expect.NoError(s.m.t, err)
	return page.GetTurns()
}

// TurnStates returns their states, as in "SUCCEEDED".
func (s *Session) TurnStates() (states []string) {
	s.m.t.Helper()
	for _, each := range s.Turns() {
		states = append(states, strings.TrimPrefix(each.GetState().String(), "TURN_STATE_"))
	}
	return states
}
