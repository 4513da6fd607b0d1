package keylock

import (
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestLocksExcludeByKeyAndAreThenForgotten(t *testing.T) {
	var set Set
	var counts [4]int
	var workers sync.WaitGroup
	unlockOther := set.Lock("other")
	for n := range 400 {
		workers.Go(func() {
			key := n % len(counts)
			defer set.Lock(strconv.Itoa(key))()
			before := counts[key]
			runtime.Gosched()
			counts[key] = before + 1
		})
	}
	workers.Wait()
	expect.Equal(t, "counts", counts, [4]int{100, 100, 100, 100})
	expect.Equal(t, "locks while one is held", len(set.locks), 1)
	unlockOther()
	expect.Equal(t, "locks at the end", len(set.locks), 0)
}
