// Package fault is the one place that says what an error is in gRPC, in
// JSON-RPC, in HTTP and as an exit status.
package fault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/homebase/homebase/api/reason"
)

// A Kind is a class of errors that callers treat alike.
type Kind int

// The kinds. Those from Malformed on arise at the edges and never cross gRPC.
const (
	Internal Kind = iota
	Invalid
	UnknownMethod
	Unauthorized
	Forbidden
	NotFound
	Conflict
	Rejected
	Unavailable
	Timeout
	Canceled
	Busy
	Malformed
	NotARequest
	RunFailed
	Denied
	UsageLimit
	Offline
	Reconnecting
	KeyMissing
)

const statusClientClosedRequest = 499

var kinds = [...]struct {
	reason  reason.Reason // for an error that names none
	grpc    codes.Code
	jsonRPC int
	http    int
	exit    int
}{
	Internal:      {reason.Internal, codes.Internal, -32603, http.StatusInternalServerError, 1},
	Invalid:       {reason.InvalidParameters, codes.InvalidArgument, -32602, http.StatusBadRequest, 2},
	UnknownMethod: {reason.UnknownMethod, codes.Unimplemented, -32601, http.StatusNotFound, 2},
	Unauthorized:  {reason.Unauthorized, codes.Unauthenticated, -32000, http.StatusUnauthorized, 1},
	Forbidden:     {reason.Forbidden, codes.PermissionDenied, -32001, http.StatusForbidden, 1},
	NotFound:      {reason.NotFound, codes.NotFound, -32002, http.StatusNotFound, 5},
	Conflict:      {reason.Conflict, codes.Aborted, -32003, http.StatusConflict, 6},
	Rejected:      {reason.Rejected, codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 7},
	Unavailable:   {reason.ServiceUnavailable, codes.Unavailable, -32014, http.StatusServiceUnavailable, 8},
	Timeout:       {reason.Timeout, codes.DeadlineExceeded, -32012, http.StatusGatewayTimeout, 124},
	Canceled:      {reason.Cancelled, codes.Canceled, -32800, statusClientClosedRequest, 130},
	Busy:          {reason.Busy, codes.ResourceExhausted, -32013, http.StatusTooManyRequests, 8},
	Malformed:     {reason.NotJSON, codes.InvalidArgument, -32700, http.StatusBadRequest, 2},
	NotARequest:   {reason.NotARequest, codes.InvalidArgument, -32600, http.StatusBadRequest, 2},
	RunFailed:     {reason.RunFailed, codes.Internal, -32603, http.StatusInternalServerError, 1},
	Denied:        {reason.Denied, codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 3},
	UsageLimit:    {reason.UsageLimit, codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 4},
	Offline:       {reason.DesktopOffline, codes.Unavailable, -32010, http.StatusServiceUnavailable, 8},
	Reconnecting:  {reason.DesktopReconnecting, codes.Unavailable, -32011, http.StatusServiceUnavailable, 8},
	KeyMissing:    {reason.IdempotencyKeyRequired, codes.InvalidArgument, -32026, http.StatusBadRequest, 2},
}

// HTTPStatus returns the kind's HTTP status.
func (k Kind) HTTPStatus() int { return kinds[k].http }

// ExitStatus returns the status with which the CLI exits.
func (k Kind) ExitStatus() int { return kinds[k].exit }

// New returns an error of this kind with the kind's own reason.
func (k Kind) New(format string, args ...any) *Error {
	return k.Because(kinds[k].reason, format, args...)
}

// Because returns an error of this kind with a more exact reason. Its message is valid UTF-8
// whatever a file's name holds, or gRPC would drop the reason.
func (k Kind) Because(why reason.Reason, format string, args ...any) *Error {
	return &Error{Kind: k, Reason: why, Message: strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")}
}

// An Error is a failure that is fit to show.
type Error struct {
	Kind Kind
	// Reason is a stable word, for programs.
	Reason reason.Reason
	// Message is a sentence, for people.
	Message string
}

func (e *Error) Error() string { return e.Message }

// GRPCStatus lets a handler return the error as it is.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(kinds[e.Kind].grpc, e.Message)
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Reason: string(e.Reason), Domain: "homebase"})
	if err != nil {
		return plain
	}
	return detailed
}

// Wire is an error as JSON-RPC spells it.
type Wire struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Reason reason.Reason `json:"reason"`
	} `json:"data"`
}

// Wire returns the error for JSON.
func (e *Error) Wire() Wire {
	w := Wire{Code: kinds[e.Kind].jsonRPC, Message: e.Message}
	w.Data.Reason = e.Reason
	return w
}

// Err returns the error that w stands for.
func (w Wire) Err() *Error {
	for kind := range kinds {
		if kinds[kind].jsonRPC == w.Code {
			return &Error{Kind(kind), w.Data.Reason, w.Message}
		}
	}
	return &Error{Internal, w.Data.Reason, w.Message}
}

// From classifies any error but nil, including one that came over gRPC.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return Canceled.New("The call was cancelled.")
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout.New("The call did not finish in time.")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return Internal.Because(reason.DiskFull, "The disk is full (%v). Free some space and try again.", err)
	}
	// Not status.FromError, which puts gRPC's own words into a wrapped message.
	if received, ok := errors.AsType[statusError](err); ok {
		return fromStatus(received.GRPCStatus())
	}
	return Internal.New("%v", err)
}

type statusError interface {
	error
	GRPCStatus() *status.Status
}

func fromStatus(received *status.Status) *Error {
	kind := Internal
	for candidate := range Malformed {
		if kinds[candidate].grpc == received.Code() {
			kind = candidate
		}
	}
	for _, detail := range received.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return kind.Because(reason.Reason(info.GetReason()), "%s", received.Message())
		}
	}
	// Without details, gRPC itself is speaking.
	switch kind {
	case Unavailable:
		return kind.New("A Homebase service is restarting or has stopped. Try again.")
	case Busy:
		return Invalid.New("The message is too large: %s.", received.Message())
	default:
		return kind.New("%s", received.Message())
	}
}

// Is reports whether err is of one of the given kinds.
func Is(err error, among ...Kind) bool { return err != nil && slices.Contains(among, From(err).Kind) }

// Has reports whether err has one of the given reasons.
func Has(err error, reasons ...reason.Reason) bool {
	return err != nil && slices.Contains(reasons, From(err).Reason)
}

// WithAdvice adds a sentence or a line to an error's message, and keeps its kind and reason.
func WithAdvice(err error, advice string) error {
	if !strings.HasPrefix(advice, "\n") {
		advice = " " + advice
	}
	failure := From(err)
	return failure.Kind.Because(failure.Reason, "%s%s", failure.Message, advice)
}
