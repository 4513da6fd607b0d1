package store

import (
	"context"
	"maps"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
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
	holder, err := holderOf(s.reader(ctx), pass)
	if holder.ExpiresAt != 0 && holder.ExpiresAt <= time.Now().UnixMilli() {
		return Holder{}, ErrUnknownPass
	}
	return holder, err
}

func holderOf(query Query, pass devicelink.Hash) (Holder, error) {
	found, err := query(`SELECT account, role, expires_at FROM passes JOIN desktops ON id = desktop WHERE hash = $1`, text(pass))
	if err != nil {
		return Holder{}, err
	}
	if len(found) == 0 {
		return Holder{}, ErrUnknownPass
	}
	return Holder{found[0][0], found[0][1] == "desktop", found[0].number(2)}, nil
}

// A roster maps hashes to when they expire.
type roster map[string]int64

// SetRoster makes these, and no others, the passes of a desktop's devices. One that has
// another holder stays theirs and gives an error, but holds up none of the rest.
func (s *Store) SetRoster(ctx context.Context, desktop devicelink.ID, passes []devicelink.Pass) error {
	if len(passes) > devicelink.MaxPasses {
		return fault.Invalid.Because(reason.TooManyPasses, "A roster has at most %d passes.", devicelink.MaxPasses)
	}
	wanted := roster{}
	for _, pass := range passes {
		wanted[text(pass.Hash)] = pass.ExpiresAt
	}
	// Desktops repeat their roster whenever they connect.
	if stored, err := rosterOf(s.reader(ctx), desktop); err != nil || maps.Equal(stored, wanted) {
		return err
	}
	var taken bool
	err := s.db.Write(ctx, func(query Query) (err error) {
		taken, err = replaceRoster(query, desktop, wanted)
		return err
	})
	if err == nil && taken {
		return errPassTaken
	}
	return err
}

func rosterOf(query Query, desktop devicelink.ID) (roster, error) {
	rows, err := query(`SELECT hash, expires_at FROM passes WHERE desktop = $1 AND role = 'device'`, desktop.String())
	stored := roster{}
	for _, row := range rows {
		stored[row[0]] = row.number(1)
	}
	return stored, err
}

func replaceRoster(query Query, desktop devicelink.ID, wanted roster) (taken bool, err error) {
	stored, err := rosterOf(query, desktop)
	if err != nil {
		return false, err
	}
	for hash, was := range stored {
		if expiresAt, kept := wanted[hash]; kept && expiresAt == was {
			delete(wanted, hash)
		} else if err := dropPasses(query, `hash = $1`, hash); err != nil {
			return false, err
		}
	}
	for hash, expiresAt := range wanted {
		added, err := query(`INSERT INTO passes VALUES ($1, $2, 'device', $3) ON CONFLICT DO NOTHING RETURNING hash`, hash, desktop.String(), expiresAt)
		if err != nil {
			return false, err
		}
		taken = taken || len(added) == 0
	}
	return taken, nil
}

// dropPasses deletes those that meet a condition on $1, and tells the nodes.
func dropPasses(query Query, condition, value string) error {
	revision, err := revisionOf(query)
	if err != nil {
		return err
	}
	now := time.Now()
	if err := query.Exec(`INSERT INTO changes SELECT $2, hash, $3 FROM passes WHERE `+condition, value, revision+1, now.UnixMilli()); err != nil {
		return err
	}
	// The latest stays, so that revisions never start again.
	if err := query.Exec(`DELETE FROM changes WHERE revision < $1 AND changed_at < $2`, revision, now.Add(-changesKept).UnixMilli()); err != nil {
		return err
	}
	return query.Exec(`DELETE FROM passes WHERE `+condition, value)
}

// Revision returns the number of the latest change to a pass.
func (s *Store) Revision(ctx context.Context) (int64, error) { return revisionOf(s.reader(ctx)) }

func revisionOf(query Query) (int64, error) {
	rows, err := query(`SELECT coalesce(max(revision), 0) FROM changes`)
	if err != nil {
		return 0, err
	}
	return rows[0].number(0), nil
}

// Changes returns the passes that were dropped or changed after a revision, and the latest revision.
func (s *Store) Changes(ctx context.Context, after int64) (passes []devicelink.Hash, latest int64, err error) {
	rows, err := s.db.Read(ctx, `SELECT hash, revision FROM changes WHERE revision > $1`, after)
	latest = after
	for _, row := range rows {
		passes, latest = append(passes, row.hash(0)), max(latest, row.number(1))
	}
	return passes, latest, err
}
