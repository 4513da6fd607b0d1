package keyed

import (
	"runtime"
	"sync"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestKeysExcludeOnlyThemselvesAndLeaveNothing(t *testing.T) {
	var m Mutex[int]
	var counts [2]int
	var counting sync.WaitGroup
	unlockOther := m.Lock(-1)
	for i := range 200 {
		counting.Go(func() {
			defer m.Lock(i % 2)()
			before := counts[i%2]
			runtime.Gosched()
			counts[i%2] = before + 1
		})
	}
	counting.Wait()
	unlockOther()
	expect.Equal(t, "counts", counts, [2]int{100, 100})
	expect.Equal(t, "locks left", len(m.locks), 0)
}
