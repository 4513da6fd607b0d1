package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/homebase/homebase/internal/rpc"
)

// pagePolicy takes the places that the page may connect to and show in a frame.
// Remote images are allowed because the page asks before it loads one.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; worker-src 'self'; manifest-src 'self'; " +
	"connect-src 'self' %s; img-src 'self' blob: data: https:; media-src 'self' blob:; frame-src 'self' blob:%s; " +
	"object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// anyRelay is where a paired device may connect, since each of its computers may have another.
const anyRelay = "wss: ws://127.0.0.1:* ws://localhost:*"

// The client's two entries: a computer's own, and a paired device's.
const (
	localPage  = "index.html"
	remotePage = "remote.html"
)

// framePolicy is for the page that holds a preview whose files come through the app.
// It gives a document no origin, and nothing to load but what the app hands it.
const framePolicy = "sandbox allow-scripts allow-forms; default-src blob: data: 'unsafe-inline' 'unsafe-eval'; " +
	"frame-src 'none'; form-action 'none'; frame-ancestors 'self'"

// frameConnections closes WebRTC and preconnects in that page. No endpoint has the
// name in report-to, which only lets the page see that the browser obeys.
const frameConnections = "(); webrtc=block; report-to=page"

// hashedFolder holds the files whose names change with their content.
const hashedFolder = "assets/"

// A Site serves the web client. It holds no secret, so it needs no token.
type Site struct {
	Files fs.FS
	// Remote is set at a relay, where the page pairs and seals its calls.
	Remote bool
}

// Before serves the site, and leaves all other requests to next.
func (s Site) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ours := s.fileFor(r.URL.Path); ours && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
			s.serve(w, r, name)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// policy names the host, for browsers whose 'self' leaves out WebSockets.
func (s Site) policy(host string) string {
	if s.Remote {
		return fmt.Sprintf(pagePolicy, anyRelay, "")
	}
	// The previews' port can change while the page is open. Their own frame narrows this.
	return fmt.Sprintf(pagePolicy, "ws://"+host+" http://probe.localhost:*", " http://*.localhost:*")
}

func (s Site) fileFor(urlPath string) (name string, ours bool) {
	name = strings.TrimPrefix(urlPath, "/")
	isPage := slices.Contains([]string{"", "new", "search", "settings", "view", localPage, remotePage}, name) || strings.HasPrefix(name, "s/")
	switch {
	case s.Remote && (isPage || name == "pair" || name == "computers"):
		return remotePage, true
	case isPage:
		return localPage, true
	case strings.HasPrefix(name, hashedFolder):
		return name, true
	default:
		info, err := fs.Stat(s.Files, name)
		return name, err == nil && !info.IsDir()
	}
}

func (s Site) serve(w http.ResponseWriter, r *http.Request, name string) {
	content, err := fs.ReadFile(s.Files, name)
	if err != nil {
		http.Error(w, "This build of the web client has no such file. Reload the page.", http.StatusNotFound)
		return
	}
	contentType, compressible := typeOf(name)
	tag := fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content)) // Weak, since both encodings share it.
	header := w.Header()
	header.Set("Content-Security-Policy", s.policy(r.Host))
	if name == "frame.html" {
		header.Set("Content-Security-Policy", framePolicy)
		header.Set("Connection-Allowlist", frameConnections)
	}
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", tag)
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, hashedFolder) {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	if compressible && acceptsGzip(r) {
		content = s.gzipped(tag, content)
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content) // It fails only if the client has gone.
}

// typeOf does without package mime, whose answers depend on the computer.
func typeOf(name string) (contentType string, compressible bool) {
	switch extension := strings.TrimPrefix(path.Ext(name), "."); extension {
	case "html", "css":
		return "text/" + extension + "; charset=utf-8", true
	case "js":
		return "text/javascript; charset=utf-8", true
	case "txt", "md":
		return "text/plain; charset=utf-8", true
	case "json":
		return "application/json", true
	case "webmanifest":
		return "application/manifest+json", true
	case "svg":
		return "image/svg+xml", true
	case "png", "webp":
		return "image/" + extension, false
	case "woff2":
		return "font/woff2", false
	default:
		return "application/octet-stream", false
	}
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ",") {
		if coding, quality, weighted := strings.Cut(offer, ";q="); coding == "gzip" {
			weight, _ := strconv.ParseFloat(quality, 64)
			return !weighted || weight > 0
		}
	}
	return false
}

// compressed caches gzipped files by their ETags.
var compressed sync.Map

// gzipped caches its result at a relay, where any stranger can ask for it. The
// gateway saves the memory instead, since browsers keep the files.
func (s Site) gzipped(tag string, content []byte) []byte {
	if !s.Remote {
		return compress(content)
	}
	once, _ := compressed.LoadOrStore(tag, sync.OnceValue(func() []byte { return compress(content) }))
	return once.(func() []byte)()
}

func compress(content []byte) []byte {
	defer rpc.FreeMemoryWhenQuiet()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(content) // A buffer takes everything.
	_ = writer.Close()
	return out.Bytes()
}
