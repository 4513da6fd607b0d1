// Package relay is the server that desktops and their devices both dial. It forwards
// frames that it cannot open, as docs/protocol.md describes, and stores none of them.
//
// A channel has two halves, which may be on different nodes: a channel at the device's
// link, and a route at the desktop's. They speak to each other only in envelopes.
package relay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/relay/store"
	"github.com/homebase/homebase/web"
)

// Timers are how long a relay waits.
type Timers struct {
	// Heartbeat is the time between pings.
	Heartbeat time.Duration
	// Timeout is how long a request may go without a piece of its reply.
	Timeout time.Duration
	// Grace is how long a desktop that has gone counts as reconnecting.
	Grace time.Duration
}

// DefaultTimers find a dead link in 40 s.
func DefaultTimers() Timers {
	return Timers{Heartbeat: 15 * time.Second, Timeout: time.Minute, Grace: 30 * time.Second}
}

// Options configure a node.
type Options struct {
	Timers
	Storage
	// Certificate and Key are PEM files. Without them the node speaks plain HTTP.
	Certificate, Key string
	// QueueBytes bounds what may wait for one connection. Zero is 40 MiB.
	QueueBytes int
}

// Serve runs a node until the context ends. It calls ready once it takes connections,
// and closes the listener.
func Serve(ctx context.Context, options Options, listener net.Listener, ready func()) error {
	defer listener.Close()
	if options.Heartbeat < 10*time.Millisecond || options.Timeout <= 0 || options.Grace < 0 {
		return fault.Invalid.New("The heartbeat must be at least 10ms, the timeout positive, and the grace not negative.")
	}
	listener, err := withTLS(listener, options.Certificate, options.Key)
	if err != nil {
		return err
	}
	rows, err := options.Open(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	n := newNode(options.Timers, rows)
	n.queueBytes = cmp.Or(options.QueueBytes, n.queueBytes)
	if options.Redis != "" {
		if err := n.join(ctx, options.Redis); err != nil {
			return err
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", n.serveMetrics)
	return n.serve(ctx, listener, routes, min(options.Heartbeat, time.Second), ready)
}

// Embedded serves one account, kept in an SQLite file, until the context ends. The
// account's id lasts, and ready gets an enrolment token that is good until the next start.
func Embedded(ctx context.Context, database string, listener net.Listener, ready func(enrolment string)) error {
	const account = "owner"
	defer listener.Close()
	rows, err := store.OpenSQLite(ctx, database)
	if err != nil {
		return err
	}
	defer rows.Close()
	token, err := rows.ReplaceToken(ctx, account)
	if fault.Is(err, fault.NotFound) {
		token, err = rows.AddAccount(ctx, account)
	}
	if err != nil {
		return err
	}
	// No other process changes these rows, so an idle laptop need not look often.
	return newNode(DefaultTimers(), rows).serve(ctx, listener, http.NewServeMux(), time.Minute, func() { ready(token) })
}

// serve looks for others' changes to the rows at an interval.
func (n *node) serve(ctx context.Context, listener net.Listener, routes *http.ServeMux, interval time.Duration, ready func()) (err error) {
	if n.revision, err = n.store.Revision(ctx); err != nil {
		return err
	}
	routes.HandleFunc("GET "+devicelink.Path, n.serveLink)
	routes.HandleFunc("GET /healthz", n.serveHealth)
	server := &http.Server{
		Handler:        web.Site{Files: web.Bundle, Remote: true}.Before(routes),
		ReadTimeout:    helloTimeout,
		WriteTimeout:   2 * time.Minute,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 16 << 10,
		ConnContext:    n.guests.add,
		ConnState:      n.guests.onStateChange,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug), // Strangers could fill the log.
	}
	// The cluster outlasts the links, whose ends it must still carry.
	clusterCtx, leave := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error { return n.peers.Run(clusterCtx) })
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	upkeep.Go(func() { wait.Every(ctx, interval, func() { n.followChanges(ctx) }) })
	upkeep.Go(func() { wait.Every(ctx, n.renewalInterval(), func() { n.renewPresence(ctx) }) })
	ready()
	<-ctx.Done()
	err = server.Close()
	n.stop()
	leave()
	return cmp.Or(group.Wait(), err)
}
