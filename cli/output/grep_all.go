package output

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// grepAll prints the matching lines of every command, each after its command's id.
func (o *reader) grepAll(ctx context.Context, flags *options) error {
	request := &pb.SearchCommandsRequest{
		AppSessionId: o.sessionID, ThreadId: o.threadID, Part: o.part,
		Query: flags.grep, Regex: flags.regex, IgnoreCase: flags.ignoreCase, PageSize: client.LargePage,
	}
	var lastRowID string // of the last command with a match
	var hasGaps bool
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := o.client.SearchCommands(ctx, request)
		if err != nil {
			return err
		}
		for _, command := range page.GetCommands() {
			if len(command.GetMatches()) > 0 && command.GetRowId() != lastRowID {
				o.Progress().Line(view.Bold, "%s", heading(command))
				lastRowID = command.GetRowId()
			}
			if err := o.printMatches(command); err != nil {
				return err
			}
			if command.GetGap() != pb.OutputGap_OUTPUT_GAP_UNSPECIFIED {
				o.warnOfGap(command)
				hasGaps = true
			}
		}
		request.PageToken = page.GetNextPageToken()
	}
	switch {
	case lastRowID != "":
		return nil
	case hasGaps:
		return fault.RunFailed.Because(reason.NoMatch, "No line matches in the output that could be searched.")
	default:
		return fault.RunFailed.Because(reason.NoMatch, "No line matches.")
	}
}

func heading(command *pb.CommandMatches) string {
	title := view.ShortID(command.GetRowId()) + " $ " + view.Excerpt(command.GetCommandLine())
	if command.GetThreadId() != "" {
		title += " (subagent " + view.OneLine(view.ShortID(command.GetThreadId())) + ")"
	}
	return title
}

func (o *reader) printMatches(command *pb.CommandMatches) error {
	for _, match := range command.GetMatches() {
		fields := view.Fields{
			"rowId": command.GetRowId(), "threadId": command.GetThreadId(), "commandLine": command.GetCommandLine(),
			"offset": match.GetOffset(), "byteLength": match.GetByteLength(), "lineNumber": match.GetLineNumber(),
			"index": match.GetIndex(), "text": match.GetText(), "truncated": match.GetTruncated(),
		}
		if err := o.Say(fields, "%s:%d:%s", view.ShortID(command.GetRowId()), match.GetLineNumber(), view.Prose(match.GetText())); err != nil {
			return err
		}
	}
	return nil
}

// warnOfGap says on standard error why a command's matches may not be all.
func (o *reader) warnOfGap(command *pb.CommandMatches) {
	notice := view.Prose(command.GetNotice())
	canSearchEnds := command.GetGap() == pb.OutputGap_OUTPUT_GAP_INCOMPLETE && command.GetCommandOutput().GetArtifact().GetHasEnds()
	if canSearchEnds && o.part != pb.OutputPart_OUTPUT_PART_ENDS {
		notice += " --ends searches the head and tail that the agent kept."
	}
	if o.JSON {
		_ = o.Err.Encode(view.Fields{"notice": notice, "rowId": command.GetRowId(), "gap": command.GetGap().String()}) // Strings always encode.
		return
	}
	o.Err.Line(view.Yellow, "%s: %s", heading(command), notice)
}
