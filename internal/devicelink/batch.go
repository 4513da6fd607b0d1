package devicelink

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"sync"
)

// batchBytes holds a whole piece of a reply.
const batchBytes = 128 << 10

// A batcher lies under a client's WebSocket, which masks and writes 4 KiB at a time.
// Each of those writes would be a system call here, and another at the relay.
type batcher struct {
	io.ReadWriteCloser

	// batching is held for the whole of a batch.
	batching sync.Mutex

	mu   sync.Mutex
	held *bytes.Buffer // nil outside a batch
}

// RoundTrip puts the batcher in the place of an upgraded connection.
func (b *batcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if upgraded, ok := response.Body.(io.ReadWriteCloser); ok {
		b.ReadWriteCloser = upgraded
		response.Body = b
	}
	return response, nil
}

func (b *batcher) Write(data []byte) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held == nil {
		return b.ReadWriteCloser.Write(data)
	}
	b.held.Write(data)
	if b.held.Len() >= batchBytes {
		_, err = b.held.WriteTo(b.ReadWriteCloser)
	}
	return len(data), err
}

// batch joins the writes that happen while send runs.
func (b *batcher) batch(send func() error) error {
	b.batching.Lock()
	defer b.batching.Unlock()
	held := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(held)
	held.Reset()
	b.mu.Lock()
	b.held = held
	b.mu.Unlock()

	sendErr := send()

	b.mu.Lock()
	defer b.mu.Unlock()
	b.held = nil
	_, err := held.WriteTo(b.ReadWriteCloser)
	return cmp.Or(sendErr, err)
}
