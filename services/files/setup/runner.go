// Package setup makes a new worktree fit for work. A set-up belongs to no caller:
// its output and its end are stored, for anyone to watch.
package setup

import (
	"context"
	"log/slog"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/wait"
)

// A Runner runs set-ups and keeps their records.
type Runner struct {
	db *sqlite.DB
	// progress tells of any set-up's output or end. They are too few to tell apart.
	progress broadcast.Signal
	working  sync.WaitGroup

	mu     sync.Mutex                         // guards alive and closed
	alive  map[string]context.CancelCauseFunc // what this process works on, by id
	closed bool
}

// NewRunner returns a runner that keeps its records in a database. Call Close.
func NewRunner(db *sqlite.DB) *Runner {
	return &Runner{db: db, alive: map[string]context.CancelCauseFunc{}}
}

// StartAfter calls checkOut and then starts a job in the background. It does neither
// if the job has ever started. Calls for one job must not overlap.
func (r *Runner) StartAfter(ctx context.Context, job Job, checkOut func() error) error {
	ctx = context.WithoutCancel(ctx)
	waiting, err := r.isReserved(ctx, job.ID)
	if err != nil || !waiting {
		return err
	}
	// From here on it counts as running, so nobody takes half a checkout for a ready one.
	working, end := r.begin(ctx, job.ID)
	err = checkOut()
	if err == nil {
		err = r.record(ctx, job.ID, running, "")
	} else {
		_ = r.record(ctx, job.ID, reserved, "") // Or else the next start tries once more.
	}
	if err != nil {
		end()
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		r.working.Go(func() {
			defer end()
			state, message := job.run(working, &output{ctx: ctx, runner: r, setupID: job.ID})
			if err := r.record(ctx, job.ID, state, message); err != nil {
				slog.ErrorContext(ctx, "could not store how a set-up ended", "setup", job.ID, "error", err)
			}
		})
	}
	return nil
}

func (r *Runner) begin(ctx context.Context, id string) (_ context.Context, end func()) {
	ctx, stop := context.WithCancelCause(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.alive[id] = stop
	return ctx, func() {
		stop(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.alive, id)
		r.progress.Notify()
	}
}

// Stop ends a set-up, unless it has ended, and returns it.
func (r *Runner) Stop(ctx context.Context, id string) (*pb.Setup, error) {
	r.mu.Lock()
	if stop := r.alive[id]; stop != nil {
		stop(fault.Canceled.New("The set-up was stopped."))
	}
	r.mu.Unlock()
	return r.follow(ctx, id, func() error { return nil })
}

// follow calls catchUp after each step of a set-up, and returns it once it has ended.
func (r *Runner) follow(ctx context.Context, id string, catchUp func() error) (*pb.Setup, error) {
	for {
		next := r.progress.Next()
		setup, err := r.byID(ctx, id)
		if err == nil {
			err = catchUp()
		}
		if err != nil || setup.GetState() != running {
			return setup, err
		}
		if err := wait.For(ctx, next); err != nil {
			return nil, err
		}
	}
}

// Close stops every set-up, and starts no more.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	for _, stop := range r.alive {
		stop(fault.Canceled.New("Homebase was stopped during the set-up."))
	}
	r.mu.Unlock()
	r.working.Wait()
}
