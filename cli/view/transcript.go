package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A Transcript prints a timeline's changes as lines that are never taken back.
type Transcript struct {
	screen *Screen
	// opener gives the command that shows a document.
	opener func(path string) string
	// oneRun leaves out the prompt and the ending, which its caller knows.
	oneRun bool
	// withholds keeps the agent's messages off the screen until they prove not to
	// be the answer.
	withholds bool

	rows      map[string]*entry // those that can still change
	latest    string            // the row that was printed last
	answer    []*entry          // the latest messages with no step between them
	notes     []string          // about output, until the line is free
	hasOutput bool
	stale     bool // a step has followed the answer, so the next message starts another
}

// An entry is a row that has been printed, at least in part.
type entry struct {
	id          string
	style       Style
	text        strings.Builder
	title       string
	state       pb.RowState
	outputShown bool
	// quiet is set for a withheld message, and for an edit whose request showed
	// its diff.
	quiet bool
}

// NewTranscript returns a transcript of a whole session.
func NewTranscript(screen *Screen, opener func(path string) string) *Transcript {
	return &Transcript{screen: screen, opener: opener, rows: map[string]*entry{}}
}

// NewRunTranscript returns a transcript of one run, with or without its answer.
func NewRunTranscript(screen *Screen, opener func(path string) string, showAnswer bool) *Transcript {
	return &Transcript{screen: screen, opener: opener, rows: map[string]*entry{}, oneRun: true, withholds: !showAnswer}
}

// Answer returns the agent's last words.
func (t *Transcript) Answer() string {
	parts := make([]string, len(t.answer))
	for i, e := range t.answer {
		parts[i] = strings.TrimRight(e.text.String(), "\n")
	}
	return strings.Join(parts, "\n\n")
}

// HasOutput reports whether any step has output to read.
func (t *Transcript) HasOutput() bool { return t.hasOutput }

// Close ends the line that is streaming.
func (t *Transcript) Close() {
	t.printNotes()
	t.screen.endLine()
}

// Apply prints one change.
func (t *Transcript) Apply(change *pb.WatchRowsResponse) {
	switch change := change.GetChange().(type) {
	case *pb.WatchRowsResponse_Upsert:
		t.upsert(change.Upsert)
	case *pb.WatchRowsResponse_Append:
		if e := t.rows[change.Append.GetRowId()]; e != nil {
			t.extend(e, change.Append.GetText())
		}
	case *pb.WatchRowsResponse_Remove:
		t.remove(change.Remove.GetRowId())
	}
}

func (t *Transcript) remove(rowID string) {
	e := t.rows[rowID]
	if i := slices.IndexFunc(t.answer, func(e *entry) bool { return e.id == rowID }); i >= 0 && t.oneRun {
		e = t.answer[i] // A finished message can be withdrawn too.
	}
	if e == nil {
		return
	}
	delete(t.rows, e.id)
	t.answer = slices.DeleteFunc(t.answer, func(other *entry) bool { return other == e })
	// A step that had ended goes only with a replaced message, of which a notice tells.
	if !e.quiet && e.state < pb.RowState_ROW_STATE_COMPLETED {
		t.screen.Line(Dim, "(The agent withdrew that.)")
	}
}

func (t *Transcript) upsert(row *pb.Row) {
	e, seen := t.rows[row.GetId()]
	if !seen {
		e = &entry{id: row.GetId()}
	}
	// A step is kept, because news of its output may follow its end.
	finished := !api.Unfinished(row)
	t.rows[e.id] = e
	if finished && api.Output(row) == nil {
		delete(t.rows, e.id)
	}

	switch body := row.GetBody().(type) {
	case *pb.Row_AgentMessage:
		if !seen {
			t.addToAnswer(e)
		}
		t.setText(e, body.AgentMessage.GetText())
	case *pb.Row_Reasoning:
		e.style = Dim
		t.setText(e, body.Reasoning.GetText())
	case *pb.Row_UserMessage:
		t.userMessage(e, body.UserMessage)
	case *pb.Row_Document:
		t.markStep()
		t.line(e, Cyan, "• document "+OneLine(body.Document.GetPath())+prefixed(": ", OneLine(body.Document.GetTitle())))
		t.line(e, Dim, "  See it with "+OneLine(t.opener(body.Document.GetPath()))+".")
	case *pb.Row_Notification:
		t.markStep()
		t.line(e, Yellow, "! The agent notifies you: "+Prose(body.Notification.GetText()))
	case *pb.Row_RunEnd:
		t.runEnd(e, body.RunEnd)
	case *pb.Row_Notice:
		if text := Prose(body.Notice.GetText()); text != e.title {
			e.title = text
			t.line(e, Yellow, "! "+text)
		}
	case *pb.Row_UnknownEvent:
		if !seen {
			t.line(e, Dim, "• "+OneLine(body.UnknownEvent.GetName()))
		}
	case *pb.Row_Request:
		t.request(e, body.Request, seen, finished)
	default:
		t.step(e, row, seen)
	}
}

func (t *Transcript) line(e *entry, style Style, text string) {
	t.printNotes()
	t.screen.Line(style, "%s", text)
	t.latest = e.id
}

// userMessage shows the id too, by which a message is replaced.
func (t *Transcript) userMessage(e *entry, message *pb.UserMessage) {
	if t.oneRun && !message.GetSteered() {
		return
	}
	t.printNotes()
	t.screen.endLine()
	t.screen.write(Bold, "> "+strings.ReplaceAll(Prose(WithAttachments(message.GetText(), message.GetAttachments())), "\n", "\n> "))
	if message.GetSteered() {
		t.screen.write(Dim, "  (steered)")
	} else if id := message.GetMessageId(); id != "" {
		t.screen.write(Dim, "  ("+ShortID(id)+")")
	}
	t.screen.endLine()
	t.latest = e.id
}

func (t *Transcript) addToAnswer(e *entry) {
	if t.stale {
		t.answer = nil
		t.stale = false
	}
	t.answer = append(t.answer, e)
	e.quiet = t.withholds
}

// markStep notes a step, which makes the messages before it mere commentary.
func (t *Transcript) markStep() {
	if t.withholds && !t.stale && len(t.answer) > 0 {
		t.screen.Line(Plain, "%s", Prose(t.Answer()))
	}
	t.stale = true
}

// setText prints what is new, or all of it again if the agent revised it.
func (t *Transcript) setText(e *entry, text string) {
	more, extends := strings.CutPrefix(text, e.text.String())
	if !extends {
		if strings.TrimSpace(text) == strings.TrimSpace(e.text.String()) {
			return
		}
		e.text.Reset()
		t.latest = ""
	}
	t.extend(e, more)
}

func (t *Transcript) extend(e *entry, more string) {
	e.text.WriteString(more)
	if e.quiet || more == "" {
		return
	}
	if t.latest != e.id {
		t.screen.endLine()
	}
	t.latest = e.id
	t.screen.write(e.style, Prose(more))
}

func (t *Transcript) runEnd(e *entry, end *pb.RunEnd) {
	switch {
	case t.oneRun:
	case end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		t.line(e, Dim, strings.TrimSpace("Done. "+Usage(end.GetUsage()))+"\n")
	default:
		t.line(e, Red, Prose(Ending(end))+"\n")
	}
}

func (t *Transcript) request(e *entry, request *pb.Request, seen, finished bool) {
	if !seen {
		t.markStep()
		t.screen.Request(request)
		t.latest = e.id
		if plan := request.GetPlan(); plan != nil {
			// It is the answer unless the agent says more.
			t.answer = []*entry{e}
			e.text.WriteString(plan.GetText())
		}
		for _, other := range t.rows {
			other.quiet = other.quiet || request.GetFileChange() != nil && other.title == changeTitle(request.GetFileChange())
		}
	}
	if finished {
		verdict := Verdict(request, request.GetDecision())
		if t.latest != e.id {
			verdict += " (" + Summary(request) + ")"
		}
		t.screen.Line(Dim, "  %s", verdict)
		t.latest = ""
	}
}

// step prints a command, an edit, a subagent or a tool when it begins and when it ends.
func (t *Transcript) step(e *entry, row *pb.Row, seen bool) {
	e.title = Title(row)
	heading := "• " + e.title
	switch body := row.GetBody().(type) {
	case *pb.Row_Command:
		heading = "$ " + strings.TrimPrefix(indent(Code(body.Command.GetCommandLine())), "  ")
	case *pb.Row_ToolCall:
		heading += " " + Excerpt(body.ToolCall.GetInput())
	}
	if !seen {
		t.markStep()
		t.line(e, Cyan, heading)
	}
	if row.GetState() != e.state && row.GetState() != pb.RowState_ROW_STATE_OPEN {
		t.outcome(e, row)
	}
	e.state = row.GetState()
	t.output(e, api.Readable(row))
}

// output points to `homebase output` by the row's id, once the output is final.
func (t *Transcript) output(e *entry, output *pb.StoredOutput) {
	artifact := output.GetArtifact()
	final := artifact.GetComplete() || artifact == nil && output.GetNotice() != ""
	if e.outputShown || !final {
		return
	}
	e.outputShown = true
	t.hasOutput = t.hasOutput || artifact.GetByteLength() > 0
	note := fmt.Sprintf("  output %s: %s", ShortID(e.id), Size(artifact.GetByteLength()))
	switch {
	case output.GetNotice() != "":
		note += ". " + output.GetNotice()
	case artifact.GetSourceIncomplete():
		note += ", with some missing"
	case artifact.GetByteLength() == 0:
		return
	}
	// It must not break into a sentence that is streaming.
	t.notes = append(t.notes, note)
	if !t.screen.midLine {
		t.printNotes()
	}
}

func (t *Transcript) printNotes() {
	for _, note := range t.notes {
		t.screen.Line(Dim, "%s", note)
	}
	t.notes = nil
}

func (t *Transcript) outcome(e *entry, row *pb.Row) {
	style, result := Dim, Outcome(row)
	switch row.GetState() {
	case pb.RowState_ROW_STATE_FAILED:
		style = Red
	case pb.RowState_ROW_STATE_BACKGROUND:
		result = "still running in the background"
	case pb.RowState_ROW_STATE_COMPLETED:
		if !e.quiet {
			t.screen.diffs(row.GetFileChange())
		}
		switch image := row.GetToolCall().GetImagePath(); {
		case row.GetSubagent() != nil:
			result = "finished" + prefixed(": ", Excerpt(row.GetSubagent().GetResult()))
		case image != "":
			result = "See the image with " + OneLine(t.opener(image))
		case row.GetCommand() == nil:
			return
		}
	}
	if t.latest != e.id {
		result += " (" + e.title + ")"
	}
	t.line(e, style, "  "+result)
	if advice := row.GetCommand().GetAdvice(); advice != "" {
		t.line(e, Yellow, "  "+OneLine(advice))
	}
}
