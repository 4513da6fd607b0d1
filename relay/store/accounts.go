package store

import (
	"context"
	"crypto/rand"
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
	token = rand.Text()
	return token, s.db.Write(ctx, func(query Query) error {
		added, err := query(`INSERT INTO accounts VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING RETURNING id`,
			devicelink.HashOf(rand.Text()).ID().String(), name, text(devicelink.HashOf(token)))
		if err == nil && len(added) == 0 {
			return fault.Conflict.New("There is an account named %q already.", name)
		}
		return err
	})
}

// ReplaceToken returns a new enrolment token, and ends the old one. Enrolled desktops stay.
func (s *Store) ReplaceToken(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	return token, s.changeAccount(ctx, name, func(query Query, account string) error {
		return query.Exec(`UPDATE accounts SET token_hash = $1 WHERE id = $2`, text(devicelink.HashOf(token)), account)
	})
}

// RemoveAccount forgets an account, with its desktops and their passes.
func (s *Store) RemoveAccount(ctx context.Context, name string) error {
	return s.changeAccount(ctx, name, func(query Query, account string) error {
		if err := dropPasses(query, `desktop IN (SELECT id FROM desktops WHERE account = $1)`, account); err != nil {
			return err
		}
		return query.Exec(`DELETE FROM accounts WHERE id = $1`, account)
	})
}

// RemoveDesktop is Leave for the operator, who names the account.
func (s *Store) RemoveDesktop(ctx context.Context, name string, desktop devicelink.ID) error {
	return s.changeAccount(ctx, name, func(query Query, account string) error {
		found, err := query(`SELECT id FROM desktops WHERE id = $1 AND account = $2`, desktop.String(), account)
		if err == nil && len(found) == 0 {
			err = fault.NotFound.New("The account %q has no desktop %s.", name, desktop)
		}
		if err != nil {
			return err
		}
		return forget(query, desktop)
	})
}

func (s *Store) changeAccount(ctx context.Context, name string, change func(query Query, account string) error) error {
	return s.db.Write(ctx, func(query Query) error {
		found, err := query(`SELECT id FROM accounts WHERE name = $1`, name)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return fault.NotFound.New("There is no account named %q.", name)
		}
		return change(query, found[0][0])
	})
}

// Accounts returns all accounts, by name.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	rows, err := s.db.Read(ctx, `SELECT name, coalesce(desktops.id, ''), coalesce(last_seen_at, 0)
		FROM accounts LEFT JOIN desktops ON account = accounts.id ORDER BY 1, 2`)
	accounts := []Account{}
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			accounts = append(accounts, Account{row[0], []Desktop{}})
		}
		if last := &accounts[len(accounts)-1]; row[1] != "" {
			last.Desktops = append(last.Desktops, Desktop{row.id(1), row.number(2)})
		}
	}
	return accounts, err
}
