package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/tap"
)

// relays starts relays for a test, and meddles with their traffic on request.
type relays struct {
	world *rig.World

	mu      sync.Mutex
	started []*rig.Relay
}

func (s *relays) route(ctx context.Context, routes *http.ServeMux) {
	routes.HandleFunc("POST /relays", func(w http.ResponseWriter, r *http.Request) { report(w, s.start(ctx, w, r.URL.Query()["flag"])) })
	for name, action := range map[string]func(http.ResponseWriter, *rig.Relay){
		"cut":       func(_ http.ResponseWriter, r *rig.Relay) { r.Cut() },
		"kill":      func(_ http.ResponseWriter, r *rig.Relay) { r.Kill() },
		"start":     func(w http.ResponseWriter, r *rig.Relay) { report(w, r.Start(ctx)) },
		"record":    func(_ http.ResponseWriter, r *rig.Relay) { r.Record() },
		"recording": func(w http.ResponseWriter, r *rig.Relay) { _, _ = w.Write(r.Recording()) },
		"stall":     func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(stall) },
		"restore":   func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(nil) },
		"lose":      func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(toReplies(lose)) },
		"refuse":    func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(refuseSearches()) },
		"tamper":    func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(toReplies(once(tamper))) },
		"replay":    func(_ http.ResponseWriter, r *rig.Relay) { r.Filter(toReplies(once(replay))) },
	} {
		routes.HandleFunc("POST /relays/{id}/"+name, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			id, _ := strconv.Atoi(r.PathValue("id")) // It is one that start gave.
			action(w, s.started[id])
		})
	}
}

func (s *relays) start(ctx context.Context, w http.ResponseWriter, flags []string) error {
	relay, err := s.world.StartRelay(ctx, flags...)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = append(s.started, relay)
	token, err := relay.AddAccount(ctx, "home")
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string]any{"id": len(s.started) - 1, "url": relay.URL, "token": token})
}

func (s *relays) close() {
	for _, relay := range s.started {
		relay.Close()
	}
}

func report(w http.ResponseWriter, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// stall silences each link for good, from its next message on.
func stall(ctx context.Context, _ tap.Message) []tap.Message {
	<-ctx.Done()
	return nil
}

type change func(tap.Message) []tap.Message

func lose(tap.Message) []tap.Message { return nil }

func replay(m tap.Message) []tap.Message { return []tap.Message{m, m} }

func tamper(m tap.Message) []tap.Message {
	m.Data[len(m.Data)-1] ^= 1
	return []tap.Message{m}
}

// refuseSearches answers the next three searches ahead of the desktop, as a relay may.
func refuseSearches() tap.Filter {
	var mu sync.Mutex
	var id uint32
	refusals := []error{fault.Timeout.New("Late."), fault.Busy.New("Full."), fault.Forbidden.New("Run `this`.")}
	return func(_ context.Context, m tap.Message) []tap.Message {
		mu.Lock()
		defer mu.Unlock()
		if !m.Frame || m.ToRelay || len(refusals) == 0 {
			return []tap.Message{m}
		}
		switch header, _ := sealed.Peek(devicelink.Frame(m.Data).Sealed()); { // Both ends are honest.
		case header.Method == "session.search":
			id = header.ID
		case header.Method == "" && header.ID == id:
			refusal, _ := json.Marshal(devicelink.Signal{Type: devicelink.Refusal, ID: id}.Failing(refusals[0])) // It is plain data.
			refusals = refusals[1:]
			return []tap.Message{{Data: refusal}, m}
		}
		return []tap.Message{m}
	}
}

func once(apply change) change {
	var done atomic.Bool
	return func(m tap.Message) []tap.Message {
		if done.Swap(true) {
			return []tap.Message{m}
		}
		return apply(m)
	}
}

// toReplies changes the frames that go to a device: those with no method in their header.
func toReplies(apply change) tap.Filter {
	return func(_ context.Context, m tap.Message) []tap.Message {
		if m.ToRelay || !m.Frame || bytes.Contains(m.Data, []byte(`"method":`)) {
			return []tap.Message{m}
		}
		return apply(m)
	}
}
