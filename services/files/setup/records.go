package setup

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// lifetime is how long a set-up's record and output are kept.
const lifetime = 30 * 24 * time.Hour

const selectSetup = `SELECT id, directory, state, message FROM setups `

// A set-up is reserved until its checkout is done, then runs, and ends in one of the rest.
const (
	reserved  = pb.SetupState_SETUP_STATE_UNSPECIFIED
	running   = pb.SetupState_SETUP_STATE_RUNNING
	succeeded = pb.SetupState_SETUP_STATE_SUCCEEDED
	failed    = pb.SetupState_SETUP_STATE_FAILED
	stopped   = pb.SetupState_SETUP_STATE_STOPPED
	skipped   = pb.SetupState_SETUP_STATE_SKIPPED
)

// A Checkout is the step before a set-up.
type Checkout struct {
	SetupID string
	// Directory is the new worktree, and Origin the worktree or bare repository that it is made from.
	Directory, Origin string
	Branch, Commit    string
}

// Reserve records the set-up of a worktree that is yet to be made, in place of any
// earlier one in that folder.
func Reserve(tx *sqlite.Tx, checkout Checkout) (id string, err error) {
	id = uuid.NewString()
	now := sqlite.Now()
	if err := tx.Exec(`DELETE FROM setups WHERE directory = ? OR created_at < ?`, checkout.Directory, now-lifetime.Microseconds()); err != nil {
		return "", err
	}
	return id, tx.Exec(`INSERT INTO setups (id, directory, created_at, origin, branch, start_commit) VALUES (?, ?, ?, ?, ?, ?)`,
		id, checkout.Directory, now, checkout.Origin, checkout.Branch, checkout.Commit)
}

// Move gives set-ups the new directories of their worktrees, by the old ones.
func Move(tx *sqlite.Tx, directories map[string]string) error {
	for from, to := range directories {
		if err := tx.Exec(`UPDATE OR REPLACE setups SET directory = ? WHERE directory = ?`, to, from); err != nil {
			return err
		}
	}
	return nil
}

// Interrupted returns the checkouts that have neither succeeded nor failed.
func (r *Runner) Interrupted(ctx context.Context) ([]Checkout, error) {
	return sqlite.Select(ctx, r.db, func(row sqlite.Scanner) (c Checkout, err error) {
		err = row.Scan(&c.SetupID, &c.Directory, &c.Origin, &c.Branch, &c.Commit)
		return c, err
	}, `SELECT id, directory, origin, branch, start_commit FROM setups WHERE branch != ''`)
}

func (r *Runner) isReserved(ctx context.Context, id string) (bool, error) {
	return sqlite.Value[bool](r.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM setups WHERE id = ? AND state = ?)`, id, reserved))
}

func (r *Runner) record(ctx context.Context, id string, state pb.SetupState, message string) error {
	return r.db.Exec(ctx, `UPDATE setups SET state = ?, message = ?, branch = '' WHERE id = ?`, state, message, id)
}

// Of returns the set-ups of those worktrees that have one.
func (r *Runner) Of(ctx context.Context, worktrees []*pb.Worktree) (setups []*pb.Setup, err error) {
	for _, worktree := range worktrees {
		setup, err := r.find(ctx, selectSetup+`WHERE directory = ?`, worktree.GetDirectory())
		if err == nil {
			setups = append(setups, setup)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
	}
	return setups, nil
}

func (r *Runner) byID(ctx context.Context, id string) (*pb.Setup, error) {
	setup, err := r.find(ctx, selectSetup+`WHERE id = ?`, id)
	return setup, sqlite.IfNoRows(err, fault.NotFound.Because(reason.SetupNotFound, "There is no set-up %s.", id))
}

// find calls a set-up running only while this process works on it, so none stays
// so after a crash or on a full disk.
func (r *Runner) find(ctx context.Context, query, value string) (*pb.Setup, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	setup := new(pb.Setup)
	err := r.db.QueryRow(ctx, query, value).Scan(&setup.Id, &setup.Directory, &setup.State, &setup.Message)
	switch {
	case r.alive[setup.GetId()] != nil:
		setup.State, setup.Message = running, ""
	case setup.GetState() == reserved:
		setup.State, setup.Message = failed, "The checkout did not finish cleanly, so the set-up never began."
	case setup.GetState() == running:
		setup.State, setup.Message = stopped, "The set-up was cut short by a crash or a full disk."
	}
	return setup, err
}
