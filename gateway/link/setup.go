package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// leaveTimeout is how long a relay that is being left gets to forget this computer.
const leaveTimeout = 2 * time.Second

// JoinRelay implements LinkService.
func (m *Manager) JoinRelay(ctx context.Context, request *pb.JoinRelayRequest) (*pb.JoinRelayResponse, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	next, err := m.settingsFor(request.GetUrl(), cmp.Or(request.GetPageUrl(), request.GetUrl()))
	if err != nil {
		return nil, err
	}
	client, err := devicelink.Dial(ctx, next.relayURL, next.pass, request.GetEnrolmentToken())
	switch {
	case fault.Is(err, fault.Unavailable):
		return nil, unreachable(fault.From(err).Message)
	case fault.Has(err, reason.PassTaken):
		return nil, fault.Conflict.Because(reason.PassTaken, "This computer is in another account at that relay. To leave that one, run `homebase unlink`.")
	case err != nil:
		return nil, err
	}
	client.Close()
	err = m.switchTo(ctx, next)
	return &pb.JoinRelayResponse{Link: m.link()}, err
}

// HostRelay implements LinkService.
func (m *Manager) HostRelay(ctx context.Context, request *pb.HostRelayRequest) (*pb.HostRelayResponse, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	next, err := m.settingsFor(request.GetUrl(), request.GetUrl())
	if err != nil {
		return nil, err
	}
	own, _, _ := m.state()
	next.hostedAddress, err = hostedAddress(own, request.GetListen())
	if err != nil {
		return nil, err
	}
	if own != nil && own.hostedAddress == next.hostedAddress && own.relayURL == next.relayURL {
		_, err = m.awaitUp(ctx)
	} else {
		err = m.switchTo(ctx, next)
	}
	return &pb.HostRelayResponse{Link: m.link()}, err
}

// settingsFor keeps the key, by which devices know this computer. It keeps the pass
// only for the same relay, so that one relay learns nothing that is good at another.
func (m *Manager) settingsFor(relay, page string) (next *settings, err error) {
	next = &settings{pass: rand.Text()}
	if next.relayURL, err = devicelink.Origin(relay); err != nil {
		return nil, err
	}
	if next.pageURL, err = devicelink.Origin(page); err != nil {
		return nil, err
	}
	own, _, _ := m.state()
	if own == nil {
		next.key, err = sealed.NewKey()
		return next, err
	}
	next.key = own.key
	if own.relayURL == next.relayURL {
		next.pass = own.pass
	}
	return next, nil
}

func (m *Manager) switchTo(ctx context.Context, next *settings) error {
	if err := m.store.save(ctx, next); err != nil {
		return err
	}
	if own, _, _ := m.state(); own != nil && own.pass != next.pass {
		m.sendLeave(ctx)
	}
	m.restart(next)
	_, err := m.awaitUp(ctx)
	return err
}

// LeaveRelay implements LinkService.
func (m *Manager) LeaveRelay(ctx context.Context, request *pb.LeaveRelayRequest) (*pb.LeaveRelayResponse, error) {
	m.changing.Lock()
	defer m.changing.Unlock()
	cleared, err := m.store.clear(ctx, request)
	if err != nil {
		return nil, err
	}
	if cleared {
		m.sendLeave(ctx)
		m.restart(nil)
	}
	return new(pb.LeaveRelayResponse), m.store.revokeInBackups(ctx)
}

// sendLeave may go unheard. The relay then keeps rows that lead nowhere.
func (m *Manager) sendLeave(ctx context.Context) {
	if _, current, _ := m.state(); current != nil {
		ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
		defer cancel()
		current.dropUnpaired(ctx)
		_ = current.request(ctx, func() (devicelink.Signal, error) { return devicelink.Signal{Type: devicelink.Leave}, nil })
	}
}
