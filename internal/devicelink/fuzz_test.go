package devicelink_test

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/expect"
)

func FuzzPairingLink(f *testing.F) {
	const secret = "NEVERTOBEQUOTED"
	address := devicelink.Address{Pass: secret, DesktopKey: make([]byte, sealed.KeyBytes)}
	for _, address.Relay = range []string{"https://relay.example", "http://127.0.0.1:7419", "http://relay.example", "https://[::1]:1/path", "HTTPS://u:p@X"} {
		f.Add(devicelink.Invitation{Address: address, Page: "https://relay.example", Secret: secret}.Link())
	}
	f.Add(" https://relay.example/pair#key=%")
	f.Fuzz(func(t *testing.T, link string) {
		invitation, err := devicelink.ParseLink(link)
		if err != nil {
			if page, _, _ := strings.Cut(link, "/pair#"); !strings.Contains(page, secret) {
				expect.Lacks(t, "the error", err.Error(), secret)
			}
			return
		}
		relay, err := url.Parse(invitation.Relay)
		expect.NoError(t, err)
		host, _ := netip.ParseAddr(relay.Hostname())
		if relay.Scheme != "https" && !host.IsLoopback() && relay.Hostname() != "localhost" {
			t.Fatalf("%s would get a pass in the clear", relay)
		}
		again, err := devicelink.ParseLink(invitation.Link())
		expect.NoError(t, err)
		expect.Equal(t, "written and read again", again, invitation)
	})
}
