package sandbox

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
)

func TestPreviewExpiresAfterAnHourWithoutUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(nil)
		s.previews.Add("id", &preview{lastUsed: time.Now()})
		for range 3 {
			time.Sleep(59 * time.Minute)
			expect.Equal(t, "in use", expect.Reason(s.Origins("id")), "")
		}
		time.Sleep(61 * time.Minute)
		expect.Equal(t, "unused", expect.Reason(s.Origins("id")), "PREVIEW_NOT_FOUND")
	})
}
