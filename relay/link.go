package relay

import (
	"sync"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// defaultQueueBytes holds the unacknowledged replies of several desktops, or the largest frame.
	defaultQueueBytes = 8 * devicelink.MaxUnacknowledgedBytes
	// messageOverhead is about what a queued message takes beside its content.
	messageOverhead = 256
	// refusalTimeout is how long a refused client has to read why.
	refusalTimeout = time.Second
)

// A link is a connection to which sending never blocks. It has a goroutine that
// writes only while there is something to write.
type link struct {
	conn    *devicelink.Conn
	metrics *metrics
	// capacity bounds the queue, in bytes. A link that falls further behind is hung up.
	capacity int

	mu          sync.Mutex
	queue       []devicelink.Message
	queuedBytes int  // with the message that is being written
	writing     bool // whether that goroutine runs
	ended       bool // whether it takes no more messages
}

func queuedSize(message devicelink.Message) int {
	size := messageOverhead + len(message.Frame) + len(message.Noise)
	if message.Error != nil {
		size += len(message.Error.Message) + len(message.Error.Data.Reason)
	}
	return size
}

func (l *link) signal(signal devicelink.Signal) { l.send(devicelink.Message{Signal: signal}) }

// refuse answers with an error.
func (l *link) refuse(signal devicelink.Signal, err error) {
	l.metrics.countRefusal(err)
	l.signal(signal.Failing(err))
}

// send delivers a message in order, or else ends the link. It never skips one.
func (l *link) send(message devicelink.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.ended:
	case l.queuedBytes+queuedSize(message) > l.capacity:
		l.metrics.stalls.Add(1)
		l.ended = true
		l.queue = nil
		go l.conn.Close()
	default:
		l.enqueue(message)
	}
}

// hasRoomFor keeps some back, for the signals that must get through.
func (l *link) hasRoomFor(message devicelink.Message) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queuedBytes+queuedSize(message) <= l.capacity-l.capacity/10
}

// hangUp ends the link with a refusal, after what is queued.
func (l *link) hangUp(reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.ended {
		l.metrics.countRefusal(reason)
		l.enqueue(devicelink.Message{Signal: devicelink.Signal{Type: devicelink.Refusal}.Failing(reason)})
		l.ended = true
		time.AfterFunc(refusalTimeout, l.conn.Close)
	}
}

// receive returns the next message, or false once the link has ended. Reading goes on
// to the last, since closing with unread input would discard the refusal.
func (l *link) receive() (devicelink.Message, bool) {
	for {
		message, err := l.conn.Receive()
		switch {
		case fault.Is(err, fault.Malformed):
			l.hangUp(err)
		case err != nil:
			l.conn.Close()
			return message, false
		case !l.hasEnded():
			return message, true
		}
	}
}

func (l *link) hasEnded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ended
}

func (l *link) enqueue(message devicelink.Message) {
	l.queue = append(l.queue, message)
	l.queuedBytes += queuedSize(message)
	if !l.writing {
		l.writing = true
		go l.write()
	}
}

// write sends until the queue is empty. It lets go of mu while it does.
func (l *link) write() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue) > 0 {
		message := l.queue[0]
		l.queue[0] = devicelink.Message{}
		l.queue = l.queue[1:]
		l.mu.Unlock()
		if l.writeMessage(message) != nil {
			l.conn.Close()
		}
		l.mu.Lock()
		l.queuedBytes -= queuedSize(message)
	}
	l.queue = nil
	l.writing = false
}

func (l *link) writeMessage(message devicelink.Message) error {
	if message.Frame != nil {
		return l.conn.Send(message.Frame)
	}
	return l.conn.Signal(message.Signal)
}
