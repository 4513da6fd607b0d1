package cli

import (
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// attentionSpan is how long someone is taken to stay at a terminal after typing.
const attentionSpan = 2 * time.Minute

// attend holds back a session's notifications for one span, or until the context ends.
// A failure only lets one through that was not needed.
func (c *client) attend(ctx context.Context, sessionID string) {
	ctx, cancel := context.WithTimeout(ctx, attentionSpan)
	defer cancel()
	for ctx.Err() == nil {
		for _, err := range resuming(ctx, func() (pb.PushService_AttendSessionClient, error) {
			return c.AttendSession(ctx, &pb.AttendSessionRequest{AppSessionId: sessionID})
		}) {
			if err != nil {
				return
			}
		}
	}
}
