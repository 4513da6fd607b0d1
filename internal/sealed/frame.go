package sealed

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/flynn/noise"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// RecordBytes is the most that one Noise message holds.
	RecordBytes = noise.MaxMsgLen - tagBytes

	tagBytes       = 16
	maxHeaderBytes = 2 << 10
	// maxNonce stays clear of 2³², where the browser's library would wrap around.
	maxNonce = 1 << 31
)

var (
	errFrame     = fault.NotARequest.Because(reason.BadFrame, "A frame was damaged, changed or replayed on the way.")
	errExhausted = fault.Unavailable.New("The channel has carried all that it may. Open another.")
)

// A Header is what the relay can read of a frame, and cannot change.
type Header struct {
	// ID is zero for a notification.
	ID     uint32 `json:"id,omitempty"`
	Method string `json:"method,omitempty"`
	Key    string `json:"key,omitempty"`
	// Item marks a reply that does not end its stream.
	Item bool `json:"item,omitempty"`
	// More marks a piece that does not end its reply.
	More bool `json:"more,omitempty"`
}

// Last reports whether a reply's frame is the last for its id.
func (h Header) Last() bool { return !h.Item && !h.More }

// A Session holds the keys of one channel. One goroutine may seal while another
// opens. Frames must be sent in the order in which they were sealed.
type Session struct {
	// Peer is the other end's public key.
	Peer []byte

	sending, receiving *noise.CipherState
	allowGaps          bool
}

// Seal appends a frame to out.
func (s *Session) Seal(out []byte, header Header, body []byte) ([]byte, error) {
	encoded, err := json.Marshal(header)
	switch {
	case err != nil:
		return nil, err
	case len(encoded) > maxHeaderBytes:
		return nil, fault.Invalid.New("A method and its key may have at most %d bytes.", maxHeaderBytes)
	case s.sending.Nonce()+uint64(records(len(body))) >= maxNonce:
		return nil, errExhausted
	}
	start := len(out)
	out = slices.Grow(out, 2+len(encoded)+8+sealedSize(len(body)))
	out = append(binary.BigEndian.AppendUint16(out, uint16(len(encoded))), encoded...)
	out = binary.BigEndian.AppendUint32(out, uint32(s.sending.Nonce()))
	out = binary.BigEndian.AppendUint32(out, uint32(len(body)))
	associated := slices.Clone(out[start:])
	for range records(len(body)) {
		size := min(len(body), RecordBytes)
		if out, err = s.sending.Encrypt(out, associated, body[:size]); err != nil {
			return nil, err
		}
		body = body[size:]
	}
	return out, nil
}

// Open appends a frame's body to out. After an error the session is of no more use.
func (s *Session) Open(out, frame []byte) (Header, []byte, error) {
	f, err := split(frame)
	if expected := s.receiving.Nonce(); err != nil || f.nonce < expected || f.nonce > expected && !s.allowGaps {
		return Header{}, nil, errFrame
	}
	s.receiving.SetNonce(f.nonce)
	out = slices.Grow(out, len(f.records))
	for record := range slices.Chunk(f.records, noise.MaxMsgLen) {
		if out, err = s.receiving.Decrypt(out, f.associated, record); err != nil {
			return Header{}, nil, errFrame
		}
	}
	return f.header, out, nil
}

// Peek returns a frame's header without vouching for it.
func Peek(frame []byte) (Header, error) {
	f, err := split(frame)
	return f.header, err
}

type parts struct {
	header              Header
	nonce               uint64
	associated, records []byte
}

func split(frame []byte) (f parts, err error) {
	if len(frame) < 2 {
		return f, errFrame
	}
	end := 2 + int(binary.BigEndian.Uint16(frame))
	if end > 2+maxHeaderBytes || len(frame) < end+8 || json.Unmarshal(frame[2:end], &f.header) != nil {
		return parts{}, errFrame
	}
	f.nonce = uint64(binary.BigEndian.Uint32(frame[end:]))
	f.associated = frame[:end+8]
	f.records = frame[end+8:]
	if f.nonce >= maxNonce || len(f.records) != sealedSize(int(binary.BigEndian.Uint32(frame[end+4:]))) {
		return parts{}, errFrame
	}
	return f, nil
}

// records counts one for an empty body too, since only a record vouches for the header.
func records(bodySize int) int { return max(1, (bodySize+RecordBytes-1)/RecordBytes) }

func sealedSize(bodySize int) int { return bodySize + records(bodySize)*tagBytes }
