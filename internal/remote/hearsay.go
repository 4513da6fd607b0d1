package remote

import (
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
)

// hearsay says what an error that came unsealed means here. Its code and reason stay.
func hearsay(err error) error {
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
		return errSpent
	case reason.BadFrame:
		message = "What this device sent was changed on the way, or went to another computer."
	}
	return said.Kind.Because(said.Reason, "%s", message)
}

var errSpent = fault.Unauthorized.Because(reason.LinkExpired, "This pairing link is spent, expired or wrong. `homebase pair` on that computer makes another.")

func refusal(signal devicelink.Signal) error {
	if signal.Error == nil {
		return errClosed
	}
	return hearsay(signal.Err())
}

// away reports whether the relay has no link to the desktop.
func away(err error) bool { return fault.Is(err, fault.Offline) || fault.Is(err, fault.Reconnecting) }

func damaged(err error) bool { return fault.Has(err, reason.BadFrame) }
