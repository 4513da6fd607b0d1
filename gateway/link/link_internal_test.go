package link

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestALinkPairsOneKeyWithinTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		db, err := sqlite.Open(ctx, filepath.Join(t.TempDir(), "gateway.db"), os.DirFS(".."))
		expect.NoError(t, err)
		defer db.Close()
		s, own := store{db}, &settings{key: sealed.Key{Public: make([]byte, sealed.KeyBytes)}, relayURL: "https://relay.example", pageURL: "https://page.example"}
		invite := func() (secret string) {
			time.Sleep(time.Millisecond)
			made, err := s.invite(ctx, own, new(pb.InviteDeviceRequest))
			expect.NoError(t, err)
			invitation, err := devicelink.ParseLink(made.GetLink())
			expect.NoError(t, err)
			expect.Equal(t, "the relay", invitation.Relay, own.relayURL)
			return invitation.Secret
		}
		pair := func(key, secret string) (idOrReason string) {
			paired, _, err := s.pair(ctx, []byte(key), devicelink.Pairing{Secret: secret})
			if err != nil {
				return expect.Reason(nil, err)
			}
			return paired.DeviceID
		}

		secret, late := invite(), invite()
		time.Sleep(10*time.Minute - time.Second)
		id := pair("phone", secret)
		expect.NoError(t, s.checkPaired(ctx, id))
		expect.Equal(t, "again, another key, a wrong secret", []string{pair("phone", secret), pair("thief", secret), pair("thief", "guess")}, []string{id, "LINK_EXPIRED", "LINK_EXPIRED"})
		expect.NoError(t, s.revoke(ctx, id))
		expect.Equal(t, "after revoking", pair("phone", secret), "LINK_EXPIRED")
		time.Sleep(time.Second)
		expect.Equal(t, "after ten minutes", pair("phone", late), "LINK_EXPIRED")

		oldest := invite()
		for range maxInvitations {
			invite()
		}
		expect.Equal(t, "one of too many links", pair("phone", oldest), "LINK_EXPIRED")
		for i := range maxDevices {
			pair(string(rune(i)), invite())
		}
		passes, err := s.roster(ctx)
		expect.NoError(t, err)
		expect.Equal(t, "a full roster", []any{len(passes), expect.Reason(s.invite(ctx, own, new(pb.InviteDeviceRequest)))}, []any{devicelink.MaxPasses, "TOO_MANY_DEVICES"})
	})
}

// A download crosses a link of some speed, with a round trip of 100 ms.
func TestTheWindowFillsALinkWithoutFloodingIt(t *testing.T) {
	for _, rate := range []int{1 << 20, 4 << 20, 20 << 20} {
		synctest.Test(t, func(t *testing.T) {
			var w window
			const pieces, roundTrip = 3000, 100 * time.Millisecond
			perPiece := time.Second * sealed.RecordBytes / time.Duration(rate)
			start := time.Now()
			free, longestQueue := start, time.Duration(0)
			for i := range int64(pieces) {
				expect.NoError(t, w.reserve(t.Context(), sealed.RecordBytes, false))
				queue := max(time.Until(free), 0)
				free, longestQueue = time.Now().Add(queue+perPiece), max(longestQueue, queue)
				if i%3 == 2 {
					time.AfterFunc(time.Until(free)+roundTrip, func() { w.acknowledge((i + 1) * sealed.RecordBytes) })
				}
				before := time.Now()
				expect.NoError(t, w.reserve(t.Context(), 0, true))
				expect.Equal(t, "a short reply's wait", time.Since(before), 0)
			}
			if used := (pieces * perPiece).Seconds() / free.Sub(start).Seconds(); used < 0.6 || longestQueue > 2*windowTime {
				t.Errorf("at %d bytes a second it used %.2f of the link, and queued up to %s", rate, used, longestQueue)
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestNamesAreOneShortLine(t *testing.T) {
	expect.Equal(t, "names", []string{cleanName(" Kitchen\n\x1b[2J\u202e tablet "), cleanName("\x00")}, []string{"Kitchen [2J tablet", "Unnamed device"})
}

func TestAHostedRelayThatCannotStartKeepsItsReason(t *testing.T) {
	host := Host(func(context.Context, net.Listener, func(string)) error {
		return fault.Internal.Because("DATABASE_DAMAGED", "The file is damaged.")
	})
	_, _, err := host.start(t.Context(), "127.0.0.1:0")
	expect.Equal(t, "the failure", fault.From(err).Reason, "DATABASE_DAMAGED")
	expect.Contains(t, "its message", fault.From(err).Message, "did not start", "The file is damaged.")
}
