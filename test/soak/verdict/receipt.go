package verdict

import (
	"maps"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// AReceiptMeansStored checks that a message with a receipt reached the agent once and in
// order, or is in the queue with the reason. One without a receipt may be anywhere or
// nowhere, but not twice. What reached the agent is judged by the conversations that the
// model was shown and by the commands' own ledger, not by Homebase's word.
func AReceiptMeansStored(r *record.Record) Verdict {
	v := &Verdict{Promise: "A receipt means stored", Unit: "messages"}
	var titles []string
	for _, s := range r.Sessions {
		heard := slices.DeleteFunc(slices.Clone(r.Requests), func(request record.Request) bool {
			return !slices.ContainsFunc(request.Prompts, func(prompt string) bool { return messageOf(s, prompt) != nil })
		})
		for _, m := range s.Messages {
			v.Checked++
			v.atMostOnce(r, m, heard)
			v.hadAStore(r, m)
		}
		for _, request := range heard {
			v.inOrder(s, request.Prompts)
		}
		if !s.Deleted {
			titles = append(titles, s.Title)
			v.accountedFor(s, heard)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(titles)), slices.Sorted(slices.Values(r.Titles))) {
		v.breach("the %d sessions that exist are not the %d that were created and kept", len(r.Titles), len(titles))
	}
	return v.done()
}

func (v *Verdict) hadAStore(r *record.Record, m *record.Message) {
	for _, fault := range r.Faults {
		if len(m.Receipts) > 0 && m.Submitted.After(fault.NoStore.From) && m.Settled.Before(fault.NoStore.To) {
			v.breach("%q got a receipt while %s was gone", m.Prompt, fault.Target)
		}
	}
}

// atMostOnce allows one more for each time that the user, having been warned, asked for it.
func (v *Verdict) atMostOnce(r *record.Record, m *record.Message, heard []record.Request) {
	if len(slices.Compact(slices.Clone(m.Receipts))) > 1 {
		v.breach("%q got different receipts: %q", m.Prompt, m.Receipts)
	}
	openings, copies := 0, 0
	for _, request := range heard {
		if request.Opening && request.Prompts[len(request.Prompts)-1] == m.Prompt {
			openings++
		}
		copies = max(copies, count(request.Prompts, m.Prompt))
	}
	if max(openings, copies) > 1+m.Resent {
		v.breach("%q began %d turns, and stood %d times in one conversation", m.Prompt, openings, copies)
	}
	if m.Command != nil && r.Traces[m.Command.Tag].Starts > 1+m.Resent {
		v.breach("the command of %q ran %d times", m.Prompt, r.Traces[m.Command.Tag].Starts)
	}
	if m.Cancelled && m.Doubted == 0 && copies > 0 {
		v.breach("%q was cancelled, and reached the model", m.Prompt)
	}
}

// inOrder lets a steer go ahead of the queue, and leaves open the order of two calls
// that overlapped.
func (v *Verdict) inOrder(s *record.Session, prompts []string) {
	for i, prompt := range prompts {
		first := messageOf(s, prompt)
		if first == nil {
			v.breach("%s holds %q, which was not sent to it", s.Title, prompt)
			continue
		}
		for _, later := range prompts[i+1:] {
			if m := messageOf(s, later); m != nil && !first.Steer && m.Resent == 0 && !m.Settled.IsZero() && m.Settled.Before(first.Submitted) {
				v.breach("%q overtook %q", prompt, later)
			}
		}
	}
}

func (v *Verdict) accountedFor(s *record.Session, heard []record.Request) {
	var delivered, waiting []string
	for _, row := range s.Rows {
		if sent := row.GetUserMessage(); sent != nil {
			delivered = append(delivered, sent.GetText())
			v.intact(s, sent.GetText(), sent.GetMessageId(), sent.GetAttachments())
		}
	}
	doubted := map[string]bool{}
	for _, queued := range s.Queue {
		waiting = append(waiting, queued.GetText())
		doubted[queued.GetText()] = queued.GetState() == pb.MessageState_MESSAGE_STATE_UNCERTAIN
		v.intact(s, queued.GetText(), queued.GetId(), queued.GetAttachments())
		if s.HoldReason == "" || queued.GetState() != pb.MessageState_MESSAGE_STATE_QUEUED && queued.GetReason() == "" {
			v.breach("%q waits with no reason given", queued.GetText())
		}
	}
	all := slices.Concat(delivered, waiting)
	v.inOrder(s, all)
	for _, m := range s.Messages {
		doubted[m.Prompt] = doubted[m.Prompt] || m.Doubted > 0
		switch places := count(all, m.Prompt); {
		case places > 1, places == 1 && m.Cancelled:
			v.breach("%q is in the timeline or the queue once too often", m.Prompt)
		case places == 0 && len(m.Receipts) > 0 && !m.Cancelled:
			v.breach("%q has a receipt, and is in neither the timeline nor the queue", m.Prompt)
		}
	}

	// The timeline must be the conversation as the agent has it.
	certain := func(prompts []string) []string {
		return slices.DeleteFunc(slices.Clone(prompts), func(prompt string) bool { return doubted[prompt] })
	}
	shown := map[string]bool{}
	for _, request := range heard {
		told, stored := certain(request.Prompts), certain(delivered)
		if !slices.Equal(told, stored[:min(len(told), len(stored))]) {
			v.breach("the model was shown %q, but the timeline of %s has %q", told, s.Title, stored)
			return
		}
		for _, prompt := range request.Prompts {
			shown[prompt] = true
		}
	}
	for _, run := range runsOf(s) {
		if run.succeeded() && slices.ContainsFunc(run.messages, func(m *record.Message) bool { return !shown[m.Prompt] }) {
			v.breach("run %s succeeded, and the model was never shown one of its messages", run.id)
		}
	}
}

func (v *Verdict) intact(s *record.Session, text, id string, attachments []*pb.Attachment) {
	m := messageOf(s, text)
	if m == nil {
		return // inOrder says so.
	}
	digests := map[string]string{}
	for _, attachment := range attachments {
		digests[attachment.GetId()] = s.Digests[attachment.GetId()]
	}
	if len(m.Receipts) > 0 && m.Receipts[0] != id || !maps.Equal(digests, m.Digests) {
		v.breach("%q has another id or other attachments than it was sent with", text)
	}
}

func count(all []string, one string) (n int) {
	for _, each := range all {
		if each == one {
			n++
		}
	}
	return n
}
