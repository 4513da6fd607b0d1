package gateway

import (
	"context"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"golang.org/x/sync/semaphore"

	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/fault"
)

const (
	maxSockets = 1024
	// maxDiscardedBytes is read of a message that is too large, so that its sender gets to hear why.
	maxDiscardedBytes = 256 << 20
)

// rpcHandler carries JSON-RPC over POST and over a WebSocket.
type rpcHandler struct {
	server  *jsonrpc.Server
	auth    authenticator
	sockets *semaphore.Weighted
}

func (h rpcHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case isUpgrade(r):
		h.serveSocket(w, r)
	case r.Method == http.MethodPost:
		h.servePost(w, r)
	default:
		w.Header().Set("Allow", http.MethodPost)
		writeJSON(w, http.StatusMethodNotAllowed, jsonrpc.Failure(nil, fault.NotARequest.New("Use POST, or upgrade to a WebSocket.")))
	}
}

func (h rpcHandler) servePost(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r.Body)
	if err != nil {
		writeError(w, err)
		return
	}
	if reply := h.server.Answer(r.Context(), jsonrpc.Parse(body)); reply != nil {
		writeJSON(w, http.StatusOK, reply)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

func (h rpcHandler) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !h.sockets.TryAcquire(1) {
		writeError(w, fault.Busy.New("At most %d WebSockets may be open at once.", maxSockets))
		return
	}
	defer h.sockets.Release(1)
	// A browser hangs up unless one of its subprotocols is chosen.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"homebase", h.auth.validToken(r)}})
	if err != nil {
		return // Accept has answered.
	}
	defer socket.CloseNow()
	socket.SetReadLimit(maxDiscardedBytes)
	h.server.Serve(r.Context(), socketTransport{socket})
}

// socketTransport is a WebSocket as a jsonrpc.Transport.
type socketTransport struct{ socket *websocket.Conn }

func (t socketTransport) Receive(ctx context.Context) (jsonrpc.Message, error) {
	_, reader, err := t.socket.Reader(ctx)
	if err != nil {
		return jsonrpc.Message{}, err
	}
	message, err := io.ReadAll(io.LimitReader(reader, jsonrpc.MaxRequestBytes+1))
	if len(message) > jsonrpc.MaxRequestBytes {
		_, _ = io.Copy(io.Discard, reader)
		err = tooLarge(jsonrpc.MaxRequestBytes)
		_ = t.socket.Close(websocket.StatusMessageTooBig, err.Error()) // Its id is unknown, so no response would end the call.
	}
	if err != nil {
		return jsonrpc.Message{}, err
	}
	return jsonrpc.Parse(message), nil
}

func (t socketTransport) Send(ctx context.Context, reply jsonrpc.Reply) error {
	return t.socket.Write(ctx, websocket.MessageText, reply.Body)
}
