// Standin speaks as much of Codex's protocol as streaming takes, at almost no cost of
// its own. The prompt "pace N" gets N deltas at 50 a second, each of them the time
// when it was written. "flood N" gets N words at once.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"strings"
	"time"
)

const (
	interval         = 20 * time.Millisecond
	deltasPerMessage = 1000
	vocabulary       = 5000
)

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ThreadID, ClientUserMessageID string
		Input                         []struct{ Text string }
	}
}

func main() {
	for requests := json.NewDecoder(os.Stdin); ; {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		if r.ID != nil {
			fmt.Printf(`{"id":%s,"result":{"thread":{"id":%q}}}`+"\n", r.ID, rand.Text())
		}
		if r.Method == "turn/start" {
			go play(r)
		}
	}
}

func play(r request) {
	turnID := rand.Text()
	notify := func(method, format string, args ...any) {
		fmt.Printf(`{"method":%q,"params":{"threadId":%q,"turnId":%q,%s}}`+"\n", method, r.Params.ThreadID, turnID, fmt.Sprintf(format, args...))
	}
	var manner string
	count := 1
	_, _ = fmt.Sscan(r.Params.Input[0].Text, &manner, &count) // Any other prompt gets one word.
	next := word
	if manner == "pace" {
		time.Sleep(mathrand.N(interval))
		ticks := time.Tick(interval)
		next = func() string {
			<-ticks
			return fmt.Sprint(time.Now().UnixMicro(), " ")
		}
	}

	notify("turn/started", `"turn":{"id":%q}`, turnID)
	notify("item/completed", `"item":{"type":"userMessage","id":"prompt","clientId":%q}`, r.Params.ClientUserMessageID)
	for ; count > 0; count -= deltasPerMessage {
		var text strings.Builder
		for range min(count, deltasPerMessage) {
			delta := next()
			text.WriteString(delta)
			notify("item/agentMessage/delta", `"itemId":"%d","delta":%q`, count, delta)
		}
		notify("item/completed", `"item":{"type":"agentMessage","id":"%d","text":%q}`, count, text.String())
	}
	notify("turn/completed", `"turn":{"id":%q,"status":"completed"}`, turnID)
}

func word() string { return fmt.Sprintf("w%04d ", mathrand.N(vocabulary)) }
