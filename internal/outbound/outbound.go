// Package outbound makes requests to URLs that others have chosen, and keeps those
// away from this computer and its network.
package outbound

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// CheckAddress refuses an ip:port that is not on the public internet.
func CheckAddress(network, address string) error {
	if err := ssrf.New(ssrf.WithAnyPort()).Safe(network, address, nil); err != nil {
		return fault.Forbidden.Because(reason.PrivateAddress, "%s is a private or loopback address, which has to be allowed first.", address)
	}
	return nil
}

// NewTransport checks the address of each connection after its name is resolved, so
// no redirect or DNS answer gets around it. It uses no proxy, which would connect
// unchecked. With allowPrivate, the target's own host and port are exempt.
func NewTransport(target *url.URL, allowPrivate bool) *http.Transport {
	guarded := &net.Dialer{Control: func(network, address string, _ syscall.RawConn) error { return CheckAddress(network, address) }}
	own := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme]))
	return &http.Transport{ForceAttemptHTTP2: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if allowPrivate && strings.EqualFold(address, own) {
			return new(net.Dialer).DialContext(ctx, network, address)
		}
		return guarded.DialContext(ctx, network, address)
	}}
}
