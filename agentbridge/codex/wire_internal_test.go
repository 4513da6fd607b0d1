package codex

import (
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func decode[T any](t *testing.T, text string) (decoded T) {
	t.Helper()
	expect.Equal(t, "valid JSON", agent.Decode([]byte(text), &decoded), true)
	return decoded
}

// expectJSON compares meanings, so the order of members is free but null is not absence.
func expectJSON(t *testing.T, what string, got any, want string) {
	t.Helper()
	encoded, err := json.Marshal(got)
	expect.NoError(t, err)
	expect.Equal(t, what, decode[any](t, string(encoded)), decode[any](t, want))
}

func TestEmptyAndAbsentFields(t *testing.T) {
	for name, c := range map[string]struct {
		sent any
		want string
	}{
		"a notification":       {request{Method: "initialized"}, `{"method":"initialized"}`},
		"no parameters":        {request{"1", string(modelList), none{}}, `{"id":"1","method":"model/list","params":{}}`},
		"a response to id 0":   {response{ID: json.RawMessage("0"), Result: none{}}, `{"id":0,"result":{}}`},
		"a refusal":            {response{ID: json.RawMessage("1"), Error: &rpcError{methodNotFound, "No"}}, `{"id":1,"error":{"code":-32601,"message":"No"}}`},
		"no project":           {configParams{}, `{}`},
		"a first page":         {historyParams{ThreadID: "t"}, `{"threadId":"t"}`},
		"an image and no text": {inputOf("", []*pb.Attachment{{Path: "/a.png"}}), `[{"type":"text","text":""},{"type":"localImage","path":"/a.png"}]`},
		"a steer": {
			turnSteerParams{userMessage{"t", "m", inputOf("Hi", nil)}, "u"},
			`{"threadId":"t","clientUserMessageId":"m","expectedTurnId":"u","input":[{"type":"text","text":"Hi"}]}`,
		},
		"no effort": {
			chooseMode(&pb.RunSpec{}, config{}, "loaded"),
			`{"mode":"default","settings":{"model":"loaded","reasoning_effort":null}}`,
		},
		"the user's defaults": {
			chooseMode(&pb.RunSpec{}, config{Model: "own", Effort: "low"}, "loaded"),
			`{"mode":"default","settings":{"model":"own","reasoning_effort":"low"}}`,
		},
		"the session's choices": {
			chooseMode(&pb.RunSpec{Model: "chosen", ReasoningEffort: "high", PermissionMode: planMode}, config{Model: "own", Effort: "low"}, "loaded"),
			`{"mode":"plan","settings":{"model":"chosen","reasoning_effort":"high"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) { expectJSON(t, "message", c.sent, c.want) })
	}
}
