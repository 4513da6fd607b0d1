package devicelink

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/wait"
)

const (
	dialTimeout   = 7 * time.Second
	firstRedial   = 100 * time.Millisecond
	longestRedial = 10 * time.Second
)

// Origin returns the web origin of a relay's URL, and refuses one without TLS
// unless it is on loopback.
func Origin(relay string) (string, error) {
	parsed, err := url.Parse(relay)
	if err != nil {
		parsed = new(url.URL)
	}
	scheme := map[string]string{"https": "https", "wss": "https", "http": "http", "ws": "http"}[parsed.Scheme]
	path := strings.TrimSuffix(parsed.Path, "/")
	if scheme == "" || parsed.Hostname() == "" || parsed.User != nil || path != "" && path != Path {
		return "", fault.Invalid.New("%.200q is not a URL like https://relay.example.com, with no path.", relay)
	}
	if scheme == "http" && !loopback.IsHost(parsed.Hostname()) {
		return "", fault.Invalid.Because(reason.InsecureRelay, "%.200q has no TLS, which only loopback may do without. Use https://.", relay)
	}
	return scheme + "://" + strings.ToLower(parsed.Host), nil
}

// A Client is a link that a relay has welcomed.
type Client struct {
	*Conn
	// Account is the relay's id for the caller's account.
	Account string
	// Heartbeat is the time between the relay's pings.
	Heartbeat time.Duration

	wire    *batcher
	ponging atomic.Bool
}

// refuseRedirect is there because one could lead from TLS to none.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Dial connects to a relay. The enrolment token is empty but for a desktop that joins.
func Dial(ctx context.Context, relay, pass, enrolment string) (*Client, error) {
	origin, err := Origin(relay)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	wire := new(batcher)
	direct := &http.Client{Transport: wire, CheckRedirect: refuseRedirect}
	socket, response, err := websocket.Dial(ctx, origin+Path, &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		if response != nil {
			err = fmt.Errorf("its address answers with HTTP status %d", response.StatusCode)
		}
		return nil, unreachable(origin, err)
	}
	socket.SetReadLimit(MaxMessageBytes)
	conn := NewConn(socket, dialTimeout)
	defer context.AfterFunc(ctx, conn.Close)()

	// A relay that refuses at once may hang up first, and its reason is worth reading.
	_ = conn.Signal(Signal{Type: Hello, Version: Version, Pass: pass, Enrolment: enrolment})
	answer, err := conn.Receive()
	switch {
	case err != nil:
		err = unreachable(origin, err)
	case answer.Error != nil:
		err = answer.Err()
	case answer.Type != Welcome || answer.HeartbeatMs <= 0:
		err = unreachable(origin, errors.New("it does not answer as a relay does"))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	heartbeat := time.Duration(answer.HeartbeatMs) * time.Millisecond
	conn.AllowSilence(Silence(heartbeat))
	return &Client{Conn: conn, Account: answer.Account, Heartbeat: heartbeat, wire: wire}, nil
}

func unreachable(origin string, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fault.Unavailable.Because(reason.RelayUnreachable, "The relay at %s cannot be reached: %.200s.", origin, err)
}

// Send sends a frame, in as few writes as it can.
func (c *Client) Send(frame Frame) error {
	return c.wire.batch(func() error { return c.Conn.Send(frame) })
}

// Receive answers heartbeats, and returns a refusal of the whole link as an error.
func (c *Client) Receive() (Message, error) {
	for {
		message, err := c.Conn.Receive()
		switch {
		case err != nil:
			return message, fault.Unavailable.Because(reason.RelayUnreachable, "The connection to the relay was lost.")
		case message.Type == Refusal && message.ID == 0 && message.Error != nil:
			return message, message.Err()
		case message.Type != Ping:
			return message, nil
		}
		// Not here, where a large frame on its way out would stop all reading. One at a
		// time, or a relay that pings and never reads would pile them up.
		if !c.ponging.Swap(true) {
			go func() {
				defer c.ponging.Store(false)
				_ = c.Signal(Signal{Type: Pong})
			}()
		}
	}
}

// Backoff waits before the next try, after so many that failed. It is random, so
// that a relay that comes back is not dialled by all at once.
func Backoff(ctx context.Context, failures int) {
	limit := min(firstRedial<<min(failures, 10), longestRedial)
	_ = wait.Sleep(ctx, limit/2+rand.N(limit/2)) // The caller looks at its context.
}
