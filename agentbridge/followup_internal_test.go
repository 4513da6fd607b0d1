package agentbridge

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/journal"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// missedAfter lets the fake clock advance, and returns the sessions of every follow_up_missed.
func missedAfter(t *testing.T, r *runner, delay time.Duration) (sessions []string) {
	t.Helper()
	time.Sleep(delay)
	synctest.Wait()
	r.Journal.Append(new(pb.Event)) // So that there is a batch.
	events, err := r.Next(t.Context())
	expect.NoError(t, err)
	for _, event := range events {
		if event.GetFollowUpMissed() != nil {
			sessions = append(sessions, event.GetSessionId())
		}
	}
	return sessions
}

func putSubagent(run *agent.Run, state pb.RowState) {
	run.Put("key", state, agent.SubagentRow(run.Thread("key"), "title", ""))
}

func TestAFollowUpIsMissedOnceAfterASessionsLastSubagent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const half = registry.FollowUpDelay / 2
		r := newRunner(journal.New(journalBytes), nil, nil)
		putSubagent(agent.NewRun(r, "a", "1"), agent.Completed)
		putSubagent(agent.NewRun(r, "b", "2"), agent.Failed)
		expect.Equal(t, "early", missedAfter(t, r, half), nil)
		putSubagent(agent.NewRun(r, "a", "3"), agent.Interrupted)
		expect.Equal(t, "after the first delay", missedAfter(t, r, half), []string{"b"})
		expect.Equal(t, "in the end", missedAfter(t, r, time.Hour), []string{"b", "a"})
	})
}

func TestOtherRowsExpectNoFollowUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(journal.New(journalBytes), nil, nil)
		run := agent.NewRun(r, "s", "1")
		putSubagent(run, agent.Open)
		putSubagent(run, agent.Background)
		putSubagent(run.Thread("nested"), agent.Completed)
		run.Notice("text")
		expect.Equal(t, "missed", missedAfter(t, r, time.Hour), nil)
	})
}

func TestAFollowUpIsNotMissedBeforeItsHeldRow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(journal.New(journalBytes), nil, nil)
		earlier, held := agent.NewRun(r, "s", "1"), agent.NewRun(r, "s", "2")
		held.After(earlier)
		putSubagent(held, agent.Completed)
		expect.Equal(t, "while it is held", missedAfter(t, r, time.Hour), nil)
		earlier.Close()
		expect.Equal(t, "once it is released", missedAfter(t, r, registry.FollowUpDelay), []string{"s"})
	})
}
