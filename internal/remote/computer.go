package remote

import (
	"context"
	"encoding/json"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// A Computer is a desktop that this device is paired with, and all its secrets.
type Computer struct {
	devicelink.Address
	// Name is the computer's own.
	Name     string     `json:"name"`
	DeviceID string     `json:"deviceId"`
	Key      sealed.Key `json:"key"`
}

// Pair spends an invitation on a key. The desktop lists the device under the name.
func Pair(ctx context.Context, invitation devicelink.Invitation, key sealed.Key, deviceName string) (Computer, error) {
	params, err := json.Marshal(devicelink.Pairing{Secret: invitation.Secret, Name: deviceName})
	if err != nil {
		return Computer{}, err
	}
	conn := NewConn(invitation.Address, key)
	defer conn.Close()
	result, err := conn.call(ctx, devicelink.MethodPair, "", params)
	if fault.Is(err, fault.Unauthorized) {
		return Computer{}, errLinkExpired
	}
	if err != nil {
		return Computer{}, err
	}
	var paired devicelink.Paired
	err = json.Unmarshal(result, &paired)
	computer := Computer{invitation.Address, paired.ComputerName, paired.DeviceID, key}
	computer.Pass = paired.Pass
	return computer, err
}

// Connect returns a connection to the computer. Call Close.
func (c Computer) Connect() *Conn { return NewConn(c.Address, c.Key) }

// Unpair has the computer revoke this device, unless it has.
func (c Computer) Unpair(ctx context.Context) error {
	conn := c.Connect()
	defer conn.Close()
	_, err := pb.NewLinkServiceClient(conn).UnpairSelf(ctx, new(pb.UnpairSelfRequest))
	if fault.Is(err, fault.Unauthorized) {
		return nil
	}
	return err
}

// Presence returns the relay's word on whether the computer is online.
func (c Computer) Presence(ctx context.Context) (devicelink.Desktop, error) {
	link, err := devicelink.Dial(ctx, c.Relay, c.Pass, "")
	if err != nil {
		return devicelink.Desktop{}, relayError(err)
	}
	defer link.Close()
	defer context.AfterFunc(ctx, link.Close)()
	_ = link.Signal(devicelink.Signal{Type: devicelink.Presence}) // Receive says why.
	answer, err := link.Receive()
	if err != nil {
		return devicelink.Desktop{}, relayError(err)
	}
	for _, desktop := range answer.Desktops {
		if desktop.ID == c.Desktop {
			return desktop, nil
		}
	}
	return devicelink.Desktop{}, fault.Forbidden.Because(reason.UnknownDesktop, "The relay does not know the computer.")
}
