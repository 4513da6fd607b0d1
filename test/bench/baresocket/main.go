// Baresocket is the least that a relay can be: a WebSocket server that prints its URL,
// pings every 15 s, and sends each binary message back.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

const heartbeat = 15 * time.Second

func main() {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, http.HandlerFunc(echo)))
}

func echo(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer socket.CloseNow()
	socket.SetReadLimit(-1)
	ctx := context.Background()
	var ping func()
	ping = func() {
		if socket.Write(ctx, websocket.MessageText, []byte(`{"type":"ping"}`)) == nil {
			time.AfterFunc(heartbeat, ping)
		}
	}
	time.AfterFunc(heartbeat, ping)
	for {
		kind, message, err := socket.Read(ctx)
		if err != nil || kind == websocket.MessageBinary && socket.Write(ctx, kind, message) != nil {
			return
		}
	}
}
