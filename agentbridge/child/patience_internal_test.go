package child

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
)

func TestPatienceLeavesOutOurOwnBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backlog
		b.during(func() { time.Sleep(time.Hour) })

		start := time.Now()
		ctx, cancel := b.timeout(t.Context(), 8*time.Second)
		defer cancel()
		time.Sleep(3 * time.Second)
		b.during(func() { time.Sleep(time.Minute) })
		<-ctx.Done()
		expect.Equal(t, "patience", time.Since(start), time.Minute+8*time.Second)
	})
}
