package rpc

import (
	"context"
	"sync"

	"google.golang.org/grpc/stats"
)

// BlockBytes is the most that a response carries of a file.
const BlockBytes = 4 << 20

var blocks = sync.Pool{New: func() any { return new([BlockBytes]byte) }}

// A loan is the block that one call has borrowed, if any.
type loan struct{ block *[BlockBytes]byte }

type loanKey struct{}

// Buffer returns space for the bytes of a unary handler's response, valid until
// that has been sent. Allocating each block anew would halve a download's speed.
func Buffer(ctx context.Context, size int64) []byte {
	l, serving := ctx.Value(loanKey{}).(*loan)
	if !serving || l.block != nil || size < BlockBytes/4 || size > BlockBytes {
		return make([]byte, size)
	}
	l.block = blocks.Get().(*[BlockBytes]byte)
	return l.block[:size]
}

// lender takes blocks back. Only a stats.Handler learns when a response is gone.
type lender struct{}

func (lender) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context {
	return context.WithValue(ctx, loanKey{}, new(loan))
}

func (lender) HandleRPC(ctx context.Context, event stats.RPCStats) {
	if _, ended := event.(*stats.End); ended {
		if l, _ := ctx.Value(loanKey{}).(*loan); l != nil && l.block != nil {
			blocks.Put(l.block)
		}
	}
}

func (lender) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }

func (lender) HandleConn(context.Context, stats.ConnStats) {}
