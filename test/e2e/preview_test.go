package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// A site is an open preview.
type site struct {
	t       *testing.T
	m       *harness.Mesh
	id, url string
}

func openSite(t *testing.T, m *harness.Mesh, project, path string) *site {
	t.Helper()
	id := uuid.NewString()
	opened, err := m.OpenHtml(m.Ctx, &pb.OpenHtmlRequest{PreviewId: id, ProjectDirectory: project, Path: path, Theme: map[string]string{"accent": "#123456"}})
	expect.NoError(t, err)
	return &site{t, m, id, opened.GetUrl()}
}

func (s *site) origin() string {
	address, err := url.Parse(s.url)
	expect.NoError(s.t, err)
	return "http://" + address.Host
}

// request sends a path exactly as it is written.
func (s *site) request(method, path string) (int, http.Header, string) {
	s.t.Helper()
	address, err := url.Parse(s.url)
	expect.NoError(s.t, err)
	request, err := http.NewRequestWithContext(s.m.Ctx, method, "http://127.0.0.1:"+address.Port(), nil)
	expect.NoError(s.t, err)
	request.Host, request.URL.Opaque = address.Host, path
	response, err := http.DefaultClient.Do(request)
	expect.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.NoError(s.t, err)
	return response.StatusCode, response.Header, string(body)
}

// get returns a resource or "404", and checks that the API gives the same.
func (s *site) get(path string) string {
	s.t.Helper()
	status, _, served := s.request("GET", path)
	if status != http.StatusOK {
		served = strconv.Itoa(status)
	}
	var read []byte
	for next := new(int64); next != nil; {
		block, err := s.m.ReadHtmlPreviewResource(s.m.Ctx, &pb.ReadHtmlPreviewResourceRequest{PreviewId: s.id, Path: path, Offset: *next})
		if fault.Is(err, fault.NotFound) {
			read = []byte("404")
			break
		}
		expect.NoError(s.t, err)
		read, next = append(read, block.GetData()...), block.NextOffset
	}
	if string(read) != served {
		s.t.Fatalf("%s is %.80q over HTTP and %.80q through the API", path, served, read)
	}
	return served
}

func (s *site) expect(want map[string]string) {
	s.t.Helper()
	for path, content := range want {
		page, _, _ := strings.Cut(s.get(path), "\n<script>")
		expect.Equal(s.t, path, page, content)
	}
}

func TestSandboxRules(t *testing.T) {
	m := harness.Start(t)
	const theme = `<style id="hb-theme">`
	for _, name := range []string{
		"docs/report.html", "docs/index.html", "src/chart.js", "a b.js", "a:b.js", `a\b.js`, ".env", "src/.secret",
		".vitepress/dist/index.html", ".vitepress/dist/app.js", ".vitepress/dist/.key", ".vitepress/config.js",
		"../home/own.html", "../home/diary", "../home/site/index.html", "../home/site/app.js",
	} {
		m.Write(name, filepath.Base(name))
	}
	for link, target := range map[string]string{"assets": m.Home, "innocent.js": ".env", "alias": "src"} {
		expect.NoError(t, os.Symlink(target, m.Path(link)))
	}
	report := func(t *testing.T) *site { return openSite(t, m, m.Project, "docs/report.html") }
	page := func(t *testing.T, content string) string {
		m.Write("page.html", content)
		return openSite(t, m, m.Project, "page.html").get("/page.html")
	}

	for name, rule := range map[string]func(t *testing.T){
		"the root is the project": func(t *testing.T) {
			s := report(t)
			expect.Equal(t, "URL", regexp.MustCompile(`^http://`+s.id+`\.localhost:\d+/docs/report\.html$`).MatchString(s.url), true)
			s.expect(map[string]string{"/src/chart.js": "chart.js", "/a%20b.js": "a b.js", "/alias/chart.js": "chart.js"})
		},
		"outside the project the root is the document's folder": func(t *testing.T) {
			openSite(t, m, m.Project, filepath.Join(m.Home, "site")).expect(map[string]string{"/app.js": "app.js", "/diary": "404"})
			expect.Equal(t, "a relative path", expect.Reason(m.OpenHtml(m.Ctx, &pb.OpenHtmlRequest{
				PreviewId: uuid.NewString(), ProjectDirectory: m.Project, Path: "assets/own.html",
			})), "OUTSIDE_WORKTREE")
		},
		"the home folder and those above are never the root": func(t *testing.T) {
			for _, project := range []string{m.Home, m.Root, "/"} {
				m.MustCLI("trust", "--revoke", project)
				openSite(t, m, project, filepath.Join(m.Home, "site")).expect(map[string]string{"/app.js": "app.js", "/diary": "404"})
				openSite(t, m, project, filepath.Join(m.Home, "own.html")).expect(map[string]string{"/own.html": "own.html", "/diary": "404", "/site/app.js": "404"})
			}
		},
		"an id binds to one document": func(t *testing.T) {
			request := &pb.OpenHtmlRequest{PreviewId: report(t).id, ProjectDirectory: m.Project, Path: "docs/report.html"}
			expect.Equal(t, "the same", expect.Reason(m.OpenHtml(m.Ctx, request)), "")
			request.Path = "docs/index.html"
			expect.Equal(t, "another", expect.Reason(m.OpenHtml(m.Ctx, request)), "PREVIEW_ID_TAKEN")
		},
		"dots, backslash, colon and NUL are refused after decoding": func(t *testing.T) {
			report(t).expect(map[string]string{
				"/docs/../src/chart.js": "404", "/docs/%2e%2e/src/chart.js": "404", "/docs%2f..%2fsrc/chart.js": "404",
				"/a%5cb.js": "404", "/a%3ab.js": "404", "/src/chart.js%00": "404",
			})
		},
		"a folder serves its index": func(t *testing.T) {
			report(t).expect(map[string]string{"/docs": "index.html", "/docs/": "index.html", "/src/": "404", "/": "404"})
		},
		"what is missing or outside is 404": func(t *testing.T) {
			report(t).expect(map[string]string{"/absent.js": "404", "/assets/diary": "404", "/assets/site/": "404"})
		},
		"what is hidden is 404, by its resolved path too": func(t *testing.T) {
			report(t).expect(map[string]string{
				"/.env": "404", "/%2eenv": "404", "/.git/HEAD": "404", "/src/.secret": "404", "/innocent.js": "404", "/.vitepress/dist/app.js": "404",
			})
		},
		"the hidden folders that hold the document are not": func(t *testing.T) {
			openSite(t, m, m.Project, ".vitepress/dist").expect(map[string]string{
				"/.vitepress/dist/app.js": "app.js", "/.vitepress/config.js": "config.js", "/.vitepress/dist/.key": "404", "/.env": "404",
			})
		},
		"methods": func(t *testing.T) {
			s := report(t)
			for method, want := range map[string]int{"OPTIONS": 204, "GET": 200, "HEAD": 200, "POST": 405, "PUT": 405, "DELETE": 405} {
				status, _, body := s.request(method, "/src/chart.js")
				expect.Equal(t, method, []any{status, body == "chart.js"}, []any{want, method == "GET"})
			}
		},
		"headers": func(t *testing.T) {
			for _, path := range []string{"/docs/report.html", "/absent"} {
				s := report(t)
				_, header, _ := s.request("GET", path)
				for name, want := range map[string]string{
					"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Access-Control-Allow-Origin": "*",
					"Content-Security-Policy": "sandbox allow-scripts allow-forms; default-src data: blob: 'unsafe-inline' 'unsafe-eval' " + s.origin() + "; form-action 'none'",
					"Connection-Allowlist":    "(response-origin); webrtc=block",
				} {
					expect.Equal(t, name, header.Get(name), want)
				}
			}
		},
		"the web client's frame may hold this preview and no other host or port": func(t *testing.T) {
			s := report(t)
			_, header, _ := s.request("GET", "/.homebase/frame")
			expect.Equal(t, "policy", header.Get("Content-Security-Policy"), "sandbox allow-scripts allow-forms; default-src 'unsafe-inline'; form-action 'none'; frame-src "+s.origin())
		},
		"a host that is no preview gets no file, and stays out of the policy": func(t *testing.T) {
			s := report(t)
			for host, want := range map[string]int{"probe": 204, "a;sandbox": 404} {
				other := &site{t, m, host, strings.Replace(s.url, s.id, host, 1)}
				status, header, _ := other.request("GET", "/docs/report.html")
				expect.Equal(t, host, status, want)
				expect.Lacks(t, "policy", header.Get("Content-Security-Policy"), host)
			}
		},
		"the theme ends the head": func(t *testing.T) {
			expect.Contains(t, "page", page(t, `<HEAD><script>"</head>"</script><!-- </head> --></HEAD><p>`), "-->"+theme, "--hb-text:", "--hb-accent:#123456}</style></HEAD>")
			expect.Contains(t, "page", page(t, `<head><title>é</title><body>`), "</title>"+theme, "</style><body>")
		},
		"no theme without a head or outside UTF-8": func(t *testing.T) {
			expect.Lacks(t, "page", page(t, "<header>No head</header>")+page(t, "<head></head>caf\xe9"), theme)
			expect.Contains(t, "UTF-16", page(t, "\xff\xfe<\x00p\x00>\x00"), "h\x00b\x00c\x00o\x00d\x00e\x00")
		},
		"the navigation script follows the document, and the file is untouched": func(t *testing.T) {
			long := "<head></head>" + harness.NumberedLines(5<<20) + "</html>"
			_, after, _ := strings.Cut(page(t, long), "</style>")
			script, whole := strings.CutPrefix(after, long[len("<head>"):])
			expect.Contains(t, "script", script, "<script>", "hbcode.html.open", "hbcode.html.ready")
			expect.Equal(t, "the page and its file", []bool{whole, m.Read("page.html") == long}, []bool{true, true})
		},
		"a preview closes": func(t *testing.T) {
			s := report(t)
			expect.Equal(t, "close", expect.Reason(m.ClosePreview(m.Ctx, &pb.ClosePreviewRequest{PreviewId: s.id})), "")
			s.expect(map[string]string{"/docs/report.html": "404"})
		},
	} {
		t.Run(name, rule)
	}
}

func TestRendersMarkdownAndReadsWebPages(t *testing.T) {
	m := harness.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<title>News</title><p>Nothing \x1b[2Jhappened.")
	}))
	defer server.Close()
	expect.Contains(t, "a private address", m.CLI("read", server.URL).Stderr, "private or loopback", "--allow-private")
	expect.Equal(t, "allowed", m.MustCLI("read", "--allow-private", server.URL), "# News\n\nNothing happened.\n")

	m.Up()
	var waiting atomic.Int32
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		waiting.Add(1)
		<-request.Context().Done()
		waiting.Add(-1)
	}))
	defer slow.Close()
	reading, stopReading := context.WithCancel(m.Ctx)
	defer stopReading()
	for range 4 {
		go func() {
			_, _ = m.ReadWebPage(reading, &pb.ReadWebPageRequest{Url: slow.URL, AllowPrivateAddress: true})
		}()
	}
	expect.Eventually(t, "the fetches", func() bool { return waiting.Load() == 4 })

	m.Write("docs/guide.md", "\xef\xbb\xbf# Guide\r\n![](../logo.png)")
	rendered, err := m.RenderMarkdown(m.Ctx, &pb.RenderMarkdownRequest{ProjectDirectory: m.Project, Path: "docs/guide.md"})
	expect.NoError(t, err)
	expect.Contains(t, "HTML", rendered.GetHtml(), `<h1 id="md-guide">`, `data-project-path="logo.png"`)
	expect.Equal(t, "fetches that it did not wait for", waiting.Load(), 4)

	expect.NoError(t, syscall.Kill(m.Find("homebase convert-document")[0], syscall.SIGQUIT))
	expect.Eventually(t, "a converter's last words in the log", func() bool { return strings.Contains(m.Read(m.Dir().Log()), "SIGQUIT") })
}
