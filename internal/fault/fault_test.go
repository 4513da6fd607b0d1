package fault_test

import (
	"context"
	"fmt"
	"io"
	"syscall"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

func TestKindsSurviveGRPCAndJSON(t *testing.T) {
	for kind, code := range map[fault.Kind]int{
		fault.Internal: -32603, fault.Invalid: -32602, fault.UnknownMethod: -32601, fault.Unauthorized: -32000,
		fault.Forbidden: -32001, fault.NotFound: -32002, fault.Conflict: -32003, fault.Rejected: -32004,
		fault.Timeout: -32012, fault.Busy: -32013, fault.Unavailable: -32014, fault.Canceled: -32800,
	} {
		sent := kind.Because("SOME_REASON", "100%% sure.")
		expect.Equal(t, "code", sent.Wire().Code, code)
		expect.Equal(t, "through JSON", sent.Wire().Err(), sent)
		expect.Equal(t, "through gRPC", fault.From(fmt.Errorf("call: %w", status.ErrorProto(sent.GRPCStatus().Proto()))), sent)
		expect.Equal(t, "wrapped", fault.From(fmt.Errorf("step: %w", sent)), sent)
	}
}

func TestFrom(t *testing.T) {
	for want, err := range map[string]error{
		"CANCELLED":           context.Canceled,
		"TIMEOUT":             context.DeadlineExceeded,
		"DISK_FULL":           syscall.ENOSPC,
		"SERVICE_UNAVAILABLE": status.Error(codes.Unavailable, "connection refused"),
		"INVALID_PARAMETERS":  status.Error(codes.ResourceExhausted, "message too large"),
		"INTERNAL":            io.EOF,
	} {
		expect.Equal(t, err.Error(), expect.Reason(nil, fmt.Errorf("step: %w", err)), want)
	}
}

func TestAdviceKeepsKindAndReason(t *testing.T) {
	advised := fault.WithAdvice(fault.Conflict.Because("SOME_REASON", "It is 100%% taken."), "Try another.")
	expect.Equal(t, "the error", fault.From(advised), fault.Conflict.Because("SOME_REASON", "It is 100%% taken. Try another."))
}

func TestAdviceOnALineOfItsOwnLeavesNoSpaceBehind(t *testing.T) {
	expect.Equal(t, "the message", fault.WithAdvice(fault.Conflict.New("It is taken."), "\nTry another.").Error(), "It is taken.\nTry another.")
}
