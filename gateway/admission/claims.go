package admission

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"

	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/wait"
)

type claimID struct{ device, key string }

// claims remember how each mutation with a key has ended. Services make a repeat
// safe by themselves, so an open claim simply runs again, and a call goes ahead
// when its claim cannot be written: a stop has to work on a full disk.
type claims struct {
	db      *sqlite.DB
	running sync.Map // *claim, by claimID
}

// A claim is one call's hold on a key. Its row is open until it has a response or a failure.
type claim struct {
	*claims
	id        claimID
	digest    []byte
	sessionID string
	done      chan struct{}
}

// acquire returns once no other call runs under the key. Call release.
func (c *claims) acquire(ctx context.Context, id claimID, request proto.Message) (*claim, error) {
	digest, err := idempotency.Digest(request)
	if err != nil {
		return nil, err
	}
	ours := &claim{c, id, digest, sessionOf(request), make(chan struct{})}
	for {
		other, waiting := c.running.LoadOrStore(id, ours)
		if !waiting {
			return ours, nil
		}
		if !bytes.Equal(other.(*claim).digest, digest) {
			return nil, idempotency.ErrReused
		}
		if err := wait.For(ctx, other.(*claim).done); err != nil {
			return nil, err
		}
	}
}

func (c *claim) release() {
	c.running.Delete(c.id)
	close(c.done)
}

// once fills response from what is stored, or by running call.
func (c *claim) once(ctx context.Context, response proto.Message, call func() error) error {
	var claimed []byte
	var stored sql.Null[[]byte]
	var failure *statuspb.Status
	err := c.db.QueryRow(ctx, `SELECT digest, response, failure FROM claims WHERE device = ? AND key = ? AND created_at >= ?`,
		c.id.device, c.id.key, idempotency.Oldest()).Scan(&claimed, &stored, sqlite.Proto(&failure))
	switch {
	case errors.Is(err, sql.ErrNoRows):
		crashpoint.Before(crashpoint.OpenClaim)
		c.open(ctx)
		crashpoint.After(crashpoint.OpenClaim)
	case err != nil:
		return err
	case !bytes.Equal(claimed, c.digest):
		return idempotency.ErrReused
	case failure != nil:
		return status.ErrorProto(failure)
	case stored.Valid:
		return proto.Unmarshal(stored.V, response)
	}
	err = call()
	crashpoint.Before(crashpoint.SettleClaim)
	c.finish(ctx, response, err)
	crashpoint.After(crashpoint.SettleClaim)
	return err
}

func (c *claim) open(ctx context.Context) {
	c.record(ctx, func(tx *sqlite.Tx) error {
		if err := tx.Exec(`DELETE FROM claims WHERE created_at < ?`, idempotency.Oldest()); err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO claims (device, key, digest, created_at, session_id) VALUES (?, ?, ?, ?, ?)`,
			c.id.device, c.id.key, c.digest, sqlite.Now(), c.sessionID)
	})
}

// finish stores how the call ended. It leaves the claim open after a temporary failure.
func (c *claim) finish(ctx context.Context, response proto.Message, err error) {
	const ours = ` WHERE device = ? AND key = ?`
	var failure *fault.Error
	if err != nil {
		failure = fault.From(err)
		response = nil
	}
	switch {
	case failure == nil:
	case failure.Kind == fault.Invalid, failure.Reason == idempotency.ErrReused.Reason:
		// Nothing ran, and the key is free for the right request.
		c.record(ctx, func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM claims`+ours, c.id.device, c.id.key) })
		return
	case !isPermanent(failure):
		return
	}
	sessionID := cmp.Or(c.sessionID, sessionOf(response))
	c.record(ctx, func(tx *sqlite.Tx) error {
		deleted, err := isDeleted(tx, sessionID)
		if err != nil {
			return err
		}
		if deleted && (failure != nil || proto.Size(response) > 0) {
			failure = idempotency.ErrErased
		}
		if failure != nil {
			return tx.Exec(`UPDATE claims SET failure = ?, session_id = ?`+ours, storedFailure(failure), sessionID, c.id.device, c.id.key)
		}
		return tx.Exec(`UPDATE claims SET response = ?, session_id = ?`+ours, sqlite.Proto(&response), sessionID, c.id.device, c.id.key)
	})
}

func storedFailure(failure *fault.Error) sqlite.Column {
	return sqlite.Proto(new(failure.GRPCStatus().Proto()))
}

// isPermanent reports whether a failure is the service's verdict on the request, rather
// than the state of the moment.
func isPermanent(failure *fault.Error) bool {
	return fault.Is(failure, fault.Forbidden, fault.NotFound, fault.Conflict, fault.Rejected) && !failure.Reason.Temporary()
}

func (c *claims) record(ctx context.Context, change func(*sqlite.Tx) error) {
	if err := c.db.Write(context.WithoutCancel(ctx), change); err != nil {
		slog.WarnContext(ctx, "claim not recorded", "error", err)
	}
}
