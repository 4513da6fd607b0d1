package gateway

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/homebase/homebase/internal/fault"
)

// guard lets through only the holder of the token. It checks Host and Origin as
// well, so that a web page gets nowhere even by rebinding its name to loopback.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		origins := r.Header.Values("Origin")
		switch {
		case !isLoopback(r.Host):
			writeError(w, fault.Forbidden.Because("FOREIGN_HOST", "Homebase answers only to localhost and loopback addresses."))
		case len(origins) > 0 && !slices.Equal(origins, []string{"http://" + r.Host}):
			writeError(w, fault.Forbidden.Because("FOREIGN_ORIGIN", "Pages from other origins may not call Homebase."))
		case !presents(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, fault.Unauthorized.New("Send the header `Authorization: Bearer` with the output of `homebase token`."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback takes any port, since an SSH tunnel may use another.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func presents(r *http.Request, token string) bool {
	var offered []string
	if scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		offered = append(offered, credential)
	}
	// A browser cannot set headers on a WebSocket, but can name subprotocols.
	if isUpgrade(r) {
		offered = append(offered, strings.Split(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",")...)
	}
	return slices.ContainsFunc(offered, func(credential string) bool {
		return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(credential)), []byte(token)) == 1
	})
}

func isUpgrade(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }
