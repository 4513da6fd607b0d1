package admission

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// EraseClaims implements ClaimService.
func (c *Controller) EraseClaims(ctx context.Context, request *pb.EraseClaimsRequest) (*pb.EraseClaimsResponse, error) {
	db := c.claims.db
	crashpoint.Before(crashpoint.EraseClaims)
	err := db.Erase(ctx, func(tx *sqlite.Tx) error {
		for _, id := range request.GetSessionIds() {
			if err := eraseClaims(tx, id); err != nil {
				return err
			}
		}
		return tx.Exec(`DELETE FROM deleted_sessions WHERE deleted_at < ?`, idempotency.Oldest())
	})
	if err != nil {
		return nil, err
	}
	crashpoint.After(crashpoint.EraseClaims)
	// A backup can do without claims: the services' own keys make a repeat safe.
	dropAll := func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM claims`) }
	return new(pb.EraseClaimsResponse), errors.Join(db.Scrub(ctx), db.EraseFromBackups(ctx, dropAll))
}

// sessionOf returns the session that a request or response is about, if any.
func sessionOf(message proto.Message) string {
	switch message := message.(type) {
	case *pb.SubmitRequest:
		return "" // A receipt holds no words, and stays true.
	case interface{ GetAppSessionId() string }:
		return strings.ToLower(message.GetAppSessionId())
	case interface{ GetSession() *pb.Session }:
		return message.GetSession().GetId()
	default:
		return ""
	}
}

func isDeleted(tx *sqlite.Tx, sessionID string) (bool, error) {
	return sqlite.Value[bool](tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM deleted_sessions WHERE id = ?)`, sessionID))
}

// eraseClaims puts a refusal in place of each answer. Without one a repeat would run
// again, and an import would bring the session back.
func eraseClaims(tx *sqlite.Tx, sessionID string) error {
	if err := tx.Exec(`INSERT OR IGNORE INTO deleted_sessions VALUES (?, ?)`, sessionID, sqlite.Now()); err != nil {
		return err
	}
	if err := labelOlderClaims(tx, sessionID); err != nil {
		return err
	}
	return tx.Exec(`UPDATE claims SET response = NULL, failure = ? WHERE session_id = ? AND (length(response) > 0 OR failure IS NOT NULL)`,
		storedFailure(idempotency.ErrErased), sessionID)
}

// labelOlderClaims finds a session's among the claims that name none. The answer to an
// edit does not say whose message it is, so each of those is opened again, and outbox
// answers its repeats.
func labelOlderClaims(tx *sqlite.Tx, sessionID string) error {
	type older struct {
		number   int64
		response []byte
	}
	claims, err := sqlite.All(tx, func(row sqlite.Scanner) (c older, err error) {
		err = row.Scan(&c.number, &c.response)
		return c, err
	}, `SELECT rowid, response FROM claims WHERE session_id IS NULL AND length(response) > 0`)
	if err != nil {
		return err
	}
	for _, c := range claims {
		switch {
		case isEdit(c.response):
			err = tx.Exec(`UPDATE claims SET response = NULL WHERE rowid = ?`, c.number)
		case bytes.Contains(c.response, []byte(sessionID)):
			err = tx.Exec(`UPDATE claims SET session_id = ? WHERE rowid = ?`, sessionID, c.number)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isEdit(response []byte) bool {
	edit := new(pb.EditMessageResponse)
	if proto.Unmarshal(response, edit) != nil {
		return false
	}
	message := edit.GetMessage()
	return message.GetState() != 0 && message.GetCreatedAt() != nil && len(message.ProtoReflect().GetUnknown()) == 0
}
