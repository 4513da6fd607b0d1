package agentbridge

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestARunIsForgottenOnlyWhenOldAndStored(t *testing.T) {
	events, past := journal.New(journalBytes), pastIDs{}
	end := func() int64 {
		number := events.Append(new(pb.Event))
		past.add(fmt.Sprint(number), events)
		return number
	}
	for range 2 * pastIDsKept {
		end()
	}
	expect.Equal(t, "runs while nothing is stored", len(past.ids), 2*pastIDsKept)

	events.Confirm(10)
	events.Confirm(end())
	expect.Equal(t, "the last stored and the first not", []bool{past.ids["10"], past.ids["11"]}, []bool{false, true})

	last := end()
	expect.Equal(t, "runs once all is stored", len(past.ids), pastIDsKept)
	expect.Equal(t, "the oldest of them", past.ids[fmt.Sprint(last-pastIDsKept+1)], true)
}
