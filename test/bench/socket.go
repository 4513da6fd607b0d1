package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"github.com/coder/websocket"
	"github.com/google/uuid"
)

// A socket is a client of the gateway, as the page is one.
type socket struct {
	*websocket.Conn
	lastID int
}

// A change is what matters here of an item of timeline.watch.
type change struct {
	Upsert struct {
		State        string
		AgentMessage *struct{ Text string }
		RunEnd       *struct{ Outcome, Message string }
	}
	Append struct{ Text string }
}

// dial stays connected until the context ends.
func (m *mesh) dial(ctx context.Context) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, m.status.GetUrl()+"/rpc", &websocket.DialOptions{Subprotocols: []string{m.token}}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	context.AfterFunc(ctx, func() { conn.CloseNow() })
	return &socket{Conn: conn}, nil
}

// watch returns a client that follows a session's timeline.
func (m *mesh) watch(ctx context.Context, sessionID string) (*socket, error) {
	s, err := m.dial(ctx)
	if err != nil {
		return nil, err
	}
	return s, s.send(ctx, object{"method": "timeline.watch", "params": object{"appSessionId": sessionID}})
}

func (s *socket) send(ctx context.Context, request object) error {
	s.lastID++
	request["jsonrpc"], request["id"] = "2.0", s.lastID
	message, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return s.Write(ctx, websocket.MessageText, message)
}

// sendKeyed sends a mutation.
func (s *socket) sendKeyed(ctx context.Context, method string, params object) error {
	return s.send(ctx, object{"method": method, "idempotencyKey": rand.Text(), "params": params})
}

func (s *socket) submit(ctx context.Context, sessionID, text string) error {
	return s.sendKeyed(ctx, "outbox.submit", object{"appSessionId": sessionID, "operationId": uuid.NewString(), "text": text})
}

// next reads a message. One that is no item gives an empty change.
func (s *socket) next(ctx context.Context) (change, error) {
	var message struct {
		Params struct{ Item change }
		Error  json.RawMessage
	}
	_, raw, err := s.Read(ctx)
	if err == nil {
		err = json.Unmarshal(raw, &message)
	}
	if message.Error != nil {
		err = fmt.Errorf("the gateway answered %s", message.Error)
	}
	return message.Params.Item, err
}

// followRun passes each change to see, until a run has succeeded.
func (s *socket) followRun(ctx context.Context, see func(change)) error {
	for {
		c, err := s.next(ctx)
		switch end := c.Upsert.RunEnd; {
		case err != nil:
			return err
		case end == nil:
			see(c)
		case end.Outcome == "RUN_OUTCOME_SUCCEEDED":
			return nil
		default:
			return fmt.Errorf("a run ended as %s: %s", end.Outcome, end.Message)
		}
	}
}
