package loopback

import (
	"net/http"
	"time"
)

// These bound what a connection costs before it has shown a secret. The number of
// connections has no bound, since a crowd could then lock the user out.
const (
	// maxHeaderBytes has room for the cookies of everything else on localhost.
	maxHeaderBytes = 256 << 10
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	// RequestTimeout is for a request to arrive. A response or a WebSocket may take any time.
	RequestTimeout = 2 * time.Minute
)

// NewServer returns a server for a port that every user of the computer can reach.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, ReadTimeout: RequestTimeout, IdleTimeout: idleTimeout}
}
