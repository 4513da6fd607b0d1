package tools

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestCoversHost(t *testing.T) {
	for rule, want := range map[string]bool{
		"WebFetch": true, "WebFetch(*)": true, "WebFetch(domain:docs.example.test)": true, "WebFetch(domain:*.EXAMPLE.test)": true,
		"WebFetch(domain:example.test)": false, "WebSearch": false, "*": false,
	} {
		expect.Equal(t, rule, coversHost([]string{rule}, "Docs.example.test."), want)
	}
}

func TestExcerpt(t *testing.T) {
	almostFull := strings.Repeat("a", maxResultBytes-1)
	for name, test := range map[string]struct {
		text   string
		offset int
		want   string
	}{
		"whole":              {"page", 0, "page"},
		"before the start":   {"page", -1, "page"},
		"past the end":       {"page", 9, ""},
		"inside a character": {"éa", 1, "a"},
		"cut between two":    {almostFull + "é", 0, almostFull + "\n\n[The page goes on at offset 24575 of 24577.]"},
	} {
		expect.Equal(t, name, excerpt(test.text, test.offset), test.want)
	}
}
