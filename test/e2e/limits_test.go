package e2e_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()

	status, _ := g.Request("GET", "/v1/sessions", "", "Cookie", strings.Repeat("x", 265<<10))
	expect.Equal(t, "long headers", status, http.StatusRequestHeaderFieldsTooLarge)
	_, body := g.Request("POST", "/auth/redeem", `{"code": "`+strings.Repeat("x", 1024)+`"}`)
	expect.Contains(t, "a long code", body, "REQUEST_TOO_LARGE", "at most 1 KiB")
	_, body = g.Request("POST", "/rpc", strings.Repeat("[", 10_001)+strings.Repeat("]", 10_001))
	expect.Contains(t, "deep JSON", body, "nests more than")

	socket := g.Dial()
	expect.NoError(t, socket.Write(m.Ctx, websocket.MessageText, make([]byte, 12<<20)))
	_, _, err := socket.Read(m.Ctx)
	closed, _ := errors.AsType[websocket.CloseError](err)
	expect.Equal(t, "a long message", closed, websocket.CloseError{Code: websocket.StatusMessageTooBig, Reason: "A request may have at most 8 MiB."})

	markdown := strings.Repeat("<div>", 600)
	expect.Equal(t, "deep Markdown", expect.Reason(m.RenderMarkdown(m.Ctx, &pb.RenderMarkdownRequest{Markdown: &markdown})), "NESTED_TOO_DEEPLY")
	expect.Equal(t, "restarts", m.Service("preview").GetRestarts()+m.Service("gateway").GetRestarts(), 0)
}
