package child

import (
	"encoding/json"
	"io"
	"sync"
)

// An input writes messages in order without making their senders wait.
type input struct {
	pipe io.WriteCloser

	mu   sync.Mutex
	idle chan struct{} // closed when the latest write is done; nil before the first
}

// A write fails only if the agent is gone, which its output reports.
func (in *input) send(message any) {
	in.enqueue(func() { _ = json.NewEncoder(in.pipe).Encode(message) })
}

func (in *input) close() { in.enqueue(func() { _ = in.pipe.Close() }) }

func (in *input) enqueue(write func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	previous, done := in.idle, make(chan struct{})
	in.idle = done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		write()
	}()
}
