package agent

import "github.com/homebase/homebase/internal/form"

// Elicit is Ask for an MCP server's question, which no mode or rule answers. One that
// cannot be shown is declined with a notice.
func (r *Run) Elicit(asked form.Elicitation, reply func(form.Result)) (withdraw func()) {
	parsed, err := asked.Parse()
	if err != nil {
		r.Notice(asked.Refusal(err))
		go reply(form.Declined())
		return func() {}
	}
	return r.Ask(parsed.Request, func(answer Answer) { reply(parsed.Result(answer.Decision, answer.ByQuestion)) })
}
