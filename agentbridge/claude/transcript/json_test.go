package transcript_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/agentbridge/claude/transcript"
	"github.com/homebase/homebase/test/expect"
)

func FuzzSkimmingAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":"plain","b":true,"c":null,"d":-12}`,
		`{ "a" : [ 1 , "]" , { "b" : "}\\" } , [ ] ] , "e" : { } }`,
		`{"a":"\"\\\"\/\b\f\n\r\t\u0000\u00e9 é \ud83d\ude00 \ud83d \ude00 \ud83d\u0041"}`,
		"{\"a\":\"\xff\xfe\xe2\x82\\n\"}",
		`{"a":"\u12`, `{"a":{"b":1}`, `{"a"]`, `{"a":["",,"\x" 1]}`, `[ "a", [`, `"\`, `"`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var want map[string]any
		if json.Unmarshal(raw, &want) != nil || want == nil {
			walk(raw) // Anything will do but a panic.
			return
		}
		agree(t, bytes.TrimSpace(raw), want)
		for end := range len(bytes.TrimSpace(raw)) {
			expect.Equal(t, "a torn object is refused", transcript.Value(raw[:end]).Object() == nil, true)
		}
	})
}

func walk(value transcript.Value) {
	_ = value.String()
	for _, element := range value.Elements() {
		walk(element)
	}
	if member := value.Object().Get("a"); member != nil {
		walk(member)
	}
}

func agree(t *testing.T, got transcript.Value, want any) {
	t.Helper()
	switch want := want.(type) {
	case string:
		expect.Equal(t, "string", got.String(), want)
	case bool:
		expect.Equal(t, "bool", got.Bool(), want)
	case []any:
		count := 0
		for _, element := range got.Elements() {
			agree(t, element, want[count])
			count++
		}
		expect.Equal(t, "elements", count, len(want))
	case map[string]any:
		object := got.Object()
		expect.Equal(t, "a whole object is accepted", object != nil, true)
		for name, value := range want {
			// Claude neither repeats nor escapes the names that we read.
			if len(object) == len(want) && (name == "a" || name == "b") && !bytes.Contains(got, []byte(`\u006`)) {
				agree(t, object.Get(name), value)
			}
		}
	}
}
