package relay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

// metrics count, and name nobody.
type metrics struct {
	frames, bytes [2]atomic.Int64 // by direction
	stalls        atomic.Int64
	peerLosses    atomic.Int64

	mu       sync.Mutex
	refusals map[int]int64 // by code
}

func (m *metrics) countFrame(to direction, frame devicelink.Frame) {
	m.frames[to].Add(1)
	m.bytes[to].Add(int64(len(frame)))
}

func (m *metrics) countRefusal(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusals[fault.From(err).Wire().Code]++
}

func (n *node) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	var page strings.Builder
	var name string
	family := func(short, kind string) {
		name = "homebase_relay_" + short
		fmt.Fprintf(&page, "# TYPE %s %s\n", name, kind)
	}
	sample := func(labels string, value any) { fmt.Fprintf(&page, "%s%s %d\n", name, labels, value) }
	m := &n.metrics

	family("connections", "gauge")
	sample(`{role="guest"}`, n.guests.size())
	n.locked(func() {
		sample(`{role="desktop"}`, len(n.desktops))
		sample(`{role="device"}`, n.clientCount-len(n.desktops))
		family("channels", "gauge")
		sample("", len(n.channels))
	})
	family("frames_total", "counter")
	sample(`{to="desktop"}`, m.frames[toDesktop].Load())
	sample(`{to="device"}`, m.frames[toDevice].Load())
	family("bytes_total", "counter")
	sample(`{to="desktop"}`, m.bytes[toDesktop].Load())
	sample(`{to="device"}`, m.bytes[toDevice].Load())
	family("stalled_links_total", "counter")
	sample("", m.stalls.Load())
	family("peer_losses_total", "counter")
	sample("", m.peerLosses.Load())
	family("refusals_total", "counter")
	m.mu.Lock()
	for _, code := range slices.Sorted(maps.Keys(m.refusals)) {
		sample(fmt.Sprintf(`{code="%d"}`, code), m.refusals[code])
	}
	m.mu.Unlock()

	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprint(w, page.String())
}

func (n *node) serveHealth(w http.ResponseWriter, _ *http.Request) {
	err := withStorage(func(ctx context.Context) error {
		_, err := n.store.Revision(ctx)
		return errors.Join(err, n.peers.Check(ctx))
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
