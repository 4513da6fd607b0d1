package loopback_test

import (
	"testing"

	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/test/expect"
)

func TestParse(t *testing.T) {
	for address, want := range map[string]string{
		"":               "127.0.0.1:7417",
		"localhost:80":   "127.0.0.1:80",
		"[::1]:0":        "[::1]:0",
		"0.0.0.0:80":     "",
		":80":            "",
		"192.0.2.1:80":   "",
		"example.com:80": "",
		"127.0.0.1":      "",
	} {
		var got string
		if parsed, err := loopback.Parse(address, "127.0.0.1:7417"); err == nil {
			got = parsed.String()
		}
		expect.Equal(t, address, got, want)
	}
}

func TestIsHost(t *testing.T) {
	for host, want := range map[string]bool{
		"LocalHost": true, "127.0.0.2": true, "::1": true,
		"": false, "0.0.0.0": false, "localhost.example.com": false, "127.0.0.1.example.com": false,
	} {
		expect.Equal(t, host, loopback.IsHost(host), want)
	}
}
