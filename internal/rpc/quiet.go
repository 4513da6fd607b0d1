package rpc

import (
	"runtime/debug"
	"sync"
	"time"
)

// quietTime is how long after its start or its last call a process gives memory back.
// Go would wait minutes to collect what an idle process no longer needs.
const quietTime = 2 * time.Second

var quiet = sync.OnceValue(func() *time.Timer { return time.AfterFunc(quietTime, debug.FreeOSMemory) })

// FreeMemoryWhenQuiet notes that work was done. A server does so for each call.
func FreeMemoryWhenQuiet() { quiet().Reset(quietTime) }
