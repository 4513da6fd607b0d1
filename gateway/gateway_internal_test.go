package gateway

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/signin"
	"github.com/homebase/homebase/test/expect"
)

func TestOwnOriginOnly(t *testing.T) {
	handler := ownOriginOnly(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, test := range []struct {
		name, host string
		origins    []string
		want       int
	}{
		{"no origin", "127.0.0.1:7417", nil, http.StatusOK},
		{"its own page, through a tunnel", "localhost:9000", []string{"http://localhost:9000"}, http.StatusOK},
		{"a rebound name", "example.com:7417", []string{"http://example.com:7417"}, http.StatusForbidden},
		{"another port", "localhost:7417", []string{"http://localhost:3000"}, http.StatusForbidden},
		{"a sandboxed page", "localhost:7417", []string{"null"}, http.StatusForbidden},
		{"two origins", "localhost:7417", []string{"http://localhost:7417", "null"}, http.StatusForbidden},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, &http.Request{Host: test.host, Header: http.Header{"Origin": test.origins}})
		expect.Equal(t, test.name, response.Code, test.want)
	}
}

func TestValidToken(t *testing.T) {
	auth := authenticator{"secret", signin.Of(home.Dir(t.TempDir()))}
	for _, test := range []struct {
		name   string
		header http.Header
		want   string
	}{
		{"none", http.Header{}, ""},
		{"the token", http.Header{"Authorization": {"bearer secret"}}, "secret"},
		{"another token", http.Header{"Authorization": {"Bearer secrets"}}, ""},
		{"another scheme", http.Header{"Authorization": {"Basic secret"}}, ""},
		{"a subprotocol", http.Header{"Upgrade": {"websocket"}, "Sec-Websocket-Protocol": {"homebase, secret"}}, "secret"},
		{"a subprotocol without an upgrade", http.Header{"Sec-Websocket-Protocol": {"secret"}}, ""},
	} {
		expect.Equal(t, test.name, auth.validToken(&http.Request{Header: test.header}), test.want)
	}
}

func TestHarmlessType(t *testing.T) {
	for mimeType, want := range map[string]string{
		"image/png":        "image/png",
		"video/mp4":        "video/mp4",
		"application/pdf":  "application/pdf",
		"text/html":        "text/plain; charset=utf-8",
		"text/javascript":  "text/plain; charset=utf-8",
		"application/wasm": "application/octet-stream",
		"":                 "application/octet-stream",
	} {
		expect.Equal(t, mimeType, harmlessType(mimeType), want)
	}
}
