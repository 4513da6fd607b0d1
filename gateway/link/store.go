package link

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	invitationLifetime = 10 * time.Minute
	// maxInvitations is how many links are good at once. A new one ends the oldest.
	maxInvitations = 16
	maxDevices     = devicelink.MaxPasses - maxInvitations
)

var (
	errNotLinked      = fault.Rejected.Because(reason.NotLinked, "This computer has no relay yet.")
	errNotPaired      = fault.Unauthorized.Because(reason.NotPaired, "This device is not paired with that computer. Run `homebase pair` there for a new link.")
	errLinkExpired    = fault.Unauthorized.Because(reason.LinkExpired, "This pairing link has been used or has expired. Run `homebase pair` for a new one.")
	errTooManyDevices = fault.Rejected.Because(reason.TooManyDevices, "A computer can be paired with %d devices. Revoke one first.", maxDevices)
)

// settings say which relay this computer has, and who it is there.
type settings struct {
	key                              sealed.Key
	pass                             string
	relayURL, pageURL, hostedAddress string
}

// A store holds the settings, the invitations and the paired devices.
type store struct{ db *sqlite.DB }

// settings returns nil if there is no relay.
func (s store) settings(ctx context.Context) (*settings, error) {
	var found settings
	var private []byte
	err := s.db.QueryRow(ctx, `SELECT private_key, pass, relay_url, page_url, hosted_address FROM link`).
		Scan(&private, &found.pass, &found.relayURL, &found.pageURL, &found.hostedAddress)
	if err != nil {
		return nil, sqlite.IfNoRows(err, nil)
	}
	found.key, err = sealed.RestoreKey(private)
	return &found, err
}

func (s store) save(ctx context.Context, next *settings) error {
	return s.db.Exec(ctx, `REPLACE INTO link VALUES (1, ?, ?, ?, ?, ?)`, next.key.Private, next.pass, next.relayURL, next.pageURL, next.hostedAddress)
}

// clear reports false for a repeat, which leaves alone what has been set up since.
func (s store) clear(ctx context.Context, request *pb.LeaveRelayRequest) (cleared bool, err error) {
	_, err = idempotency.Write(ctx, s.db, request, func(tx *sqlite.Tx) (*pb.LeaveRelayResponse, error) {
		cleared = true
		return new(pb.LeaveRelayResponse), errors.Join(tx.Exec(`DELETE FROM link`), tx.Exec(`DELETE FROM invitations`), tx.Exec(`DELETE FROM devices`))
	})
	return cleared, err
}

func (s store) invite(ctx context.Context, own *settings, request *pb.InviteDeviceRequest) (*pb.InviteDeviceResponse, error) {
	address := devicelink.Address{Relay: own.relayURL, Pass: rand.Text(), Desktop: devicelink.HashOf(own.pass).ID(), DesktopKey: own.key.Public}
	invitation := devicelink.Invitation{Address: address, Page: own.pageURL, Secret: rand.Text() + rand.Text()}
	made := &pb.InviteDeviceResponse{InvitationId: uuid.NewString(), Link: invitation.Link(), ExpiresAt: timestamppb.New(time.Now().Add(invitationLifetime))}
	return idempotency.Write(ctx, s.db, request, func(tx *sqlite.Tx) (*pb.InviteDeviceResponse, error) {
		return made, errors.Join(
			checkRoom(tx),
			tx.Exec(`DELETE FROM invitations WHERE expires_at <= ? OR id NOT IN (SELECT id FROM invitations ORDER BY expires_at DESC LIMIT ?)`, sqlite.Now(), maxInvitations-1),
			tx.Exec(`INSERT INTO invitations (id, secret_hash, pass_hash, expires_at) VALUES (?, ?, ?, ?)`,
				made.GetInvitationId(), hash(invitation.Secret), hash(invitation.Pass), sqlite.Time(&made.ExpiresAt)),
		)
	})
}

// pair spends a secret on a key. The same key may do so again, since its reply may
// have been lost, and then gets another pass but stays the same device.
func (s store) pair(ctx context.Context, key []byte, request devicelink.Pairing) (paired devicelink.Paired, isNew bool, err error) {
	paired = devicelink.Paired{DeviceID: uuid.NewString(), Pass: rand.Text()}
	err = s.db.Write(ctx, func(tx *sqlite.Tx) error {
		var invitation string
		err := tx.QueryRow(`SELECT id, NOT spent FROM invitations WHERE secret_hash = ? AND expires_at > ?`, hash(request.Secret), sqlite.Now()).Scan(&invitation, &isNew)
		switch {
		case err != nil:
			return err
		case !isNew:
			return tx.QueryRow(`UPDATE devices SET pass_hash = ? WHERE public_key = ? AND invitation_id = ? RETURNING id`, hash(paired.Pass), key, invitation).Scan(&paired.DeviceID)
		}
		return errors.Join(
			tx.Exec(`UPDATE invitations SET spent = 1 WHERE id = ?`, invitation),
			tx.Exec(`DELETE FROM devices WHERE public_key = ?`, key),
			checkRoom(tx),
			tx.Exec(`INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)`, paired.DeviceID, key, hash(paired.Pass), request.Name, invitation, sqlite.Now()),
		)
	})
	return paired, isNew, sqlite.IfNoRows(err, errLinkExpired)
}

func checkRoom(tx *sqlite.Tx) error {
	count, err := sqlite.Value[int](tx.QueryRow(`SELECT count(*) FROM devices`))
	if count >= maxDevices {
		return errTooManyDevices
	}
	return err
}

// deviceWithKey returns the id of a paired device.
func (s store) deviceWithKey(ctx context.Context, key []byte) (string, error) {
	id, err := sqlite.Value[string](s.db.QueryRow(ctx, `SELECT id FROM devices WHERE public_key = ?`, key))
	return id, sqlite.IfNoRows(err, errNotPaired)
}

func (s store) checkPaired(ctx context.Context, id string) error {
	err := s.db.QueryRow(ctx, `SELECT 1 FROM devices WHERE id = ?`, id).Scan(new(int))
	return sqlite.IfNoRows(err, errNotPaired)
}

func (s store) devices(ctx context.Context) ([]*pb.Device, error) {
	return sqlite.Select(ctx, s.db, func(row sqlite.Scanner) (*pb.Device, error) {
		d := new(pb.Device)
		return d, row.Scan(&d.Id, &d.Name, &d.InvitationId, sqlite.Time(&d.PairedAt), sqlite.Time(&d.LastSeenAt))
	}, `SELECT id, name, invitation_id, paired_at, last_seen_at FROM devices ORDER BY paired_at`)
}

// roster keeps a spent invitation's pass, with which its device may ask again.
func (s store) roster(ctx context.Context) ([]devicelink.Pass, error) {
	return sqlite.Select(ctx, s.db, func(row sqlite.Scanner) (pass devicelink.Pass, err error) {
		var stored []byte
		err = row.Scan(&stored, &pass.ExpiresAt)
		copy(pass.Hash[:], stored)
		return pass, err
	}, `SELECT pass_hash, 0 FROM devices UNION ALL SELECT pass_hash, expires_at / 1000 FROM invitations WHERE expires_at > ?`, sqlite.Now())
}

func (s store) markSeen(ctx context.Context, device string) error {
	return s.db.Exec(ctx, `UPDATE devices SET last_seen_at = ? WHERE id = ?`, sqlite.Now(), device)
}

func (s store) revoke(ctx context.Context, device string) error {
	return s.db.Erase(ctx, func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM devices WHERE id = ?`, device) })
}

// revokeInBackups leaves them only the devices that are still paired, so that going back to
// an earlier version lets no other in again.
func (s store) revokeInBackups(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx) // A device that unpairs itself is cut off before this.
	ids, err := sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT id FROM devices`)
	if err != nil {
		return err
	}
	return s.db.EraseFromBackups(ctx, func(tx *sqlite.Tx) error {
		if err := tx.Exec(`DELETE FROM invitations`); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM devices WHERE id NOT IN (SELECT value FROM json_each(?))`, sqlite.List(&ids))
	})
}

func hash(secret string) []byte {
	sum := devicelink.HashOf(secret)
	return sum[:]
}
