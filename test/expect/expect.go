// Package expect holds the few assertions that all tests share. Each ends the
// test when it fails.
package expect

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/homebase/homebase/internal/fault"
)

// Patience only bounds how long a failing test takes.
const Patience = 90 * time.Second

// NoError fails the test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test unless the text has every part.
func Contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%.4000s", what, part, text)
		}
	}
}

// Lacks fails the test if the text has any of the parts.
func Lacks(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%s has %q:\n%.4000s", what, part, text)
		}
	}
}

// Reason returns an error's reason, or "" for nil. It takes a call's two results.
func Reason(_ any, err error) string {
	if err == nil {
		return ""
	}
	return string(fault.From(err).Reason)
}

// Eventually returns once the condition holds. The longer that takes, the less
// often it asks, so that asking does not slow down what it waits for.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(min(5*time.Millisecond+time.Since(start)/4, 250*time.Millisecond)) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
