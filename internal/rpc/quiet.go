package rpc

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// quietTime is how long after its start or its last work a process gives memory back.
// Go would wait minutes to collect what an idle process no longer needs.
const quietTime = 2 * time.Second

var quiet = sync.OnceValue(func() *time.Timer { return time.AfterFunc(quietTime, freeMemory) })

// freeMemory collects twice, because pooled buffers outlive one collection.
func freeMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}

// FreeMemoryWhenQuiet notes that work was done. A server does so for each call and each
// item of a stream.
func FreeMemoryWhenQuiet() { quiet().Reset(quietTime) }
