package api

import (
	"strings"
	"unicode"
)

// SlashCommand splits a text that has the form of a slash command. Whether it names
// one is for its agent to say.
func SlashCommand(text string) (name, arguments string, ok bool) {
	name, ok = strings.CutPrefix(strings.TrimSpace(text), "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, arguments = name[:end], strings.TrimSpace(name[end:])
	}
	if !ok || name == "" || strings.Contains(name, "/") {
		return "", "", false
	}
	return name, arguments, true
}
