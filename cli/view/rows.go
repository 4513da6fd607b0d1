package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Request prints all that the user is asked to allow or answer.
func (s *Screen) Request(request *pb.Request) {
	if request.GetThreadId() != "" {
		s.Line(Yellow, "Subagent %s asks:", OneLine(ShortID(request.GetThreadId())))
	}
	switch subject := request.GetSubject().(type) {
	case *pb.Request_Command:
		s.Line(Yellow, "? Run this command%s", prefixed(" in ", OneLine(subject.Command.GetDirectory())))
		s.Line(Bold, "%s", indent(Code(subject.Command.GetCommandLine())))
	case *pb.Request_FileChange:
		s.Line(Yellow, "? Make this change")
		s.diffs(subject.FileChange)
	case *pb.Request_ToolCall:
		s.Line(Yellow, "? Use %s", OneLine(subject.ToolCall.GetName()))
		s.Line(Bold, "%s", indent(Code(subject.ToolCall.GetInput())))
	case *pb.Request_Plan:
		s.Line(Yellow, "? Follow this plan")
		s.Line(Plain, "%s", indent(Prose(cmp.Or(subject.Plan.GetText(), "(as described above)"))))
	case *pb.Request_Questionnaire:
		if subject.Questionnaire.GetElicitation() != nil {
			s.elicitation(subject.Questionnaire)
			return // Its reason says the same.
		}
		for _, question := range subject.Questionnaire.GetQuestions() {
			s.Line(Yellow, "? %s", Prose(question.GetText()))
			s.choices("  ", question)
		}
	}
	if request.GetReason() != "" {
		s.Line(Dim, "  Why: %s", OneLine(request.GetReason()))
	}
}

func (s *Screen) choices(margin string, question *pb.Question) {
	for i, choice := range question.GetChoices() {
		s.Line(Plain, "%s%d. %s%s", margin, i+1, OneLine(choice.GetLabel()), prefixed(": ", OneLine(choice.GetDescription())))
	}
}

func (s *Screen) diffs(change *pb.FileChange) {
	for _, file := range change.GetFiles() {
		s.Line(Bold, "  %s", fileTitle(file))
		for line := range strings.Lines(file.GetDiff()) {
			style := map[byte]Style{'+': Green, '-': Red, '@': Dim}[line[0]]
			s.Line(style, "  %s", Code(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
		}
		if file.GetTruncated() {
			s.Line(Dim, "  (`homebase output` has the rest of this diff)")
		}
	}
}

func fileTitle(file *pb.FileDiff) string {
	return Name(file.GetKind()) + " " + OneLine(file.GetPath()) + prefixed(" → ", OneLine(file.GetMovedTo()))
}

// Summary names a request in one line.
func Summary(request *pb.Request) string {
	switch subject := request.GetSubject().(type) {
	case *pb.Request_Command:
		return Excerpt(subject.Command.GetCommandLine())
	case *pb.Request_FileChange:
		return changeTitle(subject.FileChange)
	case *pb.Request_ToolCall:
		return OneLine(subject.ToolCall.GetName())
	case *pb.Request_Plan:
		return "the plan"
	default:
		return "the question" + prefixed(" of ", OneLine(request.GetQuestionnaire().GetElicitation().GetServer()))
	}
}

// Title names a command, an edit, a subagent or a tool in one line.
func Title(row *pb.Row) string {
	switch body := row.GetBody().(type) {
	case *pb.Row_Command:
		return Excerpt(body.Command.GetCommandLine())
	case *pb.Row_FileChange:
		return changeTitle(body.FileChange)
	case *pb.Row_Subagent:
		return "subagent " + OneLine(ShortID(body.Subagent.GetThreadId())) + prefixed(": ", Excerpt(body.Subagent.GetTitle()))
	default:
		return OneLine(row.GetToolCall().GetName())
	}
}

// Outcome is a step's exit code, or else its state.
func Outcome(row *pb.Row) string {
	if command := row.GetCommand(); command != nil && command.ExitCode != nil {
		return fmt.Sprint("exit ", command.GetExitCode())
	}
	return Name(row.GetState())
}

// WithAttachments names a message's files after its text.
func WithAttachments(text string, attachments []*pb.Attachment) string {
	for _, attachment := range attachments {
		text = strings.TrimSpace(text + " [" + attachment.GetName() + "]")
	}
	return text
}

// Size is a number of bytes for people.
func Size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func changeTitle(change *pb.FileChange) string {
	var titles []string
	for _, file := range change.GetFiles() {
		titles = append(titles, fileTitle(file))
	}
	return strings.Join(titles, ", ")
}

// Verdict says what a decision means for a request.
func Verdict(request *pb.Request, decision pb.Decision) string {
	questionnaire := request.GetQuestionnaire()
	switch {
	case decision == pb.Decision_DECISION_UNSPECIFIED:
		return "Expired."
	case decision == pb.Decision_DECISION_CANCEL:
		return "Cancelled."
	case decision == pb.Decision_DECISION_DENY && questionnaire.GetElicitation() != nil:
		return "Declined."
	case decision == pb.Decision_DECISION_DENY:
		return "Denied."
	case questionnaire.GetElicitation() != nil && len(questionnaire.GetQuestions()) == 0:
		return "Accepted."
	case questionnaire != nil:
		var answers []string
		for _, question := range questionnaire.GetQuestions() {
			if answer := request.GetAnswers()[question.GetId()]; answer != "" {
				answers = append(answers, answer)
			}
		}
		return "Answered" + prefixed(": ", List(answers)) + "."
	case decision == pb.Decision_DECISION_ALLOW_ALWAYS && len(request.GetAlwaysRules()) > 0:
		return "Allowed for this session: " + List(request.GetAlwaysRules())
	default:
		return "Allowed."
	}
}

// Overruled says why an answer did not count.
func Overruled(result *pb.RespondResponse) string {
	if result.GetExpired() {
		return "The request had expired, so this answer did not count."
	}
	return "Another answer came first, so this one did not count."
}

// Ending says why a run did not succeed.
func Ending(end *pb.RunEnd) string {
	if end.GetResetsAt() == nil {
		return end.GetMessage()
	}
	return end.GetMessage() + "\n" + Reset(end.GetResetsAt())
}

// Reset says when a usage limit lifts.
func Reset(at *timestamppb.Timestamp) string {
	return "The limit resets on " + at.AsTime().Local().Format(time.RFC1123) + "."
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// Usage is a sentence and a space, or empty if the agent reported no tokens.
func Usage(usage *pb.TokenUsage) string {
	if usage.GetInputTokenCount()+usage.GetOutputTokenCount() == 0 {
		return ""
	}
	return fmt.Sprintf("%d tokens in, %d out. ", usage.GetInputTokenCount(), usage.GetOutputTokenCount())
}
