// Package paging gives every paged method the same sizes and tokens.
package paging

import (
	"encoding/base64"
	"fmt"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const usualSize = 100

// ErrToken is the error for a token that no page ended with.
var ErrToken = fault.Invalid.Because(reason.InvalidPageToken, "The page token is not one that this method gave out.")

// Size fills in the default and clamps an oversized page.
func Size(requested int32, limit int) int {
	if requested == 0 {
		return usualSize
	}
	return min(int(requested), limit)
}

// Token encodes where the next page starts. Keys are numbers and words.
func Token(keys ...any) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendln(nil, keys...))
}

// Parse is the inverse of Token. It leaves the keys alone for the first page.
func Parse(token string, keys ...any) error {
	if token == "" {
		return nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	if err == nil {
		_, err = fmt.Sscanln(string(decoded), keys...)
	}
	if err != nil {
		return ErrToken
	}
	return nil
}
