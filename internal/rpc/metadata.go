// Package rpc serves and dials gRPC on the mesh's Unix sockets, with the same
// limits, logs, validation and retries everywhere.
package rpc

import (
	"context"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/homebase/homebase/internal/fault"
)

const (
	requestIDHeader      = "x-request-id"
	idempotencyKeyHeader = "idempotency-key"
	deviceHeader         = "x-device-id"

	maxMessageBytes = 32 << 20
	maxKeyBytes     = 256
)

// WithIdempotencyKey makes calls under the context carry the key, if any.
func WithIdempotencyKey(ctx context.Context, key string) (context.Context, error) {
	if key == "" {
		return ctx, nil
	}
	if len(key) > maxKeyBytes || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fault.Invalid.New("An idempotency key is at most %d printable ASCII characters.", maxKeyBytes)
	}
	return metadata.AppendToOutgoingContext(ctx, idempotencyKeyHeader, key), nil
}

// IdempotencyKey returns the key that a handler's caller sent, if any. Two devices
// that choose the same one get different keys.
func IdempotencyKey(ctx context.Context) string {
	key, device := received(ctx, idempotencyKeyHeader), Device(ctx)
	if key == "" || device == "" {
		return key
	}
	return device + "\n" + key // No caller can send that character.
}

// SentIdempotencyKey returns the key that calls under the context carry, if any.
func SentIdempotencyKey(ctx context.Context) string {
	if sent, _ := metadata.FromOutgoingContext(ctx); len(sent[idempotencyKeyHeader]) > 0 {
		return sent[idempotencyKeyHeader][0]
	}
	return ""
}

// WithDevice makes calls under the context say which paired device they are for.
func WithDevice(ctx context.Context, id string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, deviceHeader, id)
}

// Device returns the id of the device that called a handler, or "" for this computer.
func Device(ctx context.Context) string { return received(ctx, deviceHeader) }

func received(ctx context.Context, header string) string {
	if values := metadata.ValueFromIncomingContext(ctx, header); len(values) > 0 {
		return values[0]
	}
	return ""
}
