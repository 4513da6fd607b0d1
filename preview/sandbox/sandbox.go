// Package sandbox serves each HTML document as a site of its own, at
// http://ID.localhost:PORT, from which it can reach its own files and nothing else.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
)

const (
	lifetime    = time.Hour // since the last use
	maxPreviews = 256
	maxOrigins  = 64
)

var errNoPreview = fault.NotFound.Because(reason.PreviewNotFound, "This preview has been closed or has expired. Open it again.")

// A Sandbox holds the open previews.
type Sandbox struct {
	// Port starts the server at its first call, so that none listens until there is a preview.
	Port func() (int, error)

	files  pb.FileServiceClient
	server *http.Server

	mu       sync.Mutex
	previews *simplelru.LRU[string, *preview]
}

// A preview is one document. The sandbox's lock guards all but its site.
type preview struct {
	site
	worktree         string
	theme            map[string]string
	allowed, blocked []string
	lastUsed         time.Time
	layout           layout // of the page that was served last
	// read has the versions of the files that it has asked for since it was last opened, by
	// their whole paths. changed tells of a change to that list, and of the preview's end.
	read    map[string]string
	changed *broadcast.Signal
}

func newPreview(chosen site, worktree string) *preview {
	return &preview{site: chosen, worktree: worktree, lastUsed: time.Now(), read: map[string]string{}, changed: new(broadcast.Signal)}
}

// New returns a sandbox that reads through the files service.
func New(files pb.FileServiceClient) *Sandbox {
	previews, _ := simplelru.NewLRU[string, *preview](maxPreviews, func(_ string, p *preview) { p.changed.Notify() }) // Only a size below 1 fails.
	s := &Sandbox{files: files, previews: previews}
	s.server = loopback.NewServer(s)
	s.Port = sync.OnceValues(s.listen)
	return s
}

// listen takes the port on both loopback addresses. Browsers try either for
// .localhost, so another user must not be able to wait at the other.
func (s *Sandbox) listen() (int, error) {
	for {
		v4, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, fmt.Errorf("open a port for previews: %w", err)
		}
		port := v4.Addr().(*net.TCPAddr).Port
		v6, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback, Port: port})
		if errors.Is(err, syscall.EADDRINUSE) {
			_ = v4.Close()
			continue
		}
		if err == nil { // A computer may have no IPv6.
			go func() { _ = s.server.Serve(v6) }()
		}
		go func() { _ = s.server.Serve(v4) }()
		return port, nil
	}
}

// Shutdown stops serving.
func (s *Sandbox) Shutdown() { _ = s.server.Close() }

// Open binds an id to a document and returns its URL.
func (s *Sandbox) Open(ctx context.Context, request *pb.OpenHtmlRequest) (string, error) {
	located, err := s.locate(ctx, request)
	if err != nil {
		return "", err
	}
	userHome, _ := os.UserHomeDir()
	userHome, _ = filepath.EvalSymlinks(userHome)
	chosen := siteFor(located.GetWorktree(), located.GetPath(), userHome)
	port, err := s.Port()
	if err != nil {
		return "", err
	}

	id := strings.ToLower(request.GetPreviewId())
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.touch(id)
	if p == nil {
		p = newPreview(chosen, located.GetWorktree())
		s.previews.Add(id, p)
	}
	if p.site != chosen {
		return "", fault.Conflict.Because(reason.PreviewIDTaken, "This preview id is bound to another document.")
	}
	p.theme = request.GetTheme()
	clear(p.read)
	p.changed.Notify()
	return (&url.URL{Scheme: "http", Host: fmt.Sprintf("%s.localhost:%d", id, port), Path: "/" + p.document}).String(), nil
}

func (s *Sandbox) locate(ctx context.Context, request *pb.OpenHtmlRequest) (*pb.LocateFileResponse, error) {
	at := &pb.LocateFileRequest{ProjectDirectory: request.GetProjectDirectory(), Path: request.GetPath(), AllowExternalFile: filepath.IsAbs(request.GetPath())}
	located, err := s.files.LocateFile(ctx, at)
	if isFolder(err) {
		at.Path = filepath.Join(at.GetPath(), index)
		located, err = s.files.LocateFile(ctx, at)
	}
	if err == nil && !isHTML(located.GetPath()) {
		err = fault.Rejected.Because(reason.NotHTML, "%s is not an HTML document.", request.GetPath())
	}
	return located, err
}

// Close ends a preview.
func (s *Sandbox) Close(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.previews.Remove(strings.ToLower(id))
}

// Origins returns what a preview was kept from, and what it may use.
func (s *Sandbox) Origins(id string) (*pb.GetPreviewResponse, error) {
	p, err := s.snapshot(id)
	blocked := slices.DeleteFunc(slices.Clone(p.blocked), func(origin string) bool { return slices.Contains(p.allowed, origin) })
	return &pb.GetPreviewResponse{BlockedOrigins: blocked, AllowedOrigins: p.allowed}, err
}

// Allow lets a preview use more origins.
func (s *Sandbox) Allow(id string, origins []string) error {
	return s.update(id, func(p *preview) (err error) {
		p.allowed, err = union(p.allowed, origins...)
		return err
	})
}

// union leaves a set as it is, since snapshots share it.
func union(set []string, more ...string) ([]string, error) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, more))))
	if len(all) > maxOrigins {
		return set, fault.Rejected.Because(reason.TooManyOrigins, "A preview may use at most %d origins.", maxOrigins)
	}
	return all, nil
}

func (s *Sandbox) update(id string, change func(*preview) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.touch(strings.ToLower(id)); p != nil {
		return change(p)
	}
	return errNoPreview
}

func (s *Sandbox) snapshot(id string) (copied preview, err error) {
	err = s.update(id, func(p *preview) error {
		copied = *p
		return nil
	})
	return copied, err
}

// touch returns a preview and renews it, or nil if it has ended. It needs s.mu held.
func (s *Sandbox) touch(id string) *preview {
	p, _ := s.previews.Get(id)
	if p == nil || time.Since(p.lastUsed) > lifetime {
		s.previews.Remove(id)
		return nil
	}
	p.lastUsed = time.Now()
	return p
}
