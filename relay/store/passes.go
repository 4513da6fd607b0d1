package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// changesKept is how far behind a node may fall.
const changesKept = 7 * 24 * time.Hour

var (
	// ErrUnknownPass is for a pass that was never stored, was dropped or has expired.
	ErrUnknownPass = fault.Unauthorized.Because(reason.UnknownPass, "The relay does not know this pass. It was revoked or has expired.")
	errPassTaken   = fault.Conflict.Because(reason.PassTaken, "A pass has another holder at this relay.")
)

// A Holder is whom a pass admits.
type Holder struct {
	Account string
	// Desktop is false for a device.
	Desktop bool
	// ExpiresAt is zero but for an invitation.
	ExpiresAt int64
}

// Holder looks a pass up.
func (s *Store) Holder(ctx context.Context, pass devicelink.Hash) (Holder, error) {
	holder, err := read(ctx, s, func(tx *Tx) (Holder, error) { return holderOf(tx, pass) })
	if holder.ExpiresAt != 0 && holder.ExpiresAt <= time.Now().UnixMilli() {
		return Holder{}, ErrUnknownPass
	}
	return holder, err
}

func holderOf(tx *Tx, pass devicelink.Hash) (holder Holder, err error) {
	err = tx.QueryRow(`SELECT account, role = 'desktop', expires_at FROM passes JOIN desktops ON id = desktop WHERE hash = $1`, hexOf(pass)).
		Scan(&holder.Account, &holder.Desktop, &holder.ExpiresAt)
	return holder, sqlite.IfNoRows(err, ErrUnknownPass)
}

// A roster maps hashes to when they expire.
type roster map[devicelink.Hash]int64

func newRoster(passes []devicelink.Pass) roster {
	r := roster{}
	for _, pass := range passes {
		r[pass.Hash] = pass.ExpiresAt
	}
	return r
}

// SetRoster makes these, and no others, the passes of a desktop's devices. One that has
// another holder stays theirs and gives an error, but holds up none of the rest.
func (s *Store) SetRoster(ctx context.Context, desktop devicelink.ID, passes []devicelink.Pass) error {
	if len(passes) > devicelink.MaxPasses {
		return fault.Invalid.Because(reason.TooManyPasses, "A roster has at most %d passes.", devicelink.MaxPasses)
	}
	wanted := newRoster(passes)
	// Desktops repeat their roster whenever they connect.
	stored, err := read(ctx, s, func(tx *Tx) (roster, error) { return rosterOf(tx, desktop) })
	if err != nil || maps.Equal(stored, wanted) {
		return err
	}
	var taken bool
	err = s.db.Write(ctx, func(tx *Tx) (err error) {
		taken, err = replaceRoster(tx, desktop, wanted)
		return err
	})
	if err == nil && taken {
		return errPassTaken
	}
	return err
}

func rosterOf(tx *Tx, desktop devicelink.ID) (roster, error) {
	passes, err := sqlite.All(tx, func(row sqlite.Scanner) (pass devicelink.Pass, err error) {
		err = row.Scan(hexColumn{&pass.Hash}, &pass.ExpiresAt)
		return pass, err
	}, `SELECT hash, expires_at FROM passes WHERE desktop = $1 AND role = 'device'`, desktop.String())
	return newRoster(passes), err
}

func replaceRoster(tx *Tx, desktop devicelink.ID, wanted roster) (taken bool, err error) {
	stored, err := rosterOf(tx, desktop)
	if err != nil {
		return false, err
	}
	for hash, was := range stored {
		if expiresAt, kept := wanted[hash]; kept && expiresAt == was {
			delete(wanted, hash)
		} else if err := dropPasses(tx, `hash = $1`, hexOf(hash)); err != nil {
			return false, err
		}
	}
	for hash, expiresAt := range wanted {
		err := tx.QueryRow(`INSERT INTO passes VALUES ($1, $2, 'device', $3) ON CONFLICT DO NOTHING RETURNING 1`, hexOf(hash), desktop.String(), expiresAt).Scan(new(int))
		if errors.Is(err, sql.ErrNoRows) {
			taken = true
		} else if err != nil {
			return false, err
		}
	}
	return taken, nil
}

// dropPasses deletes those that meet a condition on $1, and tells the nodes.
func dropPasses(tx *Tx, condition, value string) error {
	revision, err := revisionOf(tx)
	if err != nil {
		return err
	}
	now := time.Now()
	err = tx.Exec(`WITH dropped AS (SELECT hash FROM passes WHERE `+condition+`) INSERT INTO changes SELECT $2, hash, $3 FROM dropped`,
		value, revision+1, now.UnixMilli())
	if err != nil {
		return err
	}
	// The latest stays, so that revisions never start again.
	if err := tx.Exec(`DELETE FROM changes WHERE revision < $1 AND changed_at < $2`, revision, now.Add(-changesKept).UnixMilli()); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM passes WHERE `+condition, value)
}

// Revision returns the number of the latest change to a pass.
func (s *Store) Revision(ctx context.Context) (int64, error) { return read(ctx, s, revisionOf) }

func revisionOf(tx *Tx) (int64, error) {
	return sqlite.Value[int64](tx.QueryRow(`SELECT coalesce(max(revision), 0) FROM changes`))
}

// Changes returns the passes that were dropped or changed after a revision, and the latest revision.
func (s *Store) Changes(ctx context.Context, after int64) (passes []devicelink.Hash, latest int64, err error) {
	latest = after
	scan := func(row sqlite.Scanner) (pass devicelink.Hash, err error) {
		err = row.Scan(hexColumn{&pass}, &latest)
		return pass, err
	}
	passes, err = read(ctx, s, func(tx *Tx) ([]devicelink.Hash, error) {
		return sqlite.All(tx, scan, `SELECT hash, revision FROM changes WHERE revision > $1 ORDER BY revision`, after)
	})
	return passes, latest, err
}
