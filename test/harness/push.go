package harness

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/golang-jwt/jwt/v5"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

// Stall is the refusal that gives no answer at all.
const Stall = -1

// A PushEndpoint is a push service on loopback, and the browser behind it.
type PushEndpoint struct {
	m      *Mesh
	origin string
	key    *ecdh.PrivateKey
	secret []byte

	// Subscription is what the browser would give.
	Subscription *pb.SubscribeRequest
	// Requests counts what has arrived, whatever the answer.
	Requests atomic.Int32
	answers  chan int
	taken    chan pushMessage
}

type pushMessage struct {
	header http.Header
	body   []byte
}

// A Notice is a push message as the browser reads it.
type Notice struct{ ID, Tag, SessionID, Title, Body string }

// NewPushEndpoint returns an endpoint that is not subscribed yet.
func (m *Mesh) NewPushEndpoint() *PushEndpoint {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	expect.NoError(m.t, err)
	e := &PushEndpoint{m: m, key: key, secret: []byte(rand.Text()[:16]), answers: make(chan int, 16), taken: make(chan pushMessage, 64)}
	server := httptest.NewServer(e)
	m.t.Cleanup(server.Close)
	e.origin, e.Subscription = server.URL, &pb.SubscribeRequest{
		Endpoint: server.URL + "/" + rand.Text(), AllowPrivateAddress: true,
		P256Dh: base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes()), Auth: base64.RawURLEncoding.EncodeToString(e.secret),
	}
	return e
}

func (e *PushEndpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.Requests.Add(1)
	body, _ := io.ReadAll(r.Body) // Decryption finds one that is cut.
	select {
	case status := <-e.answers:
		if status == Stall {
			select {
			case <-r.Context().Done():
			case <-e.m.Ctx.Done():
			}
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", e.origin)
		http.Error(w, "Not today.", status)
	default:
		e.taken <- pushMessage{r.Header, body}
		w.WriteHeader(http.StatusCreated)
	}
}

// Refuse makes the next message meet this status.
func (e *PushEndpoint) Refuse(status int) { e.answers <- status }

// Subscribe subscribes it for the context's caller.
func (e *PushEndpoint) Subscribe(ctx context.Context) {
	e.m.t.Helper()
	_, err := e.m.Subscribe(ctx, e.Subscription)
	expect.NoError(e.m.t, err)
}

// Expect returns the next notice, which must be signed by the mesh and have this body.
func (e *PushEndpoint) Expect(body string) (notice Notice) {
	t := e.m.t
	t.Helper()
	expect.Eventually(t, "the notice "+body, func() bool { return len(e.taken) > 0 })
	message := <-e.taken
	e.verify(message.header.Get("Authorization"))
	expect.NoError(t, json.Unmarshal(e.decrypt(message.body), &notice))
	expect.Equal(t, "the notice", notice.Body, body)
	for name, want := range map[string]string{"Content-Encoding": "aes128gcm", "TTL": "86400", "Urgency": "high", "Topic": notice.Tag} {
		expect.Equal(t, name, message.header.Get(name), want)
	}
	return notice
}

// verify follows RFC 8292.
func (e *PushEndpoint) verify(authorization string) {
	t := e.m.t
	own, err := e.m.GetPush(e.m.Ctx, new(pb.GetPushRequest))
	expect.NoError(t, err)
	signed, named, _ := strings.Cut(strings.TrimPrefix(authorization, "vapid t="), ", k=")
	expect.Equal(t, "the VAPID key", named, own.GetPublicKey())
	point, err := base64.RawURLEncoding.DecodeString(named)
	expect.NoError(t, err)
	_, err = jwt.Parse(signed, func(*jwt.Token) (any, error) { return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point) },
		jwt.WithValidMethods([]string{"ES256"}), jwt.WithExpirationRequired(), jwt.WithAudience(e.origin),
		jwt.WithSubject("https://github.com/homebase/homebase"))
	expect.NoError(t, err)
}

// decrypt follows RFC 8291.
func (e *PushEndpoint) decrypt(message []byte) []byte {
	t := e.m.t
	derive := func(secret, salt []byte, info string, length int) []byte {
		key, err := hkdf.Key(sha256.New, secret, salt, info, length)
		expect.NoError(t, err)
		return key
	}
	salt, senderKey, record := message[:16], message[21:86], message[86:]
	sender, err := ecdh.P256().NewPublicKey(senderKey)
	expect.NoError(t, err)
	shared, err := e.key.ECDH(sender)
	expect.NoError(t, err)
	material := derive(shared, e.secret, "WebPush: info\x00"+string(e.key.PublicKey().Bytes())+string(senderKey), 32)
	block, err := aes.NewCipher(derive(material, salt, "Content-Encoding: aes128gcm\x00", 16))
	expect.NoError(t, err)
	gcm, err := cipher.NewGCM(block)
	expect.NoError(t, err)
	padded, err := gcm.Open(nil, derive(material, salt, "Content-Encoding: nonce\x00", 12), record, nil)
	expect.NoError(t, err)
	return []byte(strings.TrimSuffix(strings.TrimRight(string(padded), "\x00"), "\x02"))
}
