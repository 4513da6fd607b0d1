package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// farewellWait is how long a relay that is being left gets to forget this computer.
const farewellWait = 2 * time.Second

func (k *Keeper) join(ctx context.Context, url, page, enrolment string) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	next, err := k.settingsFor(url, cmp.Or(page, url))
	if err != nil {
		return err
	}
	client, err := devicelink.Dial(ctx, next.relayURL, next.pass, enrolment)
	switch {
	case fault.Is(err, fault.Unavailable):
		return unreachable(fault.From(err).Message)
	case fault.Has(err, reason.PassTaken):
		return fault.Conflict.Because(reason.PassTaken, "This computer is in another account at that relay. To leave that one, run `homebase unlink`.")
	case err != nil:
		return err
	}
	client.Close()
	return k.adopt(ctx, next)
}

func (k *Keeper) hostAt(ctx context.Context, url, listen string) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	next, err := k.settingsFor(url, url)
	if err != nil {
		return err
	}
	own, _, _ := k.state()
	if own != nil && own.hostedAddress != "" && (listen == "" || listen == own.hostedAddress || strings.HasSuffix(listen, ":0")) {
		if own.relayURL == next.relayURL {
			_, err := k.awaitUp(ctx)
			return err
		}
		next.hostedAddress = own.hostedAddress
	} else if next.hostedAddress, err = freeAddress(listen); err != nil {
		return err
	}
	return k.adopt(ctx, next)
}

// settingsFor keeps the key, by which devices know this computer. It keeps the pass
// only for the same relay, so that one relay learns nothing that is good at another.
func (k *Keeper) settingsFor(relay, page string) (next *settings, err error) {
	next = &settings{pass: rand.Text()}
	if next.relayURL, err = devicelink.Origin(relay); err != nil {
		return nil, err
	}
	if next.pageURL, err = devicelink.Origin(page); err != nil {
		return nil, err
	}
	own, _, _ := k.state()
	if own == nil {
		next.key, err = sealed.NewKey()
		return next, err
	}
	if next.key = own.key; own.relayURL == next.relayURL {
		next.pass = own.pass
	}
	return next, nil
}

func (k *Keeper) adopt(ctx context.Context, next *settings) error {
	if err := k.store.save(ctx, next); err != nil {
		return err
	}
	if own, _, _ := k.state(); own != nil && own.pass != next.pass {
		k.sayFarewell(ctx)
	}
	k.use(next)
	_, err := k.awaitUp(ctx)
	return err
}

func (k *Keeper) leave(ctx context.Context, request *pb.LeaveRelayRequest) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	cleared, err := k.store.clear(ctx, request)
	if err != nil {
		return err
	}
	if cleared {
		k.sayFarewell(ctx)
		k.use(nil)
	}
	return k.store.revokeInBackups(ctx)
}

// sayFarewell may go unheard. The relay then keeps rows that lead nowhere.
func (k *Keeper) sayFarewell(ctx context.Context) {
	if _, current, _ := k.state(); current != nil {
		ctx, cancel := context.WithTimeout(ctx, farewellWait)
		defer cancel()
		current.dropUnpaired(ctx)
		_ = current.ask(ctx, func() (devicelink.Signal, error) { return devicelink.Signal{Type: devicelink.Leave}, nil })
	}
}
