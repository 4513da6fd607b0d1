package transcript_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/claude/transcript"
	"github.com/homebase/homebase/test/expect"
)

func line(role, id, parent, content string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":%q,"message":{"content":%s}}`+"\n", role, id, parent, content)
}

func open(t *testing.T, cache *transcript.Cache, path, content string) *transcript.File {
	t.Helper()
	expect.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := cache.Open(t.Context(), path)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestTheIndexFollowsTheFile(t *testing.T) {
	cache, path := transcript.NewCache(), filepath.Join(t.TempDir(), "transcript.jsonl")
	a, b, c := line("user", "a", "", `"A"`), line("assistant", "b", "a", `"B"`), line("user", "c", "b", `"C"`)
	for _, step := range []struct{ name, content, want string }{
		{"a line that is being written", a + b[:30], "A"},
		{"once it is whole", a + b, "AB"},
		{"a rewind", a + b + c + line("user", "d", "b", `"D"`), "ABD"},
		{"a shorter file, saved on Windows", strings.ReplaceAll(a+b, "\n", "\r\n"), "AB"},
		{"a longer one with a torn parent", strings.ToUpper(a[:40]) + "\n" + a + b[:30] + "\n" + c, "AC"},
		{"an empty one", "", ""},
	} {
		file, texts := open(t, cache, path, step.content), ""
		for _, at := range file.Branch() {
			read, err := file.Line(at)
			expect.NoError(t, err)
			texts += read.Text()
		}
		expect.Equal(t, step.name, texts, step.want)
	}
}

func TestAnyRangeOfALongResult(t *testing.T) {
	// Pieces must not begin inside any of these.
	for _, unit := range []string{`plain`, `\\`, `\\u0041\"\n`, `\ud83d\ude00`, `é😀\u00e9x`, `a\\\ud83d\ude00\ud83d`, "\xff\x80x"} {
		quoted := `"` + strings.Repeat(unit, 100_000/len(unit)) + `"`
		var want string
		expect.NoError(t, json.Unmarshal([]byte(quoted), &want))
		file := open(t, transcript.NewCache(), filepath.Join(t.TempDir(), "transcript.jsonl"),
			line("assistant", "a", "", `[{"type":"tool_use","id":"call"}]`)+
				line("user", "b", "a", `[{"type":"tool_result","tool_use_id":"call","content":`+quoted+`}]`))

		call, _ := file.FindCall("b", "call")
		text, _ := file.LongResult(call)
		expect.Equal(t, "length of "+unit, text.Size(), int64(len(want)))
		for offset := 0; offset < len(want); offset += 4999 {
			got := make([]byte, min(20_000, len(want)-offset))
			_, err := text.ReadAt(got, int64(offset))
			expect.NoError(t, err)
			expect.Equal(t, fmt.Sprint(unit, " at ", offset), string(got), want[offset:offset+len(got)])
		}
	}
}
