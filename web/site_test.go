package web_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/web"
)

func TestSite(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"index.html", "frame.html", "remote.html", "app.webmanifest", "icons/small.png", "assets/app-1a2b.js"} {
		files[name] = &fstest.MapFile{Data: []byte("content of " + name)}
	}
	handler := web.Site{Files: files}.Before(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	send := func(method, path, header, value string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
		request.Header.Set(header, value)
		handler.ServeHTTP(response, request)
		return response
	}
	get := func(path, encodings string) *httptest.ResponseRecorder {
		return send("GET", path, "Accept-Encoding", encodings)
	}

	for path, want := range map[string][]string{
		"/s/3f2a?pane=files":  {"content of index.html", "text/html; charset=utf-8", "no-cache"},
		"/app.webmanifest":    {"content of app.webmanifest", "application/manifest+json", "no-cache"},
		"/icons/small.png":    {"content of icons/small.png", "image/png", "no-cache"},
		"/assets/app-1a2b.js": {"content of assets/app-1a2b.js", "text/javascript; charset=utf-8", "max-age=31536000, immutable"},
	} {
		got := get(path, "")
		expect.Equal(t, path, []string{got.Body.String(), got.Header().Get("Content-Type"), got.Header().Get("Cache-Control")}, want)
	}
	for path, want := range map[string]int{"/assets/old.js": 404, "/assets/": 404, "/icons": 418, "/sessions": 418, "/pair": 418, "/v1/sessions": 418} {
		got := get(path, "")
		expect.Equal(t, path, []any{got.Code, got.Header().Get("Cache-Control")}, []any{want, ""})
	}
	expect.Equal(t, "a POST", send("POST", "/", "Accept", "*/*").Code, http.StatusTeapot)

	local := handler
	handler = web.Site{Files: files, Remote: true}.Before(http.NotFoundHandler())
	for _, path := range []string{"/", "/pair", "/computers", "/s/3f2a", "/index.html"} {
		expect.Equal(t, path+" at a relay", get(path, "").Body.String(), "content of remote.html")
	}
	handler = local

	frame := get("/frame.html", "").Header()
	expect.Contains(t, "the frame's policy", frame.Get("Content-Security-Policy"), "sandbox allow-scripts allow-forms;", "form-action 'none'", "frame-ancestors 'self'")
	expect.Equal(t, "the frame's connections", frame.Get("Connection-Allowlist"), "(); webrtc=block; report-to=page")

	for offer, want := range map[string]string{"gzip": "gzip", "br, gzip; q=0.5": "gzip", "gzip;q=0": "", "br": ""} {
		expect.Equal(t, "the encoding for "+offer, get("/", offer).Header().Get("Content-Encoding"), want)
	}
	expect.Equal(t, "the encoding of a PNG", get("/icons/small.png", "gzip").Header().Get("Content-Encoding"), "")
	unzipped, err := gzip.NewReader(get("/", "gzip").Body)
	expect.NoError(t, err)
	page, err := io.ReadAll(unzipped)
	expect.NoError(t, err)
	expect.Equal(t, "the page", string(page), "content of index.html")

	tag := get("/", "").Header().Get("ETag")
	expect.Equal(t, "the same build", send("GET", "/", "If-None-Match", tag).Code, http.StatusNotModified)
	files["index.html"].Data = []byte("new")
	expect.Equal(t, "another build", send("GET", "/", "If-None-Match", tag).Body.String(), "new")
}
