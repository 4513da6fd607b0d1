package sandbox

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/fault"
)

// The sandbox's own paths are hidden, so they are no file's.
const (
	reportPath = "/.homebase/blocked"
	framePath  = "/.homebase/frame"
)

// probeID names a host that is no secret, at which a browser can find out whether it
// reaches previews at all. A real id might go to a DNS server.
const probeID = "probe"

//go:embed frame.html
var framePage string

var originPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(https?|wss?)://[a-z0-9.-]{1,240}(:[0-9]{1,5})?$`) })

// ServeHTTP serves the preview that the request's host names.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, local := strings.CutSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".localhost")
	p, err := s.snapshot(id)
	found := local && err == nil
	own := "" // Any other Host may hold what would change a policy's meaning.
	if found {
		own = "http://" + r.Host
	}
	setPolicy(w.Header(), own, p.allowed)
	switch {
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD, OPTIONS")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.WriteHeader(http.StatusNoContent)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		http.Error(w, "A preview can only be read.", http.StatusMethodNotAllowed)
	case local && id == probeID:
		w.WriteHeader(http.StatusNoContent)
	case !found:
		http.Error(w, errNoPreview.Message, http.StatusNotFound)
	case r.URL.Path == reportPath:
		s.noteBlocked(id, r.URL.Query().Get("origin"))
		w.WriteHeader(http.StatusNoContent)
	case r.URL.Path == framePath:
		serveFrame(w, own)
	default:
		s.serveResource(w, r, id)
	}
}

// setPolicy spells out the preview's own origin, because in a sandbox WebKit does not
// take 'self' for it.
func setPolicy(header http.Header, own string, allowed []string) {
	sources, connections := own, ""
	for _, origin := range allowed {
		sources += " " + origin
		// This list matches a WebSocket by its handshake's URL.
		connections += fmt.Sprintf(" %q", strings.Replace(strings.Replace(origin, "ws://", "http://", 1), "wss://", "https://", 1))
	}
	// An opaque origin needs this for its own modules, fetches and fonts.
	header.Set("Access-Control-Allow-Origin", "*")
	// With allow-forms a form fires its events, and with form-action it still goes nowhere.
	header.Set("Content-Security-Policy", "sandbox allow-scripts allow-forms; default-src data: blob: 'unsafe-inline' 'unsafe-eval' "+sources+"; form-action 'none'")
	// It closes what the policy above leaves: WebRTC, preconnects and navigation.
	header.Set("Connection-Allowlist", "(response-origin"+connections+"); webrtc=block")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer") // The host name is the secret.
}

func serveFrame(w http.ResponseWriter, own string) {
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts allow-forms; default-src 'unsafe-inline'; form-action 'none'; frame-src "+own)
	// The document's own header blocks WebRTC. With the same here, Chromium crashes both
	// frames when the document tries it.
	w.Header().Set("Connection-Allowlist", "(response-origin); webrtc=allow")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, framePage) // The client has gone.
}

func (s *Sandbox) noteBlocked(id, origin string) {
	if originPattern().MatchString(origin) {
		_ = s.update(id, func(p *preview) (err error) { // A page that reports too many loses the rest.
			p.blocked, err = union(p.blocked, origin)
			return err
		})
	}
}

func (s *Sandbox) serveResource(w http.ResponseWriter, r *http.Request, id string) {
	found, err := s.open(r.Context(), id, r.URL.Path)
	if err != nil {
		failure := fault.From(err)
		if failure.Kind == fault.Internal {
			failure = errNoResource // Its message may name a path.
		}
		http.Error(w, failure.Message, failure.Kind.HTTPStatus())
		return
	}
	w.Header().Set("Content-Type", found.mimeType)
	w.Header().Set("ETag", `"`+found.version+`"`) // So that ranges of two versions are never joined.
	http.ServeContent(w, r, "", time.Time{}, found)
}
