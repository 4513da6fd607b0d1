// Package tap stands in front of a relay, on loopback, to record, change, stall and
// cut what crosses its WebSockets. It sees messages as the relay does: unmasked.
package tap

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/internal/devicelink"
)

// A Message is one that is on its way.
type Message struct {
	ToRelay bool
	// Frame is false for a signal.
	Frame bool
	Data  []byte
}

// A Filter returns what to send in a message's place. It may block, which stalls
// that direction of that link, until the context ends.
type Filter func(ctx context.Context, message Message) []Message

// A Tap keeps its address while the relay behind it comes and goes.
type Tap struct {
	URL    string
	server *httptest.Server

	mu        sync.Mutex
	target    string
	filter    Filter
	recording *bytes.Buffer
	links     context.Context
	cut       context.CancelFunc
}

// Start returns a tap that leads to a relay's URL. Call Close.
func Start(target string) *Tap {
	t := &Tap{target: target}
	t.links, t.cut = context.WithCancel(context.Background())
	t.server = httptest.NewServer(http.HandlerFunc(t.serve))
	t.URL = t.server.URL
	return t
}

// Close cuts every link and stops.
func (t *Tap) Close() {
	t.Cut()
	t.server.Close()
}

// LeadTo sends new links to another relay.
func (t *Tap) LeadTo(target string) { t.locked(func() { t.target = target }) }

// Filter applies to every later message. Nil lets all through.
func (t *Tap) Filter(filter Filter) { t.locked(func() { t.filter = filter }) }

// Record starts keeping every request line and message.
func (t *Tap) Record() { t.locked(func() { t.recording = new(bytes.Buffer) }) }

// Recording returns what has been kept.
func (t *Tap) Recording() (kept []byte) {
	t.locked(func() { kept = bytes.Clone(t.recording.Bytes()) })
	return kept
}

// Cut drops the links that are open. New ones are let through.
func (t *Tap) Cut() {
	t.locked(func() {
		t.cut()
		t.links, t.cut = context.WithCancel(context.Background())
	})
}

func (t *Tap) locked(work func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	work()
}

func (t *Tap) see(data []byte) (filter Filter) {
	t.locked(func() {
		filter = t.filter
		if t.recording != nil {
			t.recording.Write(data)
		}
	})
	return filter
}

func (t *Tap) serve(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	target, links := t.target, t.links
	t.mu.Unlock()
	request, _ := httputil.DumpRequest(r, true) // A request that cannot be read fails below too.
	t.see(request)
	if r.URL.Path != devicelink.Path {
		behind, _ := url.Parse(target) // The test made it.
		proxy := httputil.NewSingleHostReverseProxy(behind)
		proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
		proxy.ServeHTTP(w, r)
		return
	}

	relay, _, err := websocket.Dial(links, target+devicelink.Path, nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer relay.CloseNow()
	client, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer client.CloseNow()
	link, end := context.WithCancel(links)
	defer end()
	go func() {
		defer end()
		t.forward(link, client, relay, true)
	}()
	t.forward(link, relay, client, false)
}

func (t *Tap) forward(ctx context.Context, from, to *websocket.Conn, toRelay bool) {
	from.SetReadLimit(-1)
	for {
		kind, data, err := from.Read(ctx)
		if err != nil {
			return
		}
		messages := []Message{{toRelay, kind == websocket.MessageBinary, data}}
		if filter := t.see(data); filter != nil {
			messages = filter(ctx, messages[0])
		}
		for _, message := range messages {
			kind = websocket.MessageText
			if message.Frame {
				kind = websocket.MessageBinary
			}
			if to.Write(ctx, kind, message.Data) != nil {
				return
			}
		}
	}
}
