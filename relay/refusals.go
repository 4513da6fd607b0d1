package relay

import (
	"errors"
	"log/slog"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Spelled out, so that no process formats them as it starts.
var (
	errOffline        = &fault.Error{Kind: fault.Offline, Reason: reason.DesktopOffline, Message: "The computer is offline."}
	errReconnecting   = &fault.Error{Kind: fault.Reconnecting, Reason: reason.DesktopReconnecting, Message: "The computer is reconnecting."}
	errNoChannel      = &fault.Error{Kind: fault.Reconnecting, Reason: reason.DesktopReconnecting, Message: "No channel to the computer is open."}
	errUnknownDesktop = &fault.Error{Kind: fault.Forbidden, Reason: reason.UnknownDesktop, Message: "The account has no such computer."}
	errTimeout        = &fault.Error{Kind: fault.Timeout, Reason: reason.Timeout, Message: "The computer did not answer in time."}
	errNoHello        = &fault.Error{Kind: fault.Timeout, Reason: reason.Timeout, Message: "No hello came in time."}
	errReplaced       = &fault.Error{Kind: fault.Conflict, Reason: reason.Replaced, Message: "This computer has connected to the relay again."}
	errTooManyGuests  = &fault.Error{Kind: fault.Busy, Reason: reason.Busy, Message: "Too many connections are waiting at the relay."}
	errBacklog        = &fault.Error{Kind: fault.Busy, Reason: reason.Busy, Message: "The computer is not keeping up with its requests."}
	errStopping       = &fault.Error{Kind: fault.Unavailable, Reason: reason.RelayUnreachable, Message: "The relay is stopping."}
	errStorage        = &fault.Error{Kind: fault.Unavailable, Reason: reason.RelayUnreachable, Message: "The relay cannot reach its storage. Try again."}
)

// publicError keeps what a database said in the log, and from clients.
func publicError(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	slog.Error("storage failed", "error", err)
	return errStorage
}
