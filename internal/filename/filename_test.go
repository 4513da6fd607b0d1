package filename_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/homebase/homebase/internal/filename"
	"github.com/homebase/homebase/test/expect"
)

var spellings = map[string]string{
	"":                     "",
	"docs/café 100%E9.txt": "docs/café 100%E9.txt",
	"caf\xe9/\xff\xfe":     "caf\uFFFDE9/\uFFFDFF\uFFFDFE",
	"caf\uFFFD.txt":        "caf\uFFFD.txt",
	"caf\uFFFDe9":          "caf\uFFFDe9",
	"caf\uFFFDE9":          "caf\uFFFDEF\uFFFDBF\uFFFDBDE9",
	"\uFFFD\xe9":           "\uFFFD\uFFFDE9",
	"\uFFFD2E\uFFFD2F":     "\uFFFD2E\uFFFD2F",
}

func TestSpellings(t *testing.T) {
	for path, spelled := range spellings {
		expect.Equal(t, "escaped", filename.Escape(path), spelled)
		expect.Equal(t, "unescaped", filename.Unescape(spelled), path)
	}
}

func FuzzSpellings(f *testing.F) {
	for path := range spellings {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		spelled := filename.Escape(path)
		expect.Equal(t, "it is UTF-8", utf8.ValidString(spelled), true)
		expect.Equal(t, "the way back", filename.Unescape(spelled), path)
		for _, special := range []string{"/", ".", "\x00"} {
			expect.Equal(t, "the count of "+special, strings.Count(filename.Unescape(path), special), strings.Count(path, special))
		}
	})
}
