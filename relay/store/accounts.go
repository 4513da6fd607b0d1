package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

const maxNameBytes = 100

// An Account is a set of desktops whose devices may address each other's.
type Account struct {
	Name     string    `json:"name"`
	Desktops []Desktop `json:"desktops"`
}

// AddAccount returns a new account's enrolment token.
func (s *Store) AddAccount(ctx context.Context, name string) (token string, err error) {
	unfit := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unfit) {
		return "", fault.Invalid.New("An account's name is one word of at most %d bytes.", maxNameBytes)
	}
	id := devicelink.HashOf(rand.Text()).ID().String()
	token = rand.Text()
	return token, s.db.Write(ctx, func(q Querier) error {
		err := q.row(`INSERT INTO accounts VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING RETURNING 1`,
			id, name, hexOf(devicelink.HashOf(token))).Scan(new(int))
		if errors.Is(err, sql.ErrNoRows) {
			return fault.Conflict.New("There is an account named %q already.", name)
		}
		return err
	})
}

// ReplaceToken returns a new enrolment token, and ends the old one. Enrolled desktops stay.
func (s *Store) ReplaceToken(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	return token, s.changeAccount(ctx, name, func(q Querier, account string) error {
		return q.exec(`UPDATE accounts SET token_hash = $1 WHERE id = $2`, hexOf(devicelink.HashOf(token)), account)
	})
}

// RemoveAccount forgets an account, with its desktops and their passes.
func (s *Store) RemoveAccount(ctx context.Context, name string) error {
	return s.changeAccount(ctx, name, func(q Querier, account string) error {
		if err := dropPasses(q, `desktop IN (SELECT id FROM desktops WHERE account = $1)`, account); err != nil {
			return err
		}
		return q.exec(`DELETE FROM accounts WHERE id = $1`, account)
	})
}

// RemoveDesktop is Leave for the operator, who names the account.
func (s *Store) RemoveDesktop(ctx context.Context, name string, desktop devicelink.ID) error {
	return s.changeAccount(ctx, name, func(q Querier, account string) error {
		err := q.row(`SELECT 1 FROM desktops WHERE id = $1 AND account = $2`, desktop.String(), account).Scan(new(int))
		if errors.Is(err, sql.ErrNoRows) {
			return fault.NotFound.New("The account %q has no desktop %s.", name, desktop)
		}
		if err != nil {
			return err
		}
		return removeDesktop(q, desktop)
	})
}

func (s *Store) changeAccount(ctx context.Context, name string, change func(q Querier, account string) error) error {
	return s.db.Write(ctx, func(q Querier) error {
		var account string
		err := q.row(`SELECT id FROM accounts WHERE name = $1`, name).Scan(&account)
		if errors.Is(err, sql.ErrNoRows) {
			return fault.NotFound.New("There is no account named %q.", name)
		}
		if err != nil {
			return err
		}
		return change(q, account)
	})
}

// Accounts returns all accounts, by name.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	accounts := []Account{}
	var name string
	var desktop Desktop
	var none devicelink.ID // stands in for the desktops of an account that has none
	add := func() {
		if len(accounts) == 0 || accounts[len(accounts)-1].Name != name {
			accounts = append(accounts, Account{name, []Desktop{}})
		}
		if last := &accounts[len(accounts)-1]; desktop.ID != none {
			last.Desktops = append(last.Desktops, desktop)
		}
	}
	err := s.db.Read(ctx, func(q Querier) error {
		return q.each([]any{&name, hexColumn{&desktop.ID}, &desktop.LastSeenAt}, add, `
			SELECT name, coalesce(desktops.id, $1), coalesce(last_seen_at, 0)
			FROM accounts LEFT JOIN desktops ON account = accounts.id ORDER BY 1, 2`, none.String())
	})
	return accounts, err
}
