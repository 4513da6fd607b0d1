package queue

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Normalize makes two spellings of one request the same request.
func Normalize(request *pb.SubmitRequest) {
	request.OperationId = strings.ToLower(request.GetOperationId())
	request.SendMode = cmp.Or(request.GetSendMode(), pb.SendMode_SEND_MODE_QUEUE)
}

// Submit adds a message to the end of a session's queue, unless its operation id is
// known. The request is normalized, and its attachments are pinned.
func Submit(tx *store.Tx, request *pb.SubmitRequest, attachments []*pb.Attachment) (*pb.Receipt, error) {
	digest, err := idempotency.Digest(request)
	if err != nil {
		return nil, err
	}
	receipt := new(pb.Receipt)
	var firstDigest []byte
	err = tx.QueryRow(`SELECT id, digest FROM messages WHERE operation_id = ?`, request.GetOperationId()).Scan(&receipt.MessageId, &firstDigest)
	switch {
	case err == nil && !bytes.Equal(firstDigest, digest):
		return nil, fault.Conflict.Because(reason.OperationIDReused, "The operation id %s was already used for a different message.", request.GetOperationId())
	case !errors.Is(err, sql.ErrNoRows):
		return receipt, err
	}

	receipt.MessageId = uuid.NewString()
	if err := insert(tx, receipt.GetMessageId(), request, digest, &pb.AttachmentList{Attachments: attachments}); err != nil {
		return nil, err
	}
	if request.GetIgnoreLimit() {
		return receipt, nil
	}
	return receipt, waitOutLimit(tx, request.GetAppSessionId())
}

// Request returns a plain request to queue a text.
func Request(sessionID, text string) *pb.SubmitRequest {
	return &pb.SubmitRequest{AppSessionId: sessionID, OperationId: uuid.NewString(), Text: text, SendMode: pb.SendMode_SEND_MODE_QUEUE}
}

func insert(tx *store.Tx, id string, request *pb.SubmitRequest, digest []byte, attached *pb.AttachmentList) error {
	owner, err := session.Get(tx, request.GetAppSessionId())
	if err != nil {
		return err
	}
	if err := Admit(request, owner.GetCapabilities()); err != nil {
		return err
	}
	if err := CheckReplaceable(tx, owner, request.GetReplaceMessageId()); err != nil {
		return err
	}
	now := timestamppb.Now()
	err = tx.Exec(`
		INSERT INTO messages (id, session_id, operation_id, digest, request_id, send_mode, speed_mode, replaces, state, created_at, text, attachments)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, owner.GetId(), request.GetOperationId(), digest, logging.RequestID(tx.Context()), request.GetSendMode(), request.GetSpeedMode(),
		request.GetReplaceMessageId(), queued, sqlite.Time(&now), request.GetText(), sqlite.Proto(&attached))
	if err != nil {
		return fmt.Errorf("store the message: %w", err)
	}
	if err := checkSize(tx, owner.GetId()); err != nil {
		return err
	}
	return session.Update(tx, owner.GetId(), func(r *session.Record) {
		r.Title = cmp.Or(r.GetTitle(), session.Title(request.GetText()))
		if r.GetTitle() == "" {
			r.Title = attached.GetAttachments()[0].GetName()
		}
		r.ActiveAt = now
		r.Archived = false
		r.Notification = ""
	})
}

// Admit refuses a message that is empty, or that an agent with these capabilities cannot take.
func Admit(request *pb.SubmitRequest, capabilities []pb.Capability) error {
	if err := requireContent(request.GetText(), len(request.GetAttachmentIds())); err != nil {
		return err
	}
	steers := request.GetSendMode() == pb.SendMode_SEND_MODE_STEER
	if !steers && request.GetSendMode() != pb.SendMode_SEND_MODE_QUEUE {
		return fault.Rejected.Because(reason.InvalidSendMode, "The send mode must be SEND_MODE_QUEUE or SEND_MODE_STEER.")
	}
	for _, need := range []struct {
		asked      bool
		capability pb.Capability
		action     string
	}{
		{len(request.GetAttachmentIds()) > 0, pb.Capability_CAPABILITY_ATTACHMENTS, "take attachments"},
		{steers, pb.Capability_CAPABILITY_STEER, "be steered"},
		{request.GetReplaceMessageId() != "", pb.Capability_CAPABILITY_REPLACE_MESSAGE, "replace a sent message"},
		{request.GetSpeedMode() != pb.SpeedMode_SPEED_MODE_UNSPECIFIED, pb.Capability_CAPABILITY_SPEED_MODE, "change its speed"},
	} {
		if need.asked && !slices.Contains(capabilities, need.capability) {
			return fault.Rejected.Because(reason.CapabilityMissing, "This session's agent cannot %s.", need.action)
		}
	}
	if steers && request.GetReplaceMessageId() != "" {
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

// CheckReplaceable passes if there is no message to replace.
func CheckReplaceable(tx *store.Tx, owner *session.Record, messageID string) error {
	if messageID == "" {
		return nil
	}
	row, err := timeline.Find(tx, owner.GetId(), messageID)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	_, _, isCommand := api.SlashCommand(row.GetUserMessage().GetText())
	var why string
	switch {
	case row.GetUserMessage().GetMessageId() != messageID:
		why = "it is not one that Homebase has sent in this session, or it has been replaced"
	case row.GetPosition() <= owner.BoundSeq:
		why = "the agent has started afresh since"
	case isCommand:
		why = "it is a slash command"
	case row.GetUserMessage().GetSteered():
		why = "it joined a run, so replace the message that began that run"
	default:
		return nil
	}
	return fault.Rejected.Because(reason.MessageNotReplaceable, "Message %s cannot be replaced: %s.", messageID, why)
}
