package devicelink

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/internal/fault"
)

// Silence returns how long a link may be quiet before it counts as dead.
func Silence(heartbeat time.Duration) time.Duration { return heartbeat * 8 / 3 }

// A Conn is one end of a link. One goroutine may receive while any number send. A
// dead link is closed, which ends every call, so none takes a context.
type Conn struct {
	socket   *websocket.Conn
	silence  atomic.Int64
	watchdog *time.Timer
	spare    Frame // only for the receiver
}

// NewConn returns a link that closes once it has heard nothing for so long.
func NewConn(socket *websocket.Conn, silence time.Duration) *Conn {
	c := &Conn{socket: socket, watchdog: time.AfterFunc(silence, func() { socket.CloseNow() })}
	c.silence.Store(int64(silence))
	return c
}

// AllowSilence changes how long the link may be quiet.
func (c *Conn) AllowSilence(silence time.Duration) {
	c.silence.Store(int64(silence))
	c.resetWatchdog()
}

func (c *Conn) resetWatchdog() { c.watchdog.Reset(time.Duration(c.silence.Load())) }

// Close hangs up without waiting for the other end.
func (c *Conn) Close() {
	c.watchdog.Stop()
	c.socket.CloseNow()
}

// Signal sends a signal.
func (c *Conn) Signal(signal Signal) error {
	encoded, err := json.Marshal(signal)
	if err != nil {
		return err
	}
	return c.socket.Write(context.Background(), websocket.MessageText, encoded)
}

// Send sends a frame.
func (c *Conn) Send(frame Frame) error {
	return c.socket.Write(context.Background(), websocket.MessageBinary, frame)
}

// buffers spare each message the copies of a growing buffer, and an idle link its memory.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Receive returns the next message, which is the caller's to keep.
func (c *Conn) Receive() (message Message, err error) {
	kind, reader, err := c.socket.Reader(context.Background())
	if err != nil {
		return message, err
	}
	content := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(content)
	content.Reset()
	if _, err := content.ReadFrom(livenessReader{reader, c}); err != nil {
		return message, err
	}
	switch {
	case kind == websocket.MessageBinary && content.Len() >= len(ID{}):
		message.Frame = append(c.spare[:0], content.Bytes()...) //nolint:gocritic // The frame takes over the spare's memory.
		c.spare = nil
	case kind == websocket.MessageBinary, content.Len() > maxSignalBytes, json.Unmarshal(content.Bytes(), &message.Signal) != nil:
		return Message{}, fault.Malformed.New("The message is neither a signal nor a frame.")
	}
	return message, nil
}

// Reuse lets Receive put the next frame where one was. Only the receiver may call it.
func (c *Conn) Reuse(frame Frame) { c.spare = frame }

// A livenessReader counts bytes as signs of life, since a large message may take minutes.
type livenessReader struct {
	io.Reader
	conn *Conn
}

func (r livenessReader) Read(into []byte) (int, error) {
	defer r.conn.resetWatchdog()
	return r.Reader.Read(into[:min(len(into), 32<<10)])
}
