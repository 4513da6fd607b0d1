package remote

import (
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

// relayError rewords an error that came from the relay, unsealed. Its code and reason stay.
func relayError(err error) error {
	said := fault.From(err)
	message := said.Message
	switch said.Reason {
	case reason.DesktopOffline:
		message = "The computer is offline: it sleeps, has no network, or does not run Homebase."
	case reason.DesktopReconnecting:
		message = "The computer has lost its connection to the relay, and is not back yet."
	case reason.UnknownPass, reason.NotPaired:
		message = "This device is not paired with the computer any more. Run `homebase pair` there, and `homebase remote add` here."
	case reason.LinkExpired:
		return errLinkExpired
	case reason.BadFrame:
		message = "What this device sent was changed on the way, or went to another computer."
	}
	return said.Kind.Because(said.Reason, "%s", message)
}

var errLinkExpired = fault.Unauthorized.Because(reason.LinkExpired, "This pairing link is spent, expired or wrong. `homebase pair` on that computer makes another.")

func refusal(signal devicelink.Signal) error {
	if signal.Error == nil {
		return errClosed
	}
	return relayError(signal.Err())
}

// isDesktopAway reports whether the relay has no link to the desktop.
func isDesktopAway(err error) bool { return fault.Is(err, fault.Offline, fault.Reconnecting) }

func isBadFrame(err error) bool { return fault.Has(err, reason.BadFrame) }
