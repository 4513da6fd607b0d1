package gateway

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/signin"
)

// These bound the work for a caller that has shown no token yet.
const (
	maxRedeemBytes   = 1 << 10
	maxOfferedTokens = 16
)

// ownOriginOnly checks Host and Origin, so that another web page gets nowhere
// even by rebinding its name to loopback.
func ownOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		origins := r.Header.Values("Origin")
		switch {
		case !loopback.IsHost((&url.URL{Host: r.Host}).Hostname()): // On any port, since an SSH tunnel may use another.
			writeError(w, fault.Forbidden.Because(reason.ForeignHost, "Homebase answers only to localhost and loopback addresses."))
		case len(origins) > 0 && !slices.Equal(origins, []string{"http://" + r.Host}):
			writeError(w, fault.Forbidden.Because(reason.ForeignOrigin, "Pages from other origins may not call Homebase."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// An authenticator admits the bearer token, and the tokens of browsers that have signed in.
type authenticator struct {
	bearer   string
	browsers signin.Store
}

func (a authenticator) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.validToken(r) == "" {
			writeError(w, fault.Unauthorized.New("Send the header `Authorization: Bearer` with the output of `homebase token`."))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// validToken returns the token that admits a request, or "".
func (a authenticator) validToken(r *http.Request) string {
	var offered []string
	if scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		offered = append(offered, credential)
	}
	// A browser cannot set headers on a WebSocket, but can name subprotocols.
	if isUpgrade(r) {
		offered = append(offered, strings.Split(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",")...)
	}
	for _, token := range offered[:min(len(offered), maxOfferedTokens)] {
		token = strings.TrimSpace(token)
		if subtle.ConstantTimeCompare([]byte(token), []byte(a.bearer)) == 1 || a.browsers.Admits(token) {
			return token
		}
	}
	return ""
}

// redeem exchanges the code of a one-time link for a token.
func (a authenticator) redeem(r *http.Request) (any, error) {
	var request struct{ Code string }
	if err := readObject(r.Body, &request); err != nil {
		return nil, err
	}
	token, err := a.browsers.Redeem(request.Code)
	return struct {
		Token string `json:"token"`
	}{token}, err
}

func isUpgrade(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }
