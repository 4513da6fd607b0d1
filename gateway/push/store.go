package push

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	maxSubscriptionsPerOwner = 8
	// doneLifetime is far longer than anything stays news.
	doneLifetime = 30 * 24 * time.Hour

	// Both take the era as their first argument.
	fromValid           = ` FROM push_subscriptions WHERE (device IS NOT NULL OR era = ?) `
	selectSubscriptions = `SELECT id, coalesce(device, ''), endpoint, p256dh, auth, allow_private, created_at` + fromValid
)

var errNotSubscribed = fault.NotFound.Because(reason.NotSubscribed, "This subscription has ended. Turn notifications on again.")

type store struct {
	db  *sqlite.DB
	era string
}

type vapidKey struct{ private, public string }

type subscription struct {
	webpush.Subscription
	id           int64
	device       string
	allowPrivate bool
	since        time.Time
}

func (s store) key(ctx context.Context) (key vapidKey, err error) {
	err = s.db.QueryRow(ctx, `SELECT private_key, public_key FROM push_key`).Scan(&key.private, &key.public)
	if !errors.Is(err, sql.ErrNoRows) {
		return key, err
	}
	if key.private, key.public, err = webpush.GenerateVAPIDKeys(); err != nil {
		return key, err
	}
	// Another call may have been quicker.
	if err := s.db.Exec(ctx, `INSERT OR IGNORE INTO push_key VALUES (1, ?, ?)`, key.private, key.public); err != nil {
		return key, err
	}
	return s.key(ctx)
}

func (s store) add(ctx context.Context, device string, request *pb.SubscribeRequest) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := tx.Exec(`DELETE FROM push_subscriptions WHERE device IS NULL AND era != ?`, s.era); err != nil {
			return err
		}
		err := tx.Exec(`
			INSERT INTO push_subscriptions (device, era, endpoint, p256dh, auth, allow_private, created_at) VALUES (nullif(?, ''), ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET p256dh = excluded.p256dh, auth = excluded.auth, allow_private = excluded.allow_private`,
			device, s.era, request.GetEndpoint(), request.GetP256Dh(), request.GetAuth(), request.GetAllowPrivateAddress(), sqlite.Now())
		if err != nil {
			return err
		}
		return tx.Exec(`
			DELETE FROM push_subscriptions WHERE id IN (
				SELECT id FROM push_subscriptions WHERE coalesce(device, '') = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`, device, maxSubscriptionsPerOwner)
	})
}

func (s store) remove(ctx context.Context, device, endpoint string) error {
	return s.db.Exec(ctx, `DELETE FROM push_subscriptions WHERE coalesce(device, '') = ? AND endpoint = ?`, device, endpoint)
}

func (s store) endpoints(ctx context.Context, device string) ([]string, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT endpoint`+fromValid+`AND coalesce(device, '') = ? ORDER BY id`, s.era, device)
}

func (s store) ids(ctx context.Context) ([]int64, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[int64], `SELECT id`+fromValid, s.era)
}

func (s store) get(ctx context.Context, id int64) (*subscription, error) {
	return scanSubscription(s.db.QueryRow(ctx, selectSubscriptions+`AND id = ?`, s.era, id))
}

func (s store) find(ctx context.Context, device, endpoint string) (*subscription, error) {
	return scanSubscription(s.db.QueryRow(ctx, selectSubscriptions+`AND coalesce(device, '') = ? AND endpoint = ?`, s.era, device, endpoint))
}

func scanSubscription(row sqlite.Scanner) (*subscription, error) {
	var createdAt int64
	s := new(subscription)
	err := row.Scan(&s.id, &s.device, &s.Endpoint, &s.Keys.P256dh, &s.Keys.Auth, &s.allowPrivate, &createdAt)
	s.since = time.UnixMicro(createdAt)
	return s, sqlite.IfNoRows(err, errNotSubscribed)
}

func (s store) isDone(ctx context.Context, subscriptionID int64, noticeID string) (bool, error) {
	return sqlite.Value[bool](s.db.QueryRow(ctx, `SELECT count(*) FROM push_settled WHERE subscription = ? AND notice = ?`, subscriptionID, noticeID))
}

// markDone does nothing for a subscription that has ended.
func (s store) markDone(ctx context.Context, subscriptionID int64, noticeID string) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		err := tx.Exec(`DELETE FROM push_settled WHERE subscription = ? AND settled_at < ?`, subscriptionID, sqlite.Now()-doneLifetime.Microseconds())
		if err != nil {
			return err
		}
		return tx.Exec(`INSERT OR IGNORE INTO push_settled SELECT id, ?, ? FROM push_subscriptions WHERE id = ?`, noticeID, sqlite.Now(), subscriptionID)
	})
}
