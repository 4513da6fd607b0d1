// Package remote is a paired device: it reaches another computer's public methods
// through a relay, as docs/protocol.md describes.
package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sealed"
)

// How long attempts go on after the first has failed.
const (
	// firstDialTimeout is for a relay that has never answered.
	firstDialTimeout   = 8 * time.Second
	callRetryTimeout   = 30 * time.Second
	streamRetryTimeout = 5 * time.Minute
)

// A Conn is a connection to one desktop. It dials on first use and after each cut.
type Conn struct {
	// Waiting, if set before the first call, hears why a call or a stream has been
	// kept waiting for a while.
	Waiting func(error)

	address devicelink.Address
	key     sealed.Key
	dialing chan struct{} // held while current is replaced
	current atomic.Pointer[channel]
}

var _ grpc.ClientConnInterface = (*Conn)(nil)

// NewConn returns a connection for the device with this key. Call Close.
func NewConn(address devicelink.Address, key sealed.Key) *Conn {
	return &Conn{address: address, key: key, dialing: make(chan struct{}, 1)}
}

// Close hangs up. The contexts of all calls and streams must have ended.
func (c *Conn) Close() {
	if ch := c.current.Load(); ch != nil {
		ch.end(errClosed)
	}
}

func (c *Conn) channel(ctx context.Context) (*channel, error) {
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if ch := c.current.Load(); ch != nil && ch.err() == nil {
		return ch, nil
	}
	ch, err := openChannel(ctx, c.address, c.key)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	c.current.Store(ch)
	return ch, nil
}

// Exchange sends one request as it is, once, and returns the JSON-RPC response
// undecoded. Its errors are those of the relay and the channel.
func (c *Conn) Exchange(ctx context.Context, method, key string, params []byte) ([]byte, error) {
	ch, err := c.channel(ctx)
	if err != nil {
		return nil, err
	}
	return ch.call(ctx, method, key, params)
}

// Invoke makes a call, and repeats it under one idempotency key while its failure
// may pass.
func (c *Conn) Invoke(ctx context.Context, path string, request, response any, _ ...grpc.CallOption) error {
	method, err := publicMethod(path)
	if err != nil {
		return err
	}
	params, err := jsoncodec.Append(nil, request.(proto.Message))
	if err != nil {
		return err
	}
	var key string
	if method.Mutates() {
		key = cmp.Or(rpc.SentIdempotencyKey(ctx), rand.Text())
	}
	result, err := c.call(ctx, method.Public.GetName(), key, params)
	if err != nil {
		return err
	}
	return decode(result, response)
}

func (c *Conn) call(ctx context.Context, method, key string, params []byte) (result []byte, err error) {
	// A relay that has just come back takes every desktop for offline until it dials.
	relayWasDown := false
	retryable := func(err error) bool {
		relayWasDown = relayWasDown || fault.Has(err, reason.RelayUnreachable)
		return isTemporary(err) || isDesktopAway(err) && relayWasDown
	}
	err = c.retry(ctx, callRetryTimeout, retryable, func() error {
		response, err := c.Exchange(ctx, method, key, params)
		if err == nil {
			result, err = Result(response)
		}
		return err
	})
	return result, err
}

func isTemporary(err error) bool {
	return fault.Is(err, fault.Unavailable, fault.Reconnecting, fault.Timeout, fault.Busy)
}

// retry repeats an attempt whose error is retryable. A damaged frame is so only once:
// one may be lost by accident, but a second points to tampering.
func (c *Conn) retry(ctx context.Context, timeout time.Duration, retryable func(error) bool, attempt func() error) error {
	// reportAfter is as many failures as take a second or two.
	const reportAfter = 4
	var since time.Time
	var hadBadFrame bool
	for failures := 0; ; failures++ {
		err := attempt()
		if failures == 0 {
			since = time.Now()
		}
		switch {
		case err == nil:
			return nil
		case isBadFrame(err) && !hadBadFrame:
			hadBadFrame = true
		case !retryable(err), time.Since(since) > timeout,
			time.Since(since) > firstDialTimeout && c.current.Load() == nil && !isDesktopAway(err):
			return err
		case failures == reportAfter && c.Waiting != nil:
			c.Waiting(err)
		}
		devicelink.Backoff(ctx, failures)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func publicMethod(path string) (*api.Method, error) {
	method, ok := api.ByPath(path)
	if !ok || method.Public == nil {
		return nil, fault.UnknownMethod.New("There is no public method %s.", path)
	}
	return method, nil
}

// decode passes over what it does not know, since the desktop may be newer.
func decode(result []byte, into any) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(result, into.(proto.Message))
}
