package relay_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/test/expect"
)

func (s *site) guest() *websocket.Conn {
	elsewhere := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"https://page.example"}}}
	socket, _, err := websocket.Dial(s.Context(), s.away.url+devicelink.Path, elsewhere) //nolint:bodyclose // Dial closes it.
	expect.NoError(s, err)
	s.Cleanup(func() { socket.CloseNow() })
	return socket
}

func (s *site) told(guest *websocket.Conn) string {
	var message devicelink.Message
	expect.NoError(s, wsjson.Read(s.Context(), guest, &message.Signal))
	return reasonOf(message)
}

func TestGuestsAreTold(t *testing.T) {
	t.Parallel()
	s := &site{T: t, storage: inFile(t), timers: patient()}
	s.start()
	for first, want := range map[string]string{
		`{"type":"hello","version":2,"pass":"p"}`: "UNKNOWN_VERSION", `{"type":"presence"}`: "NOT_A_REQUEST", `{`: "NOT_JSON",
	} {
		guest := s.guest()
		expect.NoError(t, guest.Write(t.Context(), websocket.MessageText, []byte(first)))
		expect.Equal(t, first, s.told(guest), want)
	}
	wordy := s.guest()
	expect.NoError(t, wordy.Write(t.Context(), websocket.MessageText, make([]byte, 2000)))
	_, _, err := wordy.Read(t.Context())
	expect.Equal(t, "a long hello", websocket.CloseStatus(err), websocket.StatusMessageTooBig)

	s.timers.Heartbeat = 100 * time.Millisecond
	s.away = s.startNode()
	expect.Equal(t, "a silent guest", s.told(s.guest()), "TIMEOUT")
}

func TestACrowdLocksNobodyOut(t *testing.T) {
	t.Parallel()
	s := &site{T: t, storage: inFile(t), timers: patient()}
	s.start()
	desktop, device, channel := s.pair()
	oldest := s.guest()
	expect.NoError(t, wsjson.Write(t.Context(), s.guest(), signal{})) // Meanwhile the oldest has become a WebSocket.
	var crowd []net.Conn
	for range 1100 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.away.url, "http://"))
		expect.NoError(t, err)
		defer conn.Close()
		crowd = append(crowd, conn)
	}
	expect.Equal(t, "the oldest guest", s.told(oldest), "BUSY")
	_, err := io.ReadAll(crowd[0])
	expect.NoError(t, err)
	expect.Equal(t, "a device with a pass", s.refused(device.pass, ""), "")
	device.call(desktop, channel, 1)
}

func TestARenewedCertificateIsPickedUp(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	options := relay.Options{Timers: patient(), Storage: inFile(t), Certificate: filepath.Join(folder, "cert"), Key: filepath.Join(folder, "key")}
	trusted := x509.NewCertPool()
	issue := func(serial int64) {
		publicError, private, err := ed25519.GenerateKey(nil)
		expect.NoError(t, err)
		template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
		certificate, err := x509.CreateCertificate(rand.Reader, template, template, publicError, private)
		expect.NoError(t, err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		expect.NoError(t, err)
		encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
		trusted.AppendCertsFromPEM(encoded)
		expect.NoError(t, os.WriteFile(options.Certificate, encoded, 0o600))
		expect.NoError(t, os.WriteFile(options.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	}
	issue(1)
	n := serve(t, func(ctx context.Context, listener net.Listener, ready func()) error {
		return relay.Serve(ctx, options, listener, ready)
	})
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	served := func() int64 {
		socket, response, err := websocket.Dial(t.Context(), strings.Replace(n.url, "http", "wss", 1)+devicelink.Path, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial closes it.
		expect.NoError(t, err)
		defer socket.CloseNow()
		return response.TLS.PeerCertificates[0].SerialNumber.Int64()
	}
	expect.Equal(t, "the first serial", served(), 1)
	issue(2)
	expect.Eventually(t, "the second", func() bool { return served() == 2 })
}

func TestEmbeddedKeepsItsAccount(t *testing.T) {
	t.Parallel()
	s, database, pass := &site{T: t}, inFile(t).SQLite, rand.Text()
	var accounts, secrets []string
	for range 2 {
		var token string
		n := serve(t, func(ctx context.Context, listener net.Listener, ready func()) error {
			return relay.Embedded(ctx, database, listener, func(enrolment string) {
				token = enrolment
				ready()
			})
		})
		accounts, secrets = append(accounts, s.dial(n.url, pass, token).Account), append(secrets, token, pass)
		status, _ := s.get(n.url + "/metrics")
		expect.Equal(t, "metrics", status, http.StatusNotFound)
		n.stop()
	}
	expect.Equal(t, "the account", accounts[1], accounts[0])
	withStorage, err := os.ReadFile(database)
	expect.NoError(t, err)
	expect.Equal(t, "the file has the account", bytes.Contains(withStorage, []byte(accounts[0])), true)
	expect.Lacks(t, "the file", string(withStorage), secrets...)
}
