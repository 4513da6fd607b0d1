package e2e_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// signInLink returns the two halves of what `homebase open` prints.
func signInLink(t *testing.T, m *harness.Mesh, args ...string) (page, code string) {
	t.Helper()
	printed := m.MustCLI(append([]string{"open", "--no-open", "--json"}, args...)...)
	page, code, _ = strings.Cut(harness.Decode(t, printed)["url"].(string), "#code=")
	return page, code
}

func redeem(t *testing.T, g *harness.Gateway, code string, headers ...string) (int, string) {
	t.Helper()
	return g.Anonymous().Request("POST", "/auth/redeem", harness.Encode(t, object{"code": code}), headers...)
}

// signIn returns the gateway as a browser sees it that has followed a link.
func signIn(t *testing.T, m *harness.Mesh, code string) *harness.Gateway {
	t.Helper()
	g := m.Gateway()
	_, body := redeem(t, g, code)
	expect.Contains(t, "redeeming", body, `"token"`)
	return m.GatewayAt(g.URL, harness.Decode(t, body)["token"].(string))
}

func TestALinkSignsOneBrowserIn(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()

	_, stale := signInLink(t, m)
	stored, err := filepath.Glob(filepath.Join(m.Dir().Run("codes"), "*"))
	expect.NoError(t, err)
	expect.Lacks(t, "the stored code", stored[0]+m.Read(stored[0]), stale)
	expect.NoError(t, os.Chtimes(stored[0], time.Time{}, time.Now().Add(-10*time.Minute)))
	for _, code := range []string{stale, "", "unknown", g.Token, "../../data/token"} {
		status, body := redeem(t, g, code)
		expect.Equal(t, "redeeming "+code, []any{status, harness.Dig(harness.Decode(t, body), "error", "data", "reason")}, []any{401, "LINK_EXPIRED"})
	}
	for _, body := range []string{"", `{"code": 1}`, `{"colour": "red"}`} {
		expect.Equal(t, "the body "+body, harness.StatusOf(g.Anonymous().Request("POST", "/auth/redeem", body)), 400)
	}

	_, contested := signInLink(t, m)
	var racers sync.WaitGroup
	var winners atomic.Int32
	for range 8 {
		racers.Go(func() {
			if harness.StatusOf(redeem(t, g, contested)) == http.StatusOK {
				winners.Add(1)
			}
		})
	}
	racers.Wait()
	expect.Equal(t, "browsers that one code let in", winners.Load(), 1)

	_, code := signInLink(t, m)
	_, spare := signInLink(t, m)
	_, unspent := signInLink(t, m)
	expect.Equal(t, "a code as a token", harness.StatusOf(g.Request("GET", "/v1/sessions", "", "Authorization", "Bearer "+code)), 401)
	expect.Equal(t, "from another page", harness.StatusOf(redeem(t, g, code, "Origin", "https://page.example")), 403)
	browser := signIn(t, m, code)
	expect.Lacks(t, "the browser's token", browser.Token, g.Token, code)
	expect.Equal(t, "a token as a code", harness.StatusOf(redeem(t, g, browser.Token)), 401)

	m.Crash("gateway")
	http.DefaultClient.CloseIdleConnections()
	browser.Call("session.list", "{}")
	browser.Dial()
	signIn(t, m, spare).Call("session.list", "{}")
	expect.Equal(t, "a spent code after a crash", harness.StatusOf(redeem(t, g, code)), 401)

	m.Restart()
	g = m.Gateway()
	expect.Equal(t, "a token of the last mesh", harness.StatusOf(g.Request("GET", "/v1/sessions", "", "Authorization", "Bearer "+browser.Token)), 401)
	expect.Equal(t, "a code of the last mesh", harness.StatusOf(redeem(t, g, unspent)), 401)
	expect.Lacks(t, "the log", m.Read(m.Dir().Log()), code, spare, browser.Token)
}

// fakeBrowser sets BROWSER, and returns what waits for it to be started and gives
// the link that it was led to.
func fakeBrowser(t *testing.T, m *harness.Mesh) (await func() (page, code string)) {
	opened := filepath.Join(m.Root, "opened")
	m.Env["BROWSER"] = filepath.Join(m.Root, "browser")
	m.Write(m.Env["BROWSER"], fmt.Sprintf("#!/bin/sh\necho \"$@\" > %[1]s.new && mv %[1]s.new %[1]s", opened))
	return func() (string, string) {
		t.Helper()
		expect.Eventually(t, "the browser to be started", func() bool { return m.Exists(opened) })
		redirect := strings.TrimSpace(m.Read(opened))
		expect.NoError(t, os.Remove(opened))
		info, err := os.Stat(redirect)
		expect.NoError(t, err)
		expect.Equal(t, "mode of the redirect", info.Mode().Perm(), 0o600)
		link := regexp.MustCompile(`url=(.*)#code=(\w+)"`).FindStringSubmatch(m.Read(redirect))
		expect.Lacks(t, "the browser's arguments", redirect, link[2])
		return html.UnescapeString(link[1]), link[2]
	}
}

func TestUpAndOpenStartABrowser(t *testing.T) {
	m := harness.New(t)
	awaitBrowser := fakeBrowser(t, m)
	welcome := m.MustCLI("up", "--detach", "--listen=127.0.0.1:0")
	expect.Lacks(t, "output that may be logged", welcome, "#code=")
	expect.Contains(t, "welcome", welcome, "homebase open")
	m.Up()
	g := m.Gateway()
	page, code := awaitBrowser()
	expect.Equal(t, "the page", page, g.URL+"/")
	signIn(t, m, code)

	printed := m.CLI("open", "https://example.com/?a=1&b=2")
	page, code = awaitBrowser()
	expect.Equal(t, "the article", page, g.URL+"/view?pane=read&url=https%3A%2F%2Fexample.com%2F%3Fa%3D1%26b%3D2")
	signIn(t, m, code)
	signIn(t, m, strings.TrimSpace(strings.TrimPrefix(printed.Stdout, page+"#code=")))
	expect.Equal(t, "advice", printed.Stderr, "")

	m.Write("docs/a b&c#d.md", "")
	m.Write("../home/notes.txt", "")
	expect.NoError(t, os.Symlink(m.Project, filepath.Join(m.Root, "alias")))
	s, inProject := m.NewSession(codex, harness.Ask), "/view?dir="+url.QueryEscape(m.Project)+"&pane=files&path="
	for want, args := range map[string][]string{
		"/":                                 {},
		inProject:                           {"."},
		inProject + "docs":                  {"../alias/docs/"},
		inProject + "docs%2Fa+b%26c%23d.md": {"docs/a b&c#d.md"},
		inProject + url.QueryEscape(m.Path("../home/notes.txt")): {"../home/notes.txt"},
		"/s/" + s.ID:                           {"--session", s.ID[:8]},
		"/s/" + s.ID + "?pane=files&path=docs": {"--session", s.ID[:8], "docs"},
	} {
		page, _ := signInLink(t, m, args...)
		expect.Equal(t, fmt.Sprint("open ", args), page, g.URL+want)
	}
	expect.Equal(t, "a missing file", m.CLI("open", "absent").Status, 5)
	redirects, err := filepath.Glob(filepath.Join(m.Dir().Run("codes"), "*.html"))
	expect.NoError(t, err)
	expect.Equal(t, "browsers started in all", len(redirects), 2)

	m.Env["BROWSER"] = m.Path("absent")
	printed = m.CLI("open")
	expect.Contains(t, "a browser that is missing", printed.Stdout+printed.Stderr, "#code=", "No browser was started")
}

func TestWithoutADisplayTheTunnelIsNamed(t *testing.T) {
	m := harness.New(t)
	m.Env["SSH_CONNECTION"] = "127.0.0.1 1 127.0.0.1 22"
	term := openTerminal(t, m.Homebase(m.Ctx, "up", "--listen=127.0.0.1:0"))
	term.expect("Ctrl-C stops", "")
	m.Up()
	g := m.Gateway()
	signIn(t, m, regexp.MustCompile(`/#code=(\w+)`).FindStringSubmatch(term.text())[1])

	m.Write("index.html", "")
	forward := func(address string) string {
		parsed, err := url.Parse(address)
		expect.NoError(t, err)
		return fmt.Sprintf("-L %s:127.0.0.1:%[1]s ", parsed.Port())
	}
	tunnel := "ssh -N " + forward(g.URL) + forward(openSite(t, m, m.Project, "index.html").url)
	expect.Contains(t, "up", term.text(), tunnel)
	printed := m.CLI("open")
	expect.Contains(t, "open", printed.Stderr, tunnel)
	signIn(t, m, strings.TrimSpace(strings.TrimPrefix(printed.Stdout, g.URL+"/#code=")))
}
