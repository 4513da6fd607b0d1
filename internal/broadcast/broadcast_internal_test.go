package broadcast

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func closed(changed <-chan struct{}) bool {
	select {
	case <-changed:
		return true
	default:
		return false
	}
}

func TestHubForgetsKeysThatNobodyAwaits(t *testing.T) {
	var hub Hub[int]
	for key := range 100 {
		_, stop := hub.Await(key)
		stop()
	}
	expect.Equal(t, "keys", len(hub.next), 0)
}

func TestLeavingAHubLeavesOtherWaitersAlone(t *testing.T) {
	var hub Hub[string]
	_, stopFirst := hub.Await("key")
	second, stopSecond := hub.Await("key")
	stopFirst()
	hub.Notify("key")
	expect.Equal(t, "the one that stayed is woken", closed(second), true)

	third, stopThird := hub.Await("key")
	defer stopThird()
	stopSecond()
	expect.Equal(t, "a later one is woken early", closed(third), false)
	hub.Notify("key")
	expect.Equal(t, "a later one is woken", closed(third), true)
}
