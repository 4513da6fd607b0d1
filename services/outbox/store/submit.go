package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/sqlite"
)

// Submit adds a message to the end of a session's queue. The request's attachments
// have been pinned.
func (s *Store) Submit(ctx context.Context, request *pb.SubmitRequest, attachments []*pb.Attachment) (*pb.SubmitResponse, error) {
	// Two spellings of one request are the same request.
	request = proto.CloneOf(request)
	request.OperationId = strings.ToLower(request.GetOperationId())
	request.SendMode = cmp.Or(request.GetSendMode(), pb.SendMode_SEND_MODE_QUEUE)
	digest, err := idempotency.Digest(request)
	if err != nil {
		return nil, err
	}

	return writeOnce(ctx, s, request, func(c *change) (*pb.SubmitResponse, error) {
		id, err := c.repeatOf(request.GetOperationId(), digest)
		if errors.Is(err, sql.ErrNoRows) {
			id, err = c.enqueue(request, digest, &pb.AttachmentList{Attachments: attachments})
			if err == nil && !request.GetIgnoreLimit() {
				err = c.waitOutLimit(request.GetAppSessionId())
			}
		}
		return &pb.SubmitResponse{Receipt: &pb.Receipt{MessageId: id}}, err
	})
}

func (c *change) repeatOf(operationID string, digest []byte) (messageID string, err error) {
	var first []byte
	err = c.QueryRow(`SELECT id, digest FROM messages WHERE operation_id = ?`, operationID).Scan(&messageID, &first)
	if err == nil && !bytes.Equal(first, digest) {
		err = fault.Conflict.Because(reason.OperationIDReused, "The operation id %s was already used for a different message.", operationID)
	}
	return messageID, err
}

func (c *change) enqueue(request *pb.SubmitRequest, digest []byte, attached *pb.AttachmentList) (messageID string, err error) {
	session, err := storedSession(c.Tx, request.GetAppSessionId())
	if err != nil {
		return "", err
	}
	if err := Admit(request, session.GetCapabilities()); err != nil {
		return "", err
	}
	if err := checkReplaceable(c.Tx, session.GetId(), request.GetReplaceMessageId()); err != nil {
		return "", err
	}

	messageID, now := uuid.NewString(), sqlite.Now()
	c.wakesDrain = true
	err = c.Exec(`
		INSERT INTO messages (id, session_id, operation_id, digest, request_id, send_mode, speed_mode, replaces, state, created_at, text, attachments)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		messageID, session.GetId(), request.GetOperationId(), digest, logging.RequestID(c.Context()),
		request.GetSendMode(), request.GetSpeedMode(), request.GetReplaceMessageId(), queued, now, request.GetText(), sqlite.Proto(&attached))
	if err != nil {
		return "", err
	}
	if err := checkQueueSize(c.Tx, session.GetId()); err != nil {
		return "", err
	}
	title := cmp.Or(session.GetTitle(), titleFrom(request.GetText()))
	if title == "" {
		title = attached.GetAttachments()[0].GetName()
	}
	return messageID, c.updateSession(session.GetId(), `title = ?, active_at = ?, archived = 0, notification = ''`, title, now)
}

// Admit applies the three rules that hold for every caller.
func Admit(request *pb.SubmitRequest, capabilities []pb.Capability) error {
	if err := requireContent(request.GetText(), len(request.GetAttachmentIds())); err != nil {
		return err
	}

	mode := cmp.Or(request.GetSendMode(), pb.SendMode_SEND_MODE_QUEUE)
	if mode != pb.SendMode_SEND_MODE_QUEUE && mode != pb.SendMode_SEND_MODE_STEER {
		return fault.Rejected.Because(reason.InvalidSendMode, "The send mode must be SEND_MODE_QUEUE or SEND_MODE_STEER.")
	}

	for _, need := range []struct {
		asked      bool
		capability pb.Capability
		action     string
	}{
		{len(request.GetAttachmentIds()) > 0, pb.Capability_CAPABILITY_ATTACHMENTS, "take attachments"},
		{mode == pb.SendMode_SEND_MODE_STEER, pb.Capability_CAPABILITY_STEER, "be steered"},
		{request.GetReplaceMessageId() != "", pb.Capability_CAPABILITY_REPLACE_MESSAGE, "replace a sent message"},
		{request.GetSpeedMode() != pb.SpeedMode_SPEED_MODE_UNSPECIFIED, pb.Capability_CAPABILITY_SPEED_MODE, "change its speed"},
	} {
		if need.asked && !slices.Contains(capabilities, need.capability) {
			return fault.Rejected.Because(reason.CapabilityMissing, "This session's agent cannot %s.", need.action)
		}
	}
	if mode == pb.SendMode_SEND_MODE_STEER && request.GetReplaceMessageId() != "" {
		return fault.Rejected.Because(reason.InvalidSendMode, "A message that replaces another begins a run, so it cannot steer one.")
	}
	return nil
}

func requireContent(text string, attachments int) error {
	if attachments == 0 && strings.TrimSpace(text) == "" {
		return fault.Rejected.Because(reason.EmptyMessage, "A message needs text or attachments.")
	}
	return nil
}

func titleFrom(text string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(fmt.Sprintf("%.80s", firstLine))
}
