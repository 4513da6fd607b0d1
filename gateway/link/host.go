package link

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
)

// defaultHostedAddress is where a tunnel is told to lead, unless that is taken.
const defaultHostedAddress = "127.0.0.1:7418"

// A Host runs a relay in this process until the context ends. It calls ready with
// the token of the relay's one account.
type Host func(ctx context.Context, listener net.Listener, ready func(enrolment string)) error

func (h Host) start(ctx context.Context, address string) (enrolment string, stop func(), err error) {
	listener, err := loopback.Listen(address, defaultHostedAddress)
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		defer close(ended)
		err := h(ctx, listener, func(enrolment string) { ready <- enrolment })
		_ = listener.Close() // The relay may have closed it.
		ended <- err
	}()
	stop = func() {
		cancel()
		<-ended // It gives the error, or has been closed.
	}
	select {
	case enrolment = <-ready:
		return enrolment, stop, nil
	case err = <-ended:
		stop()
		failure := fault.From(cmp.Or(err, errors.New("it was stopped")))
		return "", nil, failure.Kind.Because(failure.Reason, "The relay on this computer did not start: %s", failure.Message)
	}
}

// hostedAddress chooses where a hosted relay listens. One that is there already stays,
// unless another address is wanted.
func hostedAddress(own *settings, wanted string) (string, error) {
	if own != nil && own.hostedAddress != "" && (wanted == "" || wanted == own.hostedAddress || strings.HasSuffix(wanted, ":0")) {
		return own.hostedAddress, nil
	}
	listener, err := loopback.Listen(wanted, defaultHostedAddress)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
