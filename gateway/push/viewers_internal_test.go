package push

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
)

func TestViewerWhoseLinkDiesHasSeenNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a viewers
		came := time.Now()
		go func() { _ = a.attend(t.Context(), "s", func() error { return nil }) }()
		time.Sleep(time.Minute)
		expect.Equal(t, "viewers while nobody is subscribed", a.of("s").count, 1)

		a.setHasSubscribers(true)
		time.Sleep(viewingPeriod + gracePeriod - time.Second)
		expect.Equal(t, "viewers during the grace", a.of("s").count, 1)
		time.Sleep(2 * time.Second)
		expect.Equal(t, "viewers after it", a.of("s").count, 0)
		expect.Equal(t, "their last look", a.of("s").lastViewedAt, came)

		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expect.NoError(t, a.attend(brief, "s", func() error { return nil }))
		expect.Equal(t, "viewers after one has left", a.of("s").count, 0)
		expect.Equal(t, "the last look of that one", a.of("s").lastViewedAt, time.Now())
	})
}
