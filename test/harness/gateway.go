package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/test/expect"
)

// An Object is decoded JSON.
type Object = map[string]any

// A Gateway is the mesh over HTTP, as the holder of a token sees it.
type Gateway struct {
	c          *Client
	URL, Token string
}

// GatewayAt returns the gateway at a URL.
func (c *Client) GatewayAt(url, token string) *Gateway { return &Gateway{c, url, token} }

// Gateway returns the running mesh's gateway, with the user's token.
func (m *Mesh) Gateway() *Gateway {
	m.t.Helper()
	return m.GatewayAt(m.Status().GetUrl(), strings.TrimSpace(m.MustCLI("token")))
}

// Anonymous returns the gateway as one sees it who has no token.
func (g *Gateway) Anonymous() *Gateway { return g.c.GatewayAt(g.URL, "") }

// Open sends a request. It takes headers as names and values in turn.
func (g *Gateway) Open(method, path, body string, headers ...string) *http.Response {
	g.c.t.Helper()
	request, err := http.NewRequestWithContext(g.c.Ctx, method, g.URL+path, strings.NewReader(body))
	expect.NoError(g.c.t, err)
	request.Header.Set("Authorization", "Bearer "+g.Token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	expect.NoError(g.c.t, err)
	return response
}

// Request is Open for a response's status and whole body.
func (g *Gateway) Request(method, path, body string, headers ...string) (int, string) {
	g.c.t.Helper()
	response := g.Open(method, path, body, headers...)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	expect.NoError(g.c.t, err)
	return response.StatusCode, string(content)
}

// Header returns the headers of a path that must be there.
func (g *Gateway) Header(path string) http.Header {
	g.c.t.Helper()
	response := g.Open("HEAD", path, "")
	expect.NoError(g.c.t, response.Body.Close())
	expect.Equal(g.c.t, "HEAD "+path, response.StatusCode, http.StatusOK)
	return response.Header
}

// Call returns the result of a JSON-RPC call that must succeed.
func (g *Gateway) Call(method, params string) Object {
	g.c.t.Helper()
	_, body := g.Request("POST", "/rpc", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params))
	expect.Contains(g.c.t, method, body, `"result"`)
	return Decode(g.c.t, body)["result"].(Object)
}

// Dial opens a WebSocket for the length of the test.
func (g *Gateway) Dial() *websocket.Conn {
	g.c.t.Helper()
	socket, _, err := websocket.Dial(g.c.Ctx, g.URL+"/rpc", &websocket.DialOptions{Subprotocols: []string{g.Token}}) //nolint:bodyclose // The library does.
	expect.NoError(g.c.t, err)
	g.c.t.Cleanup(func() { socket.CloseNow() })
	expect.Equal(g.c.t, "subprotocol", socket.Subprotocol(), g.Token)
	return socket
}

// Decode decodes a JSON object.
func Decode(t *testing.T, text string) (decoded Object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return decoded
}

// Encode returns a value as JSON.
func Encode(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	expect.NoError(t, err)
	return string(encoded)
}

// Dig follows a path of names and indices into decoded JSON.
func Dig(value any, path ...any) any {
	for _, step := range path {
		if name, ok := step.(string); ok {
			value = value.(Object)[name]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}

// StatusOf takes a Request's two results.
func StatusOf(status int, _ string) int { return status }
