package paging_test

import (
	"testing"

	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/test/expect"
)

func TestSize(t *testing.T) {
	for requested, want := range map[int32]int{0: 100, 1: 1, 500: 500, 501: 500} {
		expect.Equal(t, "the size", paging.Size(requested, 500), want)
	}
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		name, token string
		number      int64
		word        string
	}{
		{"the first page", "", 7, "start"},
		{"a later page", paging.Token(-12, "next"), -12, "next"},
	} {
		number, word := int64(7), "start"
		expect.NoError(t, paging.Parse(test.token, &number, &word))
		expect.Equal(t, test.name, []any{number, word}, []any{test.number, test.word})
	}
	for name, token := range map[string]string{
		"not base64":    "!",
		"too few keys":  paging.Token(1),
		"too many keys": paging.Token(1, "a", "b"),
		"another type":  paging.Token("a", "b"),
	} {
		expect.Equal(t, name, expect.Reason(nil, paging.Parse(token, new(int64), new(string))), "INVALID_PAGE_TOKEN")
	}
}
