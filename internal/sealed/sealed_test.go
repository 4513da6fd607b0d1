package sealed_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
)

func newKey(t testing.TB) sealed.Key {
	key, err := sealed.NewKey()
	expect.NoError(t, err)
	return key
}

func connect(t testing.TB, deviceKey, desktopKey sealed.Key) (device, desktop *sealed.Session) {
	handshake, hello, err := sealed.Initiate(deviceKey, desktopKey.Public)
	expect.NoError(t, err)
	desktop, reply, err := sealed.Respond(desktopKey, hello)
	expect.NoError(t, err)
	device, err = handshake.Finish(reply)
	expect.NoError(t, err)
	expect.Equal(t, "who the desktop sees", desktop.Peer, deviceKey.Public)
	return device, desktop
}

var header = sealed.Header{ID: 7, Method: "outbox.submit", Key: "k"}

func seal(t testing.TB, from *sealed.Session, body []byte) []byte {
	frame, err := from.Seal(nil, header, body)
	expect.NoError(t, err)
	return frame
}

func opens(to *sealed.Session, frame []byte) bool {
	_, _, err := to.Open(nil, frame)
	return err == nil
}

func TestBodiesOfAnySizeCrossBothWays(t *testing.T) {
	device, desktop := connect(t, newKey(t), newKey(t))
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, sealed.RecordBytes - 1, sealed.RecordBytes, sealed.RecordBytes + 1, 2 * sealed.RecordBytes, 1 << 20} {
		body := make([]byte, size)
		_, _ = random.Read(body)
		for from, to := range map[*sealed.Session]*sealed.Session{device: desktop, desktop: device} {
			frame := seal(t, from, body)
			seen, err := sealed.Peek(frame)
			expect.NoError(t, err)
			got, opened, err := to.Open(nil, frame)
			expect.NoError(t, err)
			expect.Equal(t, "what came", []any{seen, got, bytes.Equal(opened, body), size > 1 && bytes.Contains(frame, body[:16])}, []any{header, header, true, false})
		}
	}
}

func TestNoChangedOrCutFrameOpens(t *testing.T) {
	deviceKey, desktopKey := newKey(t), newKey(t)
	for _, body := range []string{"", "text"} {
		for i, size := 0, 1; i < size; i++ {
			device, desktop := connect(t, deviceKey, desktopKey)
			frame := seal(t, device, []byte(body))
			size = len(frame)
			expect.Equal(t, "a cut frame", opens(desktop, frame[:i]), false)
			frame[i] ^= 1
			expect.Equal(t, "a changed frame", opens(desktop, frame), false)
		}
	}
}

func TestReplaysAndGaps(t *testing.T) {
	deviceKey, desktopKey := newKey(t), newKey(t)
	device, desktop := connect(t, deviceKey, desktopKey)
	_, later := connect(t, deviceKey, desktopKey)
	refused, request := seal(t, device, nil), seal(t, device, nil)
	expect.Equal(t, "a request after one that the relay refused", opens(desktop, request), true)
	expect.Equal(t, "again, late, in another session, reflected",
		[]bool{opens(desktop, request), opens(desktop, refused), opens(later, request), opens(device, refused)}, []bool{false, false, false, false})

	device, desktop = connect(t, deviceKey, desktopKey)
	seal(t, desktop, nil)
	expect.Equal(t, "a reply after one that was dropped", opens(device, seal(t, desktop, nil)), false)
}

func TestOnlyTheNamedDesktopCanAnswer(t *testing.T) {
	named := newKey(t)
	restored, err := sealed.RestoreKey(named.Private)
	expect.NoError(t, err)
	expect.Equal(t, "a restored key", restored, named)

	handshake, hello, err := sealed.Initiate(newKey(t), named.Public)
	expect.NoError(t, err)
	_, _, err = sealed.Respond(newKey(t), hello)
	expect.Equal(t, "another desktop", expect.Reason(nil, err), "BAD_FRAME")
	expect.Equal(t, "a made-up reply", expect.Reason(handshake.Finish(bytes.Repeat([]byte{1}, 48))), "BAD_FRAME")
}

// The seeds are sealed in another session, so nothing that is tried may open.
func FuzzOpen(f *testing.F) {
	other, _ := connect(f, newKey(f), newKey(f))
	for _, size := range []int{0, 100, sealed.RecordBytes + 1} {
		f.Add(seal(f, other, make([]byte, size)))
	}
	f.Add([]byte("\x00\x02{}\xff\xff\xff\xff\xff\xff\xff\xff"))
	key := newKey(f)
	device, desktop := connect(f, newKey(f), key)
	f.Fuzz(func(t *testing.T, forged []byte) {
		_, _, err := sealed.Respond(key, forged)
		expect.Equal(t, "accepted", []bool{opens(desktop, forged), opens(device, forged), err == nil}, []bool{false, false, false})
	})
}
