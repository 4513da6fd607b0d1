// Package fault is the one place that says what an error is in gRPC, in
// JSON-RPC, in HTTP and as an exit status.
package fault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"syscall"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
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
	reason  string // for an error that names none
	grpc    codes.Code
	jsonRPC int
	http    int
	exit    int
}{
	Internal:      {"INTERNAL", codes.Internal, -32603, http.StatusInternalServerError, 1},
	Invalid:       {"INVALID_PARAMETERS", codes.InvalidArgument, -32602, http.StatusBadRequest, 2},
	UnknownMethod: {"UNKNOWN_METHOD", codes.Unimplemented, -32601, http.StatusNotFound, 2},
	Unauthorized:  {"UNAUTHORIZED", codes.Unauthenticated, -32000, http.StatusUnauthorized, 1},
	Forbidden:     {"FORBIDDEN", codes.PermissionDenied, -32001, http.StatusForbidden, 1},
	NotFound:      {"NOT_FOUND", codes.NotFound, -32002, http.StatusNotFound, 5},
	Conflict:      {"CONFLICT", codes.Aborted, -32003, http.StatusConflict, 6},
	Rejected:      {"REJECTED", codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 7},
	Unavailable:   {"SERVICE_UNAVAILABLE", codes.Unavailable, -32014, http.StatusServiceUnavailable, 8},
	Timeout:       {"TIMEOUT", codes.DeadlineExceeded, -32012, http.StatusGatewayTimeout, 124},
	Canceled:      {"CANCELLED", codes.Canceled, -32800, statusClientClosedRequest, 130},
	Busy:          {"BUSY", codes.ResourceExhausted, -32013, http.StatusTooManyRequests, 8},
	Malformed:     {"NOT_JSON", codes.InvalidArgument, -32700, http.StatusBadRequest, 2},
	NotARequest:   {"NOT_A_REQUEST", codes.InvalidArgument, -32600, http.StatusBadRequest, 2},
	RunFailed:     {"RUN_FAILED", codes.Internal, -32603, http.StatusInternalServerError, 1},
	Denied:        {"DENIED", codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 3},
	UsageLimit:    {"USAGE_LIMIT", codes.FailedPrecondition, -32004, http.StatusUnprocessableEntity, 4},
	Offline:       {"DESKTOP_OFFLINE", codes.Unavailable, -32010, http.StatusServiceUnavailable, 8},
	Reconnecting:  {"DESKTOP_RECONNECTING", codes.Unavailable, -32011, http.StatusServiceUnavailable, 8},
	KeyMissing:    {"IDEMPOTENCY_KEY_REQUIRED", codes.InvalidArgument, -32026, http.StatusBadRequest, 2},
}

// HTTPStatus returns the kind's HTTP status.
func (k Kind) HTTPStatus() int { return kinds[k].http }

// ExitStatus returns the status with which the CLI exits.
func (k Kind) ExitStatus() int { return kinds[k].exit }

// New returns an error of this kind with the kind's own reason.
func (k Kind) New(format string, args ...any) *Error {
	return k.Because(kinds[k].reason, format, args...)
}

// Because returns an error of this kind with a more exact reason.
func (k Kind) Because(reason, format string, args ...any) *Error {
	return &Error{Kind: k, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// An Error is a failure that is fit to show.
type Error struct {
	Kind Kind
	// Reason is a stable UPPER_SNAKE word, for programs.
	Reason string
	// Message is a sentence, for people.
	Message string
}

func (e *Error) Error() string { return e.Message }

// GRPCStatus lets a handler return the error as it is.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(kinds[e.Kind].grpc, e.Message)
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Reason: e.Reason, Domain: "homebase"})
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
		Reason string `json:"reason"`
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
		return Internal.Because("DISK_FULL", "The disk is full (%v). Free some space and try again.", err)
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
			return kind.Because(info.GetReason(), "%s", received.Message())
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

// Is reports whether err is of the given kind.
func Is(err error, kind Kind) bool { return err != nil && From(err).Kind == kind }
