package rpc_test

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
)

func TestIdempotencyKeysArePrintableAndShort(t *testing.T) {
	for key, valid := range map[string]bool{
		"": true, "a key ~": true, strings.Repeat("k", 256): true,
		strings.Repeat("k", 257): false, "device\nkey": false, "é": false,
	} {
		ctx, err := rpc.WithIdempotencyKey(t.Context(), key)
		expect.Equal(t, key, err == nil, valid)
		if valid {
			expect.Equal(t, "what is sent", rpc.SentIdempotencyKey(ctx), key)
		}
	}
}
