package jsonrpc_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/test/expect"
)

func TestARefusalCostsLittleMoreThanItsRequest(t *testing.T) {
	const entries = 300_000
	var members strings.Builder
	for i := range entries {
		fmt.Fprintf(&members, `"%x":"",`, i)
	}
	object := "{" + members.String() + `"id":1}`
	list := "[" + strings.Repeat(`"",`, entries) + `""]`
	call := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}"
	}
	sealed := func(params []byte) jsonrpc.Message {
		return jsonrpc.Request(json.RawMessage("1"), "outbox.submit", "key", params)
	}

	for name, c := range map[string]struct {
		read          func([]byte) jsonrpc.Message
		text, refusal string
	}{
		"a batch":            {jsonrpc.Parse, list, "A batch holds from 1 to 100"},
		"members":            {jsonrpc.Parse, object, "at most five members"},
		"members in a batch": {jsonrpc.Parse, "[" + object + "]", "at most five members"},
		"a list":             {jsonrpc.Parse, call("outbox.submit", `{"attachmentIds":`+list+"}"), "more than 10000 values"},
		"a map":              {jsonrpc.Parse, call("run.respond", `{"answers":`+object+"}"), "more than 10000 values"},
		"a sealed list":      {sealed, `{"attachmentIds":` + list + "}", "more than 10000 values"},
		"a sealed text":      {sealed, `{"text":"` + strings.Repeat("x", jsonrpc.MaxRequestBytes) + `"}`, "REQUEST_TOO_LARGE"},
	} {
		request := []byte(c.text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		reply := jsonrpc.NewServer(mesh{}).Answer(t.Context(), c.read(request))
		runtime.ReadMemStats(&after)
		expect.Contains(t, name, string(reply), c.refusal)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*uint64(len(request)) {
			t.Errorf("%s: refusing %d bytes took %d", name, len(request), allocated)
		}
	}
}

func TestOnlyRealEntriesCountTowardsALimit(t *testing.T) {
	text := strings.Repeat(`,[{\"\\`, 20_000)
	request := `{"jsonrpc":"2.0","id":1,"method":"session.update","params":{"appSessionId":"s","title":"\\","model":"` + text + `"}}`
	batch := func(size int) string {
		message := "[" + strings.Repeat(`{"jsonrpc":"2.0","id":2,"method":"rpc.ping"},`, size-1) + request + "]"
		return string(jsonrpc.NewServer(mesh{}).Answer(t.Context(), jsonrpc.Parse([]byte(message))))
	}
	expect.Equal(t, "results in a full batch", strings.Count(batch(100), `"result"`), 99)
	expect.Contains(t, "the text reaches the service", batch(100), "model: must be at most")
	expect.Contains(t, "one more", batch(101), "A batch holds from 1 to 100")
}
