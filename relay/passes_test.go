package relay_test

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/relay/store"
	"github.com/homebase/homebase/test/expect"
)

func testEnrolment(s *site) {
	name, token := s.account()
	_, other := s.account()
	expect.Equal(s, "a second account of the name", expect.Reason(s.rows.AddAccount(s.Context(), name)), "CONFLICT")
	expect.Equal(s, "a name with an escape", expect.Reason(s.rows.AddAccount(s.Context(), "a\x1b[2J")), "INVALID_PARAMETERS")
	pass := rand.Text()
	expect.Equal(s, "without a token", s.refused(pass, ""), "UNKNOWN_PASS")
	expect.Equal(s, "the token as a pass", s.refused(token, ""), "UNKNOWN_PASS")
	expect.Equal(s, "with a wrong token", s.refused(pass, "wrong"), "UNKNOWN_ENROLMENT")
	for _, given := range []string{token, token, ""} {
		expect.Equal(s, "an enrolled desktop", s.refused(pass, given), "")
	}
	expect.Equal(s, "in a second account", s.refused(pass, other), "PASS_TAKEN")

	replaced, err := s.rows.ReplaceToken(s.Context(), name)
	expect.NoError(s, err)
	expect.Equal(s, "the old token", s.refused(rand.Text(), token), "UNKNOWN_ENROLMENT")
	expect.Equal(s, "the desktop that it enrolled", s.refused(pass, ""), "")
	for range store.MaxDesktops - 1 {
		expect.NoError(s, s.rows.Enrol(s.Context(), devicelink.HashOf(rand.Text()), replaced))
	}
	expect.Equal(s, "one too many", s.refused(rand.Text(), replaced), "TOO_MANY_DESKTOPS")

	accounts, err := s.rows.Accounts(s.Context())
	expect.NoError(s, err)
	listed := accounts[slices.IndexFunc(accounts, func(a store.Account) bool { return a.Name == name })]
	expect.Equal(s, "desktops listed", len(listed.Desktops), store.MaxDesktops)
}

func testRosters(s *site) {
	_, token := s.account()
	desktop, neighbour := s.desktop(token), s.desktop(token)
	devices := s.devices(desktop, 2)
	kept, dropped := devices[0], devices[1]
	secondTab := s.dial(s.home.url, dropped.pass, "")

	own := rand.Text()
	expect.Equal(s, "a roster of others' passes", neighbour.roster(lasting(kept.pass, desktop.pass, neighbour.pass, own)), "PASS_TAKEN")
	expect.Equal(s, "its own pass in that roster", s.refused(own, ""), "")
	expect.Equal(s, "an empty roster", neighbour.roster(nil), "")
	expect.Equal(s, "a device enrolling", s.refused(kept.pass, token), "PASS_TAKEN")
	expect.Equal(s, "a long roster", neighbour.roster(make([]devicelink.Pass, devicelink.MaxPasses+1)), "TOO_MANY_PASSES")

	channel := dropped.open(desktop)
	expect.Equal(s, "a shorter roster", desktop.roster(lasting(kept.pass)), "")
	expect.Equal(s, "the dropped device", []string{dropped.ended(), secondTab.ended(), s.refused(dropped.pass, "")}, slices.Repeat([]string{"UNKNOWN_PASS"}, 3))
	desktop.hears(devicelink.Close, 0, channel, "")
	kept.call(desktop, kept.open(desktop), 1)

	kept.say(signal{Type: devicelink.Roster, ID: 1})
	expect.Equal(s, "a device with a roster", kept.ended(), "NOT_A_REQUEST")

	kept = s.dial(s.away.url, kept.pass, "")
	neighbour.isQuiet()
	desktop.next() // The close of the device's channel.
	desktop.say(signal{Type: devicelink.Leave, ID: 9})
	desktop.hears(devicelink.Done, 9, devicelink.ID{}, "")
	expect.Equal(s, "after leaving", []string{desktop.ended(), kept.ended(), s.refused(desktop.pass, "")}, slices.Repeat([]string{"UNKNOWN_PASS"}, 3))
}

func testInvitationsExpire(s *site) {
	_, token := s.account()
	desktop, pass := s.desktop(token), rand.Text()
	invite := func(left time.Duration) {
		roster := []devicelink.Pass{{Hash: devicelink.HashOf(pass), ExpiresAt: time.Now().Add(left).UnixMilli()}}
		expect.Equal(s, "the roster's refusal", desktop.roster(roster), "")
	}
	invite(time.Hour)
	invited := s.dial(s.away.url, pass, "")
	invite(1500 * time.Millisecond)
	expect.Equal(s, "the live connection", invited.ended(), "UNKNOWN_PASS")
	expect.Equal(s, "a new one", s.refused(pass, ""), "UNKNOWN_PASS")
}

func testRemoval(s *site) {
	name, token := s.account()
	first, second := s.desktop(token), s.desktop(token)
	firsts, seconds := s.devices(first, 1)[0], s.devices(second, 1)[0]
	bystander, its, channel := s.pair()

	expect.Equal(s, "removing another account's", expect.Reason(nil, s.rows.RemoveDesktop(s.Context(), name, bystander.id)), "NOT_FOUND")
	expect.NoError(s, s.rows.RemoveDesktop(s.Context(), name, first.id))
	expect.Equal(s, "a removed desktop", []string{first.ended(), firsts.ended()}, []string{"UNKNOWN_PASS", "UNKNOWN_PASS"})
	expect.Equal(s, "desktops left", len(seconds.presence()), 1)

	expect.NoError(s, s.rows.RemoveAccount(s.Context(), name))
	expect.Equal(s, "a removed account", []string{second.ended(), seconds.ended()}, []string{"UNKNOWN_PASS", "UNKNOWN_PASS"})
	expect.Equal(s, "its token", s.refused(rand.Text(), token), "UNKNOWN_ENROLMENT")
	its.call(bystander, channel, 1)
}

func testAccountsAreApart(s *site) {
	name, token := s.account()
	desktop, neighbour := s.desktop(token), s.desktop(token)
	device := s.devices(desktop, 1)[0]
	channel := device.open(desktop)
	device.call(neighbour, device.open(neighbour), 1)
	stranger, strangers, _ := s.pair()

	strangers.say(signal{Type: devicelink.Open, Peer: desktop.id})
	strangers.hears(devicelink.Close, 0, desktop.id, "UNKNOWN_DESKTOP")
	for _, peer := range []devicelink.ID{desktop.id, channel} {
		strangers.send(peer, ping(1), 0)
		strangers.hears(devicelink.Refusal, 1, peer, "UNKNOWN_DESKTOP")
	}
	expect.Equal(s, "desktops that the stranger sees", len(strangers.presence()), 1)
	for _, intruder := range []*end{stranger, neighbour} {
		intruder.say(signal{Type: devicelink.Close, Peer: channel})
		intruder.send(channel, header{ID: 1}, 0)
		intruder.hears(devicelink.Close, 0, channel, "")
	}
	device.call(desktop, channel, 2)

	_, metrics := s.get(s.away.url + "/metrics")
	expect.Contains(s, "the metrics", metrics, `homebase_relay_connections{role="device"} 2`, "homebase_relay_channels 3",
		`homebase_relay_frames_total{to="device"} 2`, `homebase_relay_refusals_total{code="-32001"} 3`)
	expect.Lacks(s, "the metrics", metrics, name, device.Account, desktop.id.String())
}

func TestADeviceHasBounds(t *testing.T) {
	t.Parallel()
	s := &site{T: t, storage: inFile(t), timers: patient()}
	s.start()
	desktop, device, _ := s.pair()
	for range 63 {
		s.dial(s.away.url, device.pass, "")
	}
	expect.Equal(t, "a 65th connection", s.refused(device.pass, ""), "BUSY")

	device.say(signal{Type: devicelink.Open, Peer: desktop.id, Noise: make([]byte, 2000)})
	device.hears(devicelink.Close, 0, desktop.id, "BAD_FRAME")
	expect.Eventually(t, "opens to be refused", func() bool {
		busy := false
		for range 100 {
			device.say(signal{Type: devicelink.Open})
		}
		for range 100 {
			busy = reasonOf(device.next()) == "BUSY" || busy
		}
		return busy
	})
}
