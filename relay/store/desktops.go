package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// MaxDesktops bounds an account.
const MaxDesktops = 32

// A Desktop is an enrolled computer.
type Desktop struct {
	ID         devicelink.ID `json:"id"`
	LastSeenAt int64         `json:"lastSeenAt"`
}

// Enrol makes a pass that of a desktop of the token's account. It is safe to repeat.
func (s *Store) Enrol(ctx context.Context, pass devicelink.Hash, token string) error {
	// A stranger's guess must not queue for the one writer.
	_, err := read(ctx, s, func(tx *Tx) (string, error) { return accountOf(tx, token) })
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *Tx) error {
		account, err := accountOf(tx, token)
		if err != nil {
			return err
		}
		holder, err := holderOf(tx, pass)
		switch {
		case err == nil && holder.Desktop && holder.Account == account:
			return nil
		case err == nil:
			return errPassTaken
		case !fault.Is(err, fault.Unauthorized):
			return err
		}
		desktops, err := desktopsOf(tx, account)
		if err != nil {
			return err
		}
		if len(desktops) >= MaxDesktops {
			return fault.Rejected.Because(reason.TooManyDesktops, "The account has its %d computers. Unlink one, or have the relay's operator remove one.", MaxDesktops)
		}
		if err := tx.Exec(`INSERT INTO desktops VALUES ($1, $2, $3)`, pass.ID().String(), account, time.Now().UnixMilli()); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO passes VALUES ($1, $2, 'desktop', 0)`, hexOf(pass), pass.ID().String())
	})
}

func accountOf(tx *Tx, token string) (string, error) {
	account, err := sqlite.Value[string](tx.QueryRow(`SELECT id FROM accounts WHERE token_hash = $1`, hexOf(devicelink.HashOf(token))))
	return account, sqlite.IfNoRows(err, fault.Unauthorized.Because(reason.UnknownEnrolment, "The relay has no account with that enrolment token."))
}

// Leave forgets a desktop and its passes.
func (s *Store) Leave(ctx context.Context, desktop devicelink.ID) error {
	return s.db.Write(ctx, func(tx *Tx) error { return removeDesktop(tx, desktop) })
}

func removeDesktop(tx *Tx, desktop devicelink.ID) error {
	if err := dropPasses(tx, `desktop = $1`, desktop.String()); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM desktops WHERE id = $1`, desktop.String())
}

// Desktops returns those of an account.
func (s *Store) Desktops(ctx context.Context, account string) ([]Desktop, error) {
	return read(ctx, s, func(tx *Tx) ([]Desktop, error) { return desktopsOf(tx, account) })
}

func desktopsOf(tx *Tx, account string) ([]Desktop, error) {
	return sqlite.All(tx, scanDesktop, `SELECT id, last_seen_at FROM desktops WHERE account = $1 ORDER BY id`, account)
}

func scanDesktop(row sqlite.Scanner) (desktop Desktop, err error) {
	err = row.Scan(hexColumn{&desktop.ID}, &desktop.LastSeenAt)
	return desktop, err
}

// Seen records that desktops are connected now.
func (s *Store) Seen(ctx context.Context, desktops ...devicelink.ID) error {
	for batch := range slices.Chunk(desktops, 500) {
		ids := make([]string, len(batch))
		for i, id := range batch {
			ids[i] = id.String() // Hex, so it needs no quoting.
		}
		if err := s.db.Exec(ctx, `UPDATE desktops SET last_seen_at = $1 WHERE id IN ('`+strings.Join(ids, "','")+`')`, time.Now().UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}
