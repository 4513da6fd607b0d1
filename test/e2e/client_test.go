package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func (g *gateway) header(path string) http.Header {
	g.t.Helper()
	response := g.open("HEAD", path, "")
	expect.NoError(g.t, response.Body.Close())
	expect.Equal(g.t, "HEAD "+path, response.StatusCode, http.StatusOK)
	return response.Header
}

func TestTheWebClientIsServedWithoutAToken(t *testing.T) {
	g := newGateway(t, harness.Start(t)).anonymous()
	_, page := g.request("GET", "/", "")
	for _, route := range []string{"/new", "/search", "/settings", "/view?pane=read", "/s/3f2a"} {
		status, body := g.request("GET", route, "")
		expect.Equal(t, route, []any{status, body}, []any{200, page})
	}
	header := g.header("/")
	expect.Equal(t, "headers", []string{header.Get("Referrer-Policy"), header.Get("Cache-Control"), header.Get("Set-Cookie")}, []string{"no-referrer", "no-cache", ""})
	policy := header.Get("Content-Security-Policy")
	expect.Contains(t, "the policy", policy, "default-src 'none';", "script-src 'self';", "style-src 'self';",
		"connect-src 'self' "+strings.Replace(g.url, "http", "ws", 1)+" http://probe.localhost:*;", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'")
	expect.Lacks(t, "the policy", policy, "unsafe")

	script := regexp.MustCompile(`/assets/[^"]+\.js`).FindString(page)
	expect.Contains(t, "caching of "+script, g.header(script).Get("Cache-Control"), "immutable")
	for _, path := range []string{"/", script} {
		expect.Equal(t, "a foreign Host", statusOf(g.request("GET", path, "", "Host", "rebound.example")), 403)
		expect.Equal(t, "a foreign Origin", statusOf(g.request("GET", path, "", "Origin", "https://page.example")), 403)
	}
	for path, want := range map[string]int{"/assets/absent.js": 404, "/absent": 401, "/s/../v1/sessions": 401} {
		expect.Equal(t, path, statusOf(g.request("GET", path, "")), want)
	}
}

func TestPingIsAnsweredOnAFullConnection(t *testing.T) {
	m := harness.Start(t)
	g := newGateway(t, m)
	expect.Equal(t, "over POST", g.call("rpc.ping", "{}"), object{})
	socket := g.dial()
	send := func(id int, method string) {
		expect.NoError(t, socket.Write(m.Ctx, websocket.MessageText, fmt.Appendf(nil, `{"jsonrpc": "2.0", "id": %d, "method": %q}`, id, method)))
	}
	for id := range 257 {
		send(id, "session.watch")
	}
	send(300, "rpc.ping")
	var responses []string
	for len(responses) < 2 {
		_, message, err := socket.Read(m.Ctx)
		expect.NoError(t, err)
		if !strings.Contains(string(message), "rpc.item") {
			responses = append(responses, string(message))
		}
	}
	expect.Contains(t, "one call too many", responses[0], `"id":256`, "BUSY")
	expect.Equal(t, "the ping", responses[1], `{"jsonrpc":"2.0","id":300,"result":{}}`)
	expect.Lacks(t, "the log", m.Read(m.Dir().Log()), "rpc.ping")
}

func TestListsFoldersToChooseFrom(t *testing.T) {
	m := harness.Start(t)
	for _, name := range []string{"Work/x", "art/x", ".hidden/x", "file"} {
		m.Write(filepath.Join(m.Home, name), "")
	}
	for link, target := range map[string]string{"code": m.Project, "own": m.Dir().Data(""), "broken": "absent", "shortcut": "file"} {
		expect.NoError(t, os.Symlink(target, filepath.Join(m.Home, link)))
	}
	list := func(directory string) *pb.ListFoldersResponse {
		listed, err := m.ListFolders(m.Ctx, &pb.ListFoldersRequest{Directory: directory})
		expect.NoError(t, err)
		return listed
	}
	for _, directory := range []string{"", "~", "~/art/..", m.Home + "/"} {
		expect.Equal(t, "in "+directory, list(directory), &pb.ListFoldersResponse{
			Directory: m.Home, Parent: m.Root, Folders: []*pb.Folder{{Name: "art"}, {Name: "code", IsRepository: true}, {Name: "Work"}},
		})
	}
	expect.Equal(t, "beside the data folder", list(m.Root).GetFolders(), []*pb.Folder{{Name: "home"}, {Name: "project", IsRepository: true}, {Name: "tmp"}})
	expect.Equal(t, "above the root", list("/").GetParent(), "")
	for directory, want := range map[string]string{
		"~/absent": "FILE_NOT_FOUND", "~/file": "NOT_A_FOLDER", "~/own": "SECRET_FILE", "art": "INVALID_PARAMETERS", "~root": "INVALID_PARAMETERS",
	} {
		expect.Equal(t, directory, expect.Reason(m.ListFolders(m.Ctx, &pb.ListFoldersRequest{Directory: directory})), want)
	}

	for i := range 1001 {
		expect.NoError(t, os.Mkdir(m.Path(fmt.Sprint(i)), 0o700))
	}
	crowded := list(m.Project)
	expect.Equal(t, "a crowded folder", []any{len(crowded.GetFolders()), crowded.GetTruncated()}, []any{1000, true})
}
