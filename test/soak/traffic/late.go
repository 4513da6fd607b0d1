package traffic

import (
	"context"
	"slices"
	"time"

	"github.com/homebase/homebase/test/soak/record"
)

// A submit that was given up on may land at any later time, even after its user has seen the
// session at rest. Its run may need an answer, so such a session stays in someone's care.

// leave waits for the session to come to rest. The user must not touch it afterwards.
func (v *visit) leave(ctx context.Context) {
	v.rest(ctx)
	if !slices.ContainsFunc(v.Messages, func(m *record.Message) bool { return len(m.Receipts) == 0 }) {
		return
	}
	caretaker := *v
	caretaker.user = v.newUser()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.left = append(v.left, &caretaker)
}

// attendLate brings to rest each session that has begun to work since its user left.
func (t *Traffic) attendLate(ctx context.Context) {
	t.mu.Lock()
	woken := slices.DeleteFunc(slices.Clone(t.left), func(v *visit) bool { return t.working[v.ID] == "" })
	t.mu.Unlock()
	for _, v := range woken {
		v.rest(ctx)
	}
	t.pace(ctx, 100*time.Millisecond)
}
