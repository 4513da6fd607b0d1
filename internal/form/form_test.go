package form_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/form"
	"github.com/homebase/homebase/test/expect"
)

func parse(t *testing.T, schema string) *form.Form {
	t.Helper()
	parsed, err := form.Elicitation{Server: "weather", Schema: []byte(schema)}.Parse()
	expect.NoError(t, err)
	return parsed
}

func requiredField(t *testing.T, field string) *pb.Question {
	t.Helper()
	return parse(t, `{"required":["f"],"properties":{"f":`+field+`}}`).Request.GetQuestionnaire().GetQuestions()[0]
}

func encode(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	expect.NoError(t, err)
	return string(encoded)
}

func TestValues(t *testing.T) {
	type values = map[string]string
	for _, c := range []struct {
		field, hint string
		fit         values
		unfit       []string
	}{
		{`{"type":"string"}`, "text", values{"a, b\t": `"a, b\t"`, "7": `"7"`}, nil},
		{`{"type":"string","format":"hostname","minLength":1}`, "text, at least 1 character", values{"a": `"a"`}, nil},
		{`{"type":"string","minLength":2,"maxLength":3}`, "text, 2 to 3 characters", values{"ab": `"ab"`, "東京🌧": `"東京🌧"`}, []string{"é", "abcd"}},
		{`{"type":"string","format":"email"}`, "an email address", values{" a+b@example.com ": `"a+b@example.com"`}, []string{"a", "a@", "A <a@example.com>"}},
		{
			`{"type":"string","format":"uri"}`, "an address such as https://example.com",
			values{"https://example.com/a#b": `"https://example.com/a#b"`, "urn:a:b": `"urn:a:b"`}, []string{"example.com", "/a", "https://example.com/a b"},
		},
		{`{"type":"string","format":"date"}`, "a date such as 2030-12-31", values{"2028-02-29": `"2028-02-29"`}, []string{"2027-02-29", "1/2/2027"}},
		{
			`{"type":"string","format":"date-time"}`, "a time such as 2030-12-31T18:00:00+01:00",
			values{"2030-01-02T3:04:05-03:30": `"2030-01-02T03:04:05-03:30"`, "2030-01-02T03:04:05.5Z": `"2030-01-02T03:04:05.5Z"`},
			[]string{"2030-01-02", "2030-01-02T03:04:05"},
		},
		{`{"type":"number"}`, "a number", values{"-.5": "-0.5", "1e3": "1000"}, []string{"1,5", "NaN", "Inf", "1e999"}},
		{`{"type":"number","minimum":0}`, "a number, at least 0", values{"0": "0"}, []string{"-0.1"}},
		{`{"type":"number","maximum":0.5}`, "a number, at most 0.5", values{"0.5": "0.5", "-9": "-9"}, []string{"0.51"}},
		{`{"type":"integer"}`, "a whole number", values{"007": "7", "9007199254740991": "9007199254740991"}, []string{"1.5", "9007199254740993"}},
		{`{"type":"integer","minimum":1.0,"maximum":7}`, "a whole number, 1 to 7", values{"1": "1", "7": "7"}, []string{"0", "8"}},
		{`{"type":"boolean"}`, "Yes or No", values{"Yes": "true", "no": "false", "true": "true"}, []string{"maybe", "Yes, No"}},
		{`{"type":"string","enum":["a","A","","b, c"]}`, "one of the choices", values{"a": `"a"`, "A": `"A"`, `""`: `""`, "b, c": `"b, c"`}, []string{"b", "a, A"}},
		{`{"type":"string","enum":["r","g"],"enumNames":["Red"]}`, "one of the choices", values{"Red": `"r"`, "r": `"r"`, "g": `"g"`}, []string{"Green"}},
		{
			`{"type":"string","oneOf":[{"const":"1","title":"2"},{"const":"2","title":"Ann"},{"const":"3","title":"Ann"}]}`, "one of the choices",
			values{"2": `"1"`, "Ann (2)": `"2"`, "Ann (3)": `"3"`}, []string{"Ann"},
		},
		{
			`{"type":"array","items":{"type":"string","enum":["a","b","a, b","c,d"]}}`, "any of the choices",
			values{"": "null", "a, b": `["a","b"]`, "“a, b”,a": `["a, b","a"]`, "c,d , b, b": `["c,d","b"]`}, []string{"c", "a b", "a,,b"},
		},
		{
			`{"type":"array","minItems":2,"maxItems":2,"items":{"anyOf":[{"const":"p","title":"Paris, TX"},{"const":"o","title":"Oslo"},{"const":"r","title":"Rome"}]}}`,
			"exactly 2 of the choices", values{"Oslo, Paris, TX": `["o","p"]`, "p,r": `["p","r"]`}, []string{"Oslo", "Oslo, o", "p,o,r"},
		},
	} {
		question := requiredField(t, c.field)
		for answer, want := range c.fit {
			value, err := form.Value(question, answer)
			expect.NoError(t, err)
			expect.Equal(t, c.field+" with "+answer, encode(t, value), want)
		}
		expect.Equal(t, c.field+": hint", question.GetHint(), c.hint)
		for _, answer := range c.unfit {
			_, err := form.Value(question, answer)
			expect.Equal(t, c.field+" with "+answer, fmt.Sprint(err), "must be "+c.hint)
		}
	}
}

func TestDefaults(t *testing.T) {
	for field, want := range map[string]string{
		`{"type":"string","default":null}`:                                      "",
		`{"type":"string","default":"Oslo"}`:                                    "Oslo",
		`{"type":"integer","default":3000000.0}`:                                "3000000",
		`{"type":"integer","default":0,"minimum":1}`:                            "",
		`{"type":"boolean","default":false}`:                                    "No",
		`{"type":"string","oneOf":[{"const":"r","title":"Red"}],"default":"r"}`: "Red",
		`{"type":"string","enum":["a"],"default":"b"}`:                          "",
		`{"type":"array","items":{"enum":["a","b","c"]},"default":["c","a"]}`:   "a, c",
	} {
		expect.Equal(t, field, requiredField(t, field).GetDefaultAnswer(), want)
	}
}

func TestResults(t *testing.T) {
	parsed := parse(t, `{"required":["z","list"],"properties":{
		"z": {"type":"string","title":"Last"},
		"days": {"type":"integer","default":3},
		"note": {"type":"string","default":"None"},
		"other": {"type":"string"},
		"list": {"type":"array","items":{"enum":["a"]}}}}`)
	var texts []string
	for _, question := range parsed.Request.GetQuestionnaire().GetQuestions() {
		texts = append(texts, question.GetText())
	}
	expect.Equal(t, "the fields", texts, []string{"Last", "days", "note", "other", "list"})

	for want, answers := range map[string]map[string]string{
		`{"action":"accept","content":{"days":3,"list":[],"note":"None","z":"1"}}`: {"z": "1"},
		`{"action":"accept","content":{"list":["a"],"note":"","z":"1"}}`:           {"z": "1", "days": "", "note": "", "other": "", "list": "a"},
		`{"action":"decline"}`: {"z": " "},
	} {
		expect.Equal(t, "the result", encode(t, parsed.Result(pb.Decision_DECISION_ALLOW, answers)), want)
	}
	answers := map[string]string{"z": "1"}
	expect.Equal(t, "a no", encode(t, parsed.Result(pb.Decision_DECISION_DENY, answers)), `{"action":"decline"}`)
	expect.Equal(t, "a cancel", encode(t, parsed.Result(pb.Decision_DECISION_CANCEL, answers)), `{"action":"cancel"}`)
	expect.Equal(t, "no fields", encode(t, parse(t, "").Result(pb.Decision_DECISION_ALLOW, nil)), `{"action":"accept","content":{}}`)
}

func TestFormsThatCannotBeShown(t *testing.T) {
	const kind = `its field "f" is not a text, a number, a boolean or a choice`
	for schema, want := range map[string]string{
		`[]`:                                     "its form is not a schema",
		`{"properties":[]}`:                      "its form's fields are not an object",
		`{"properties":{"f":{"type":"object"}}}`: kind,
		`{"properties":{"f":{"type":["string","null"]}}}`:                                  kind,
		`{"properties":{"f":{"type":"integer","enum":[1]}}}`:                               kind,
		`{"properties":{"f":{"type":"array","items":{"type":"string"}}}}`:                  `its field "f" has nothing to choose from`,
		`{"properties":{` + strings.Repeat(`"f":{"type":"string"},`, 64) + `"g":{}` + `}}`: "its form has more than 64 fields",
	} {
		_, err := form.Elicitation{Schema: []byte(schema)}.Parse()
		expect.Equal(t, schema, fmt.Sprint(err), want)
	}
	_, err := form.Elicitation{Mode: "voice"}.Parse()
	expect.Equal(t, "another mode", fmt.Sprint(err), `its mode is "voice"`)
}

func TestLinks(t *testing.T) {
	for link, host := range map[string]string{
		"https://example.com/a?b#c":            "example.com",
		"HTTP://My_Host.Example.com:8080":      "my_host.example.com:8080",
		"http://[::1]:8080/":                   "[::1]:8080",
		"https://bank.example@other.example/":  "other.example",
		"https://\u0430pple.example/":          "xn--pple-43d.example",
		"https://bank.example\u3002other.test": "bank.example.other.test",
		`https://other.example\@bank.example/`: "",
		"https://example.com/\n":               "",
		"https:example.com":                    "",
		"//example.com":                        "",
		"javascript://example.com/%0Aalert(1)": "",
		"file:///etc/hosts":                    "",
		"":                                     "",
	} {
		parsed, err := form.Elicitation{Server: "weather", Mode: "url", Message: "Sign in.", URL: link}.Parse()
		if host == "" {
			expect.Equal(t, link, fmt.Sprint(err), "its link is not an http or https address")
			continue
		}
		expect.NoError(t, err)
		expect.Equal(t, link, parsed.Request.GetQuestionnaire().GetElicitation(), &pb.Elicitation{Server: "weather", Message: "Sign in.", Url: link, Host: host})
		expect.Equal(t, "the reason", parsed.Request.GetReason(), "The MCP server weather asks: Sign in. "+link)
		expect.Equal(t, "the result", encode(t, parsed.Result(pb.Decision_DECISION_ALLOW, nil)), `{"action":"accept"}`)
	}
}
