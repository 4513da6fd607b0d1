package push

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/outbound"
)

const (
	// contact is the sender that push services are told of. Apple's refuses one that
	// is not at a real host.
	contact = "https://github.com/homebase/homebase"
	// recordBytes is the size of every message, so that its length gives nothing away.
	recordBytes    = 2048
	sendTimeout    = 15 * time.Second
	maxAnswerBytes = 256
)

// send makes one attempt, and ends a subscription that its push service has ended.
// Its errors leave out the endpoint's path, which is a secret.
func (s *Service) send(ctx context.Context, to *subscription, n notice) error {
	key, keyErr := s.store.key(ctx)
	payload, payloadErr := n.payload()
	endpoint, endpointErr := url.Parse(to.Endpoint)
	if err := errors.Join(keyErr, payloadErr, endpointErr); err != nil {
		return err
	}
	client := &http.Client{
		Transport: outbound.NewTransport(endpoint, to.allowPrivate), Timeout: sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	defer client.CloseIdleConnections()
	response, err := webpush.SendNotificationWithContext(ctx, payload, &to.Subscription, &webpush.Options{
		HTTPClient: client, Subscriber: contact, VAPIDPrivateKey: key.private, VAPIDPublicKey: key.public,
		RecordSize: recordBytes, Topic: n.topic(), TTL: int(noticeLifetime.Seconds()),
		Urgency: webpush.UrgencyHigh, // With less, a phone that dozes may not wake for a long time.
	})
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal.Kind.Because(refusal.Reason, "The push service at %s has a private or loopback address, so nothing is sent to it.", endpoint.Host)
	}
	if err != nil {
		return fault.Rejected.Because(reason.PushFailed, "The push service at %s cannot be reached: %v.", endpoint.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()

	why := reason.PushRefused
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusNotFound, status == http.StatusGone:
		return cmp.Or[error](s.remove(ctx, to.device, to.Endpoint), errNotSubscribed)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		why = reason.PushFailed
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // The status says the most.
	return fault.Rejected.Because(why, "The push service at %s answered %d %q.", endpoint.Host, response.StatusCode,
		cmp.Or(strings.TrimSpace(string(answer)), http.StatusText(response.StatusCode)))
}
