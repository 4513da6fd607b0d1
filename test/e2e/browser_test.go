package e2e_test

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

// browse opens a URL in Chromium and returns its console, up to the line "done".
func browse(t *testing.T, m *harness.Mesh, url string) string {
	t.Helper()
	profile := filepath.Join(m.Root, "browser-"+rand.Text())
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE *.localhost, EXCLUDE 127.0.0.1",
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup", // Pages that it would load for its address bar.
		"--enable-logging=stderr", "--remote-debugging-pipe", "--user-data-dir=" + profile, url,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// The browser stays for as long as its debugging pipe is open.
	commands, keepAlive, err := os.Pipe()
	expect.NoError(t, err)
	replies, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	expect.NoError(t, err)
	browser := m.Command(m.Ctx, harness.Optional(t, "chromium"), args...)
	browser.ExtraFiles = []*os.File{commands, replies}
	log, err := browser.StderrPipe()
	expect.NoError(t, err)
	expect.NoError(t, browser.Start())
	defer func() {
		_, _, _ = keepAlive.Close(), commands.Close(), replies.Close()
		_ = browser.Wait()
	}()

	var console strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, message, ok := strings.Cut(lines.Text(), ":CONSOLE"); ok {
			console.WriteString(message + "\n")
			if strings.Contains(message, `"done"`) {
				return console.String()
			}
		}
	}
	t.Fatalf("the page never finished:\n%s", &console)
	return ""
}

const probingPage = `<!doctype html><html><head><link rel="stylesheet" href="../src/style.css"><script src="%[1]s/library.js"></script></head>
<body><img src="%[1]s/pixel"><script type="module">
import { name } from "../src/chart.js";
const attempt = async (what, act) => console.log(what + " " + await Promise.resolve().then(act).catch(() => "blocked"));
const read = async (url, options) => { const reply = await fetch(url, options); return reply.ok ? reply.text() : reply.status; };
await attempt("module", () => name);
await attempt("fetch", () => read("/data/sales.json"));
await attempt("font", async () => (await document.fonts.load("1em Sample"))[0].status);
await attempt("theme", () => getComputedStyle(document.body).getPropertyValue("--hb-background"));
await attempt("storage", () => { localStorage.setItem("k", "kept"); return localStorage.getItem("k"); });
await attempt("library", () => window.library ?? "blocked");
await attempt("env", () => read("../.env"));
await attempt("gateway", () => read("%[2]s/openapi.json", { mode: "no-cors" }));
await attempt("other", () => read("%[1]s/fetch"));
await attempt("socket", () => new Promise((resolve, reject) => Object.assign(new WebSocket("%[1]s".replace("http", "ws")), { onopen: resolve, onerror: reject })));
setTimeout(() => console.log("done"), 300);
</script></body></html>`

func TestPreviewInARealBrowser(t *testing.T) {
	m := harness.Start(t)
	var connections atomic.Int32
	other := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		fmt.Fprint(w, `window.library = "loaded"`)
	}))
	other.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	other.Start()
	defer other.Close()
	for name, content := range map[string]string{
		"docs/report.html": fmt.Sprintf(probingPage, other.URL, m.Status().GetUrl()),
		"src/chart.js":     `export const name = "chart";`,
		"src/style.css":    `@font-face { font-family: Sample; src: url(sample.ttf) }`,
		"src/sample.ttf":   string(goregular.TTF),
		"data/sales.json":  "[42]",
		".env":             "SECRET=1",
	} {
		m.Write(name, content)
	}

	s := openSite(t, m, m.Project, "docs/report.html")
	console := browse(t, m, s.url)
	expect.Contains(t, "console", console, "module chart", "fetch [42]", "font loaded", "theme #", "storage kept",
		"library blocked", "env 404", "gateway blocked", "other blocked", "socket blocked")
	expect.Equal(t, "connections to the other server", connections.Load(), 0)
	preview, err := m.GetPreview(m.Ctx, &pb.GetPreviewRequest{PreviewId: s.id})
	expect.NoError(t, err)
	expect.Contains(t, "what was blocked", fmt.Sprint(preview.GetBlockedOrigins()), other.URL)

	_, err = m.AllowOrigins(m.Ctx, &pb.AllowOriginsRequest{PreviewId: s.id, Origins: []string{other.URL}})
	expect.NoError(t, err)
	console = browse(t, m, s.url)
	expect.Contains(t, "console", console, "library loaded", "other window.library", "gateway blocked", "env 404")
}

func TestViteBuildInAnEmbeddedPreview(t *testing.T) {
	m := harness.Start(t)
	vite, err := rig.Tool("vite/node_modules/vite/bin/vite.js")
	expect.NoError(t, err)
	for name, content := range map[string]string{
		"index.html": `<!doctype html><head><script type="module" src="/main.js"></script><script src="http://127.0.0.1:1/early.js"></script></head>
			<a href="mailto:a@example.com"></a><a href="other.html"></a><a href="https://example.com/"></a>`,
		"main.js":   `import "./style.css"; import("./lazy.js").then((lazy) => lazy.run());`,
		"style.css": `body { margin: 7px }`,
		"lazy.js":   `export function run() { console.log("margin " + getComputedStyle(document.body).margin); for (const link of document.links) link.click(); }`,
	} {
		m.Write("app/"+name, content)
	}
	build := m.Run(m.Command(m.Ctx, harness.Optional(t, "node"), vite, "build", "app"))
	expect.Equal(t, "the build: "+build.Stderr, build.Status, 0)

	s := openSite(t, m, m.Project, "app/dist")
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script>
			let web, blocked;
			addEventListener("message", ({ data }) => {
				console.log([data.type, data.url, data.blocked].join(" "));
				web ||= data.url.includes("example.com/");
				blocked ||= data.blocked?.length;
				if (web && blocked) console.log("done");
			});</script><iframe sandbox="allow-scripts" src=%q></iframe>`, s.url)
	}))
	defer app.Close()
	console := browse(t, m, app.URL)
	expect.Contains(t, "console", console, "margin 7px", "hbcode.html.ready "+s.url+" http://127.0.0.1:1",
		"hbcode.html.open "+strings.TrimSuffix(s.url, "index.html")+"other.html", "hbcode.html.open https://example.com/")
	expect.Lacks(t, "console", console, "mailto")
}
