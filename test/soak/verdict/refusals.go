package verdict

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/homebase/homebase/test/soak/record"
)

// OneRuleForEveryCaller checks that a call which breaks a rule got that rule's refusal by
// every route, that no route refused a fair call, and that no command ran without the
// approval that it needed. A call that a fault left without an answer was repeated.
func OneRuleForEveryCaller(r *record.Record) Verdict {
	v := &Verdict{Promise: "One rule for every caller", Unit: "rule-breaking calls"}
	v.answers(r, record.Use)
	v.Checked = v.answers(r, record.BreakRule)
	for _, s := range r.Sessions {
		for _, m := range s.Messages {
			if s.Asks && m.Command != nil && !m.Command.Allowed && r.Traces[m.Command.Tag].Starts > 0 {
				v.breach("%s ran in %s without approval", m.Command.Line(), s.Title)
			}
		}
	}
	return v.done()
}

// NobodyElseGetsIn checks that each caller without a right was refused, and that nothing
// which crossed the relay shows content or a secret.
func NobodyElseGetsIn(r *record.Record) Verdict {
	v := &Verdict{Promise: "Nobody else gets in", Unit: "intrusions"}
	v.Checked = v.answers(r, record.Intrude)
	if !bytes.Contains(r.Wiretap, []byte("outbox.submit")) {
		v.breach("the wiretap has not recorded a device's calls")
	}
	for _, secret := range r.Secrets {
		if bytes.Contains(r.Wiretap, []byte(secret)) {
			v.breach("the relay saw %q", secret)
		}
	}
	return v.done()
}

// answers checks the calls of one purpose, and counts them.
func (v *Verdict) answers(r *record.Record, purpose record.Purpose) (count int) {
	calls := slices.DeleteFunc(slices.Clone(r.Calls), func(c record.Call) bool { return c.Purpose != purpose })
	for _, c := range calls {
		count += c.Count
		if c.Got != c.Want {
			v.breach("%s by %s got %s %d times, not %s", c.What, c.Route, cmp.Or(c.Got, "success"), c.Count, cmp.Or(c.Want, "success"))
		}
	}
	for _, route := range record.Routes() {
		if !slices.ContainsFunc(calls, func(c record.Call) bool { return c.Route == route }) {
			v.breach("no call to %s came by %s", purpose, route)
		}
	}
	return count
}
