package main

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/kept"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// relayAddress is stored, so it lies below the ports that the system hands out.
const relayAddress = "127.0.0.1:27418"

type object = map[string]any

type writer struct {
	*rig.World
	ctx        context.Context
	url, token string
	record     kept.Record
}

func (w *writer) work() {
	w.call("project.add", object{"directory": w.Project})
	w.cli("project", "set", "--agent=claude", "--setup=echo ready")
	w.cli("trust")
	w.call("profile.add", object{"agent": "AGENT_CODEX", "name": "work"})
	for _, agent := range []string{"codex", "claude"} {
		w.session(agent)
	}
	// Only the gateway's claim remembers this result: the service's own key ends in a week.
	w.remember(kept.Exchange{Method: "session.create", Key: "claimed", Params: object{"projectDirectory": w.Project}})
	w.pair()
	for _, method := range []string{"project.list", "profile.list", "usage.list", "session.list"} {
		w.remember(kept.Exchange{Method: method})
	}
	w.remember(kept.Exchange{Method: "session.search", Params: object{"query": "cafe"}})
}

// session leaves one with a whole turn, a turn that failed, and a queue held behind it.
func (w *writer) session(agent string) {
	attachment, content := filepath.Join(w.Project, agent+".bin"), "\x00\xff attached for "+agent
	check(rig.WriteFile(attachment, content))
	id := strings.TrimSpace(w.cli("run", "--detach", "--agent", agent, "--permission-mode=ask", "--attach", attachment, w.Model.Script(
		model.Step{Reasoning: "Count first.", Preface: "Counting.", Command: "touch counted; sleep 1; seq 3000; printf 'é\\0'; exit 3", UsedPercent: 12},
		model.Step{Edit: &model.Edit{Path: filepath.Join(w.Project, agent+".txt"), New: strings.Repeat("A line of a long edit.\n", 500) + "The end."}},
		model.Step{Text: "The **café** is open. 😀"},
	)))
	session := object{"appSessionId": id}
	w.settle(id)

	release := make(chan struct{})
	w.cli("send", id, w.Model.Script(model.Step{Status: 400, Hold: release}))
	var submits []kept.Exchange
	for _, text := range []string{"The first to wait for " + agent + ".", "The second to wait for " + agent + "."} {
		params := object{"appSessionId": id, "operationId": uuid.NewString(), "text": text}
		w.call("outbox.submit", params)
		submits, w.record.Held[id] = append(submits, kept.Exchange{Method: "outbox.submit", Params: params}), append(w.record.Held[id], text)
	}
	close(release)
	w.settle(id)

	for _, submit := range submits {
		w.remember(submit)
	}
	w.remember(kept.Exchange{Method: "session.get", Params: session})
	w.remember(kept.Exchange{Method: "outbox.list", Params: session})
	for _, row := range w.remember(kept.Exchange{Method: "timeline.list", Params: session})["rows"].([]any) {
		for _, body := range row.(object) {
			body, _ := body.(object)
			if output := body["commandOutput"]; output != nil {
				w.remember(kept.Exchange{Method: "run.chatCommandOutputRead", Params: object{"appSessionId": id, "commandOutput": output, "length": 256 << 10}})
			}
			attached, _ := body["attachments"].([]any)
			for _, file := range attached {
				w.record.Files[file.(object)["path"].(string)] = []byte(content)
			}
		}
	}
}

// settle allows all that a session asks, until it is idle.
func (w *writer) settle(id string) {
	for ; ; time.Sleep(100 * time.Millisecond) {
		session := w.call("session.get", object{"appSessionId": id})["session"].(object)
		for _, request := range session["pendingRequests"].([]any) {
			w.call("run.respond", object{"appSessionId": id, "requestId": request.(object)["id"], "decision": "DECISION_ALLOW"})
		}
		if session["state"] == "SESSION_STATE_IDLE" {
			return
		}
	}
}

func (w *writer) pair() {
	w.call("link.host", object{"url": "http://" + relayAddress, "listen": relayAddress})
	invitation := must(devicelink.ParseLink(must(w.Invite(w.ctx))))
	device := must(remote.Pair(w.ctx, invitation, must(sealed.NewKey()), "A phone"))
	device.Name = "" // It is this computer's.
	conn := device.Connect()
	defer conn.Close()

	// Nothing is ever sent there, since the address is private.
	w.record.Device, w.record.PushEndpoint = &device, "https://"+relayAddress+"/push"
	encode := base64.RawURLEncoding.EncodeToString
	must(pb.NewPushServiceClient(conn).Subscribe(w.ctx, &pb.SubscribeRequest{
		Endpoint: w.record.PushEndpoint, P256Dh: encode(must(ecdh.P256().GenerateKey(rand.Reader)).PublicKey().Bytes()), Auth: encode(make([]byte, 16)),
	}))
	w.remember(kept.Exchange{Method: "push.get"})
	w.remember(kept.Exchange{Method: "device.list"})
}

func (w *writer) call(method string, params object) object {
	return must(kept.Exchange{Method: method, Params: params}.Call(w.ctx, w.url, w.token))
}

func (w *writer) remember(exchange kept.Exchange) object {
	exchange.Result = must(exchange.Call(w.ctx, w.url, w.token))
	w.record.Exchanges = append(w.record.Exchanges, exchange)
	return exchange.Result
}

func (w *writer) cli(args ...string) string {
	var stderr strings.Builder
	command := w.Homebase(w.ctx, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		panic(fmt.Sprint(args, err, stderr.String()))
	}
	return string(output)
}
