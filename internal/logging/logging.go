// Package logging writes structured logs that follow a request across
// processes. Log ids and reasons, never a token or what a user or agent wrote.
package logging

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
)

type requestIDKey struct{}

// WithRequestID marks everything logged or called under the context.
func WithRequestID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestIDKey{}, id)
}

// RequestID returns the context's request id, if it has one.
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestIDKey{}).(string)
	return id
}

// EnsureRequestID starts a request unless the context is part of one.
func EnsureRequestID(ctx context.Context) context.Context {
	if RequestID(ctx) != "" {
		return ctx
	}
	return WithRequestID(ctx, rand.Text()[:16])
}

// Start sends the default logger's records to w, as lines of JSON.
func Start(w io.Writer, process string) {
	slog.SetDefault(slog.New(requestHandler{slog.NewJSONHandler(w, nil)}).With("process", process))
}

type requestHandler struct{ slog.Handler }

func (h requestHandler) Handle(ctx context.Context, record slog.Record) error {
	if id := RequestID(ctx); id != "" {
		record.AddAttrs(slog.String("request", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h requestHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestHandler{h.Handler.WithAttrs(attrs)}
}

func (h requestHandler) WithGroup(name string) slog.Handler {
	return requestHandler{h.Handler.WithGroup(name)}
}
