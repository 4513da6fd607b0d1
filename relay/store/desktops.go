package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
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
	if _, err := accountOf(s.reader(ctx), token); err != nil {
		return err
	}
	return s.db.Write(ctx, func(query Query) error {
		account, err := accountOf(query, token)
		if err != nil {
			return err
		}
		switch holder, err := holderOf(query, pass); {
		case err == nil && holder.Desktop && holder.Account == account:
			return nil
		case err == nil:
			return errPassTaken
		case !fault.Is(err, fault.Unauthorized):
			return err
		}
		desktops, err := desktopsOf(query, account)
		if err != nil {
			return err
		}
		if len(desktops) >= MaxDesktops {
			return fault.Rejected.Because(reason.TooManyDesktops, "The account has its %d computers. Unlink one, or have the relay's operator remove one.", MaxDesktops)
		}
		if err := query.Exec(`INSERT INTO desktops VALUES ($1, $2, $3)`, pass.ID().String(), account, time.Now().UnixMilli()); err != nil {
			return err
		}
		return query.Exec(`INSERT INTO passes VALUES ($1, $2, 'desktop', 0)`, text(pass), pass.ID().String())
	})
}

func accountOf(query Query, token string) (string, error) {
	found, err := query(`SELECT id FROM accounts WHERE token_hash = $1`, text(devicelink.HashOf(token)))
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fault.Unauthorized.Because(reason.UnknownEnrolment, "The relay has no account with that enrolment token.")
	}
	return found[0][0], nil
}

// Leave forgets a desktop and its passes.
func (s *Store) Leave(ctx context.Context, desktop devicelink.ID) error {
	return s.db.Write(ctx, func(query Query) error { return forget(query, desktop) })
}

func forget(query Query, desktop devicelink.ID) error {
	if err := dropPasses(query, `desktop = $1`, desktop.String()); err != nil {
		return err
	}
	return query.Exec(`DELETE FROM desktops WHERE id = $1`, desktop.String())
}

// Desktops returns those of an account.
func (s *Store) Desktops(ctx context.Context, account string) ([]Desktop, error) {
	return desktopsOf(s.reader(ctx), account)
}

func desktopsOf(query Query, account string) (desktops []Desktop, err error) {
	rows, err := query(`SELECT id, last_seen_at FROM desktops WHERE account = $1 ORDER BY id`, account)
	for _, row := range rows {
		desktops = append(desktops, Desktop{row.id(0), row.number(1)})
	}
	return desktops, err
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
