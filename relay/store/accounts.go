package store

import (
	"context"
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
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
	return token, s.db.Write(ctx, func(tx *Tx) error {
		err := tx.QueryRow(`INSERT INTO accounts VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING RETURNING 1`,
			id, name, hexOf(devicelink.HashOf(token))).Scan(new(int))
		return sqlite.IfNoRows(err, fault.Conflict.New("There is an account named %q already.", name))
	})
}

// ReplaceToken returns a new enrolment token, and ends the old one. Enrolled desktops stay.
func (s *Store) ReplaceToken(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	return token, s.changeAccount(ctx, name, func(tx *Tx, account string) error {
		return tx.Exec(`UPDATE accounts SET token_hash = $1 WHERE id = $2`, hexOf(devicelink.HashOf(token)), account)
	})
}

// RemoveAccount forgets an account, with its desktops and their passes.
func (s *Store) RemoveAccount(ctx context.Context, name string) error {
	return s.changeAccount(ctx, name, func(tx *Tx, account string) error {
		if err := dropPasses(tx, `desktop IN (SELECT id FROM desktops WHERE account = $1)`, account); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM accounts WHERE id = $1`, account)
	})
}

// RemoveDesktop is Leave for the operator, who names the account.
func (s *Store) RemoveDesktop(ctx context.Context, name string, desktop devicelink.ID) error {
	return s.changeAccount(ctx, name, func(tx *Tx, account string) error {
		err := tx.QueryRow(`SELECT 1 FROM desktops WHERE id = $1 AND account = $2`, desktop.String(), account).Scan(new(int))
		if err != nil {
			return sqlite.IfNoRows(err, fault.NotFound.New("The account %q has no desktop %s.", name, desktop))
		}
		return removeDesktop(tx, desktop)
	})
}

func (s *Store) changeAccount(ctx context.Context, name string, change func(tx *Tx, account string) error) error {
	return s.db.Write(ctx, func(tx *Tx) error {
		account, err := sqlite.Value[string](tx.QueryRow(`SELECT id FROM accounts WHERE name = $1`, name))
		if err != nil {
			return sqlite.IfNoRows(err, fault.NotFound.New("There is no account named %q.", name))
		}
		return change(tx, account)
	})
}

// Accounts returns all accounts, by name.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	accounts := []Account{}
	err := s.db.Read(ctx, func(tx *Tx) error {
		names, err := sqlite.All(tx, sqlite.Value[string], `SELECT name FROM accounts ORDER BY name`)
		if err != nil {
			return err
		}
		for _, name := range names {
			desktops, err := sqlite.All(tx, scanDesktop, `
				SELECT desktops.id, last_seen_at FROM desktops JOIN accounts ON account = accounts.id WHERE name = $1 ORDER BY 1`, name)
			if err != nil {
				return err
			}
			accounts = append(accounts, Account{name, append([]Desktop{}, desktops...)}) // JSON gets [], not null.
		}
		return nil
	})
	return accounts, err
}
