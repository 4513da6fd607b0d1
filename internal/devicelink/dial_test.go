package devicelink_test

import (
	"testing"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/test/expect"
)

func TestOrigin(t *testing.T) {
	for relay, want := range map[string]string{
		"https://Relay.Example/":                  "https://relay.example",
		"wss://relay.example:8443/ws/device-link": "https://relay.example:8443",
		"ws://127.0.0.1:7419":                     "http://127.0.0.1:7419",
		"http://relay.example":                    "INSECURE_RELAY",
		"https://relay.example/path":              "INVALID_PARAMETERS",
		"https://user@relay.example":              "INVALID_PARAMETERS",
		"relay.example":                           "INVALID_PARAMETERS",
	} {
		origin, err := devicelink.Origin(relay)
		expect.Equal(t, relay, origin+expect.Reason(nil, err), want)
	}
}
