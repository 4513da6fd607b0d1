package rpc

import (
	"context"
	"crypto/subtle"
	"net"
	"os"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// A sandbox may let a command connect to a socket in a folder that it cannot read, as
// macOS's does. So a caller sends the token, which the sandbox hides, unless the
// system can vouch that the caller is in no such sandbox.

// RequireTokenVariable makes Linux vouch for no caller, like macOS.
const RequireTokenVariable = "HOMEBASE_REQUIRE_TOKEN"

const (
	authorizationHeader = "authorization"
	bearerPrefix        = "Bearer "
)

var errNoToken = fault.Unauthorized.New(
	"This call needs the header `authorization: Bearer TOKEN`, with the token that `homebase token` prints. A command in an agent's sandbox cannot have it.")

// A caller is the other end of one connection.
type caller struct {
	credentials.CommonAuthInfo
	trusted atomic.Bool
}

func (*caller) AuthType() string { return "homebase" }

// peerCredentials asks the system about each connection as it is accepted.
type peerCredentials struct {
	credentials.TransportCredentials
}

func newPeerCredentials() credentials.TransportCredentials {
	return peerCredentials{insecure.NewCredentials()}
}

func (peerCredentials) Clone() credentials.TransportCredentials { return newPeerCredentials() }

func (peerCredentials) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	c := new(caller)
	c.trusted.Store(os.Getenv(RequireTokenVariable) == "" && unconfined(conn))
	return conn, c, nil
}

// authenticate refuses a caller that has not shown who it is.
func authenticate(ctx context.Context, dir home.Dir) error {
	from, _ := peer.FromContext(ctx)
	c := from.AuthInfo.(*caller)
	if c.trusted.Load() {
		return nil
	}
	sent, found := strings.CutPrefix(received(ctx, authorizationHeader), bearerPrefix)
	if !found {
		return errNoToken
	}
	// Read for each connection, so that replacing the token locks nobody out.
	token, err := dir.Token()
	if err != nil {
		return fault.From(err)
	}
	if subtle.ConstantTimeCompare([]byte(sent), []byte(token)) != 1 {
		return errNoToken
	}
	c.trusted.Store(true)
	return nil
}

// A bearer sends the token with each call, if it could be read.
type bearer struct {
	dir    home.Dir
	header atomic.Pointer[map[string]string]
}

// load is called for each new connection.
func (b *bearer) load() {
	header := map[string]string{}
	// Without it, the server decides and says what is wrong.
	if token, err := b.dir.Token(); err == nil {
		header[authorizationHeader] = bearerPrefix + token
	}
	b.header.Store(&header)
}

func (b *bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return *b.header.Load(), nil
}

func (*bearer) RequireTransportSecurity() bool { return false }
