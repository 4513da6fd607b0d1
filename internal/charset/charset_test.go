package charset_test

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/internal/charset"
	"github.com/homebase/homebase/test/expect"
)

func TestDecode(t *testing.T) {
	exact := func(content, encoding string, marked bool) charset.Text {
		return charset.Text{Content: content, Encoding: encoding, Marked: marked, Exact: true}
	}
	lossy := func(content, encoding string, marked bool) charset.Text {
		return charset.Text{Content: content, Encoding: encoding, Marked: marked, Lossy: true}
	}
	for _, c := range []struct {
		data, label string
		want        charset.Text
	}{
		{"", "", exact("", "utf-8", false)},
		{"Größe\r\n", "", exact("Größe\r\n", "utf-8", false)},
		{"its own \uFFFD", "", exact("its own \uFFFD", "utf-8", false)},
		{"Gr\xf6\xdfe", "", lossy("Gr\uFFFD\uFFFDe", "utf-8", false)},
		{"Gr\xf6\xdfe \x80", "Latin1", exact("Größe €", "windows-1252", false)},
		{"Gr\x9a\xa7e", "macintosh", exact("Größe", "macintosh", false)},
		{"\xe4\xe0", "windows-1251", exact("да", "windows-1251", false)},
		{"\x93\xfa\x96\x7b", "shift_jis", exact("日本", "shift_jis", false)},
		{"\x93\xfa\x96", "shift_jis", lossy("日\uFFFD", "shift_jis", false)},
		{"\x87\x90", "shift_jis", charset.Text{Content: "≒", Encoding: "shift_jis"}}, // Its other code is 81E0.
		{"h\x00\xe9\x00", "utf-16le", exact("hé", "utf-16le", false)},
		{"\xef\xbb\xbfé", "latin1", exact("é", "utf-8", true)},
		{"\xef\xbb\xbf\xef\xbb\xbfa", "", exact("\uFEFFa", "utf-8", true)},
		{"\xef\xbb\xbf\xe9", "", lossy("\uFFFD", "utf-8", true)},
		{"\xff\xfe\x3d\xd8\x00\xde", "", exact("😀", "utf-16le", true)},
		{"\xff\xfeh\x00\x3d\xd8", "", lossy("h\uFFFD", "utf-16le", true)},
		{"\xfe\xff\x00h\x00\xe9", "", exact("hé", "utf-16be", true)},
		{"\xff\xfe\x00\x00\xe9\x00\x00\x00", "", exact("é", "utf-32le", true)},
		{"\x00\x00\xfe\xff\x00\x00\x00\xe9", "", exact("é", "utf-32be", true)},
	} {
		text, err := charset.Decode([]byte(c.data), c.label)
		expect.NoError(t, err)
		expect.Equal(t, fmt.Sprintf("%q as %q", c.data, c.label), text, c.want)
	}
	for _, label := range []string{"ebcdic", "iso-2022-kr"} {
		_, err := charset.Decode([]byte("\xef\xbb\xbfa"), label)
		expect.Contains(t, "the refusal", fmt.Sprint(err), "no encoding named", label)
	}
}
