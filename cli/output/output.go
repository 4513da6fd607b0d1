// Package output has the commands that read and prune what the agents' commands printed.
package output

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// settleTimeout is how long after a command's end its output may still change.
const settleTimeout = 2 * time.Second

type outputFlags struct {
	follow, list, ends bool
	grep, thread       string
	regex, ignoreCase  bool
}

// Output returns `homebase output`.
func Output() *cobra.Command {
	var flags outputFlags
	command := &cobra.Command{
		Use:         "output SESSION [COMMAND]",
		Short:       "Print what a command printed, live or whole",
		Annotations: cli.AlsoRemote(),
		Long: `Print what a command printed. COMMAND is an id from --list; without one it is the running
or the latest command.
A pipe gets the exact bytes. Standard error says so if any are missing.
Codex may report a command's first bytes only at its end. With --follow a file is then
corrected, and a pipe, which cannot be, ends with the exit status 6.`,
		Example: `  homebase output 3f2a --follow
  homebase output 3f2a 9c41 --grep FAIL
  homebase output 3f2a 9c41 > build.log`,
		Args: cobra.RangeArgs(1, 2),
	}
	command.Flags().BoolVarP(&flags.follow, "follow", "f", false, "keep printing until the command ends")
	command.Flags().BoolVar(&flags.list, "list", false, "list the session's commands, and its long results and diffs")
	command.Flags().BoolVar(&flags.ends, "ends", false, "print the agent's own head and tail of an incomplete output")
	command.Flags().StringVar(&flags.grep, "grep", "", "print only the lines with this `text`, numbered; exit 1 if there are none")
	command.Flags().BoolVarP(&flags.regex, "regex", "E", false, "take the text of --grep as a regular expression")
	command.Flags().BoolVarP(&flags.ignoreCase, "ignore-case", "i", false, "let --grep match either case")
	cli.AddThreadFlag(command, &flags.thread)
	command.MarkFlagsMutuallyExclusive("follow", "list", "ends")

	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
		threadID, err := c.FindThread(ctx, session, flags.thread)
		if err != nil {
			return err
		}
		o := &outputReader{Env: e, client: c, sessionID: session.GetId(), threadID: threadID}
		if flags.ends {
			o.part = pb.OutputPart_OUTPUT_PART_ENDS
		}
		if flags.list {
			return o.list(ctx)
		}
		if err := o.choose(ctx, args, flags.follow && threadID == "" && session.GetState() != pb.SessionState_SESSION_STATE_IDLE); err != nil {
			return err
		}
		if command.Flags().Changed("grep") {
			return o.grep(ctx, &flags)
		}
		return o.print(ctx, flags.follow)
	})
}

// An outputReader keeps up with one row while its output is read.
type outputReader struct {
	*cli.Env
	client    *client.Client
	sessionID string
	threadID  string
	part      pb.OutputPart

	row *pb.Row
	seq int64
}

// steps returns the rows that have or may get an output, oldest first. It stops
// paging back once enough says so.
func (o *outputReader) steps(ctx context.Context, enough func([]*pb.Row) bool) (rows []*pb.Row, err error) {
	request := &pb.ListRowsRequest{AppSessionId: o.sessionID, ThreadId: o.threadID, PageSize: client.LargePage}
	for more := true; more && !enough(rows); more = request.GetPageToken() != "" {
		page, err := o.client.ListRows(ctx, request)
		if err != nil {
			return nil, err
		}
		if request.GetPageToken() == "" {
			o.seq = page.GetSeq()
		}
		older := slices.DeleteFunc(page.GetRows(), func(row *pb.Row) bool { return !isCommand(row) && api.Readable(row).GetArtifact() == nil })
		rows, request.PageToken = append(older, rows...), page.GetNextPageToken()
	}
	return rows, nil
}

func isCommand(row *pb.Row) bool { return row.GetCommand() != nil }

func everything([]*pb.Row) bool { return false }

func (o *outputReader) list(ctx context.Context) error {
	rows, err := o.steps(ctx, everything)
	if err != nil {
		return err
	}
	return o.Show(&pb.ListRowsResponse{Rows: rows, Seq: o.seq}, func() {
		table := [][]string{{"ID", "STATE", "OUTPUT", "COMMAND"}}
		for _, row := range rows {
			artifact := api.Readable(row).GetArtifact()
			size := view.Size(artifact.GetByteLength())
			if artifact.GetSourceIncomplete() {
				size += ", incomplete"
			}
			table = append(table, []string{view.ShortID(row.GetId()), view.Outcome(row), size, view.Title(row)})
		}
		o.Out.Table(table)
	})
}

// choose finds the row that the arguments name. With expectOne, it waits for the
// run in progress to start a command if it has not.
func (o *outputReader) choose(ctx context.Context, args []string, expectOne bool) error {
	if len(args) > 0 {
		rows, err := o.steps(ctx, everything)
		if err == nil {
			o.row, err = client.ByPrefix(rows, (*pb.Row).GetId, "command", args[0])
		}
		return err
	}
	rows, err := o.steps(ctx, func(rows []*pb.Row) bool { return slices.ContainsFunc(rows, isCommand) })
	if err != nil {
		return err
	}
	if rows = slices.DeleteFunc(rows, func(row *pb.Row) bool { return !isCommand(row) }); len(rows) > 0 {
		o.row = mostCurrent(rows)
	}
	if expectOne {
		if err := o.awaitCommand(ctx); err != nil {
			return err
		}
	}
	if o.row == nil {
		return fault.NotFound.New("This session has not run a command.")
	}
	return nil
}

// mostCurrent passes over commands that are announced but wait their turn.
func mostCurrent(commands []*pb.Row) *pb.Row {
	if i := slices.IndexFunc(commands, func(row *pb.Row) bool { return row.GetState() == pb.RowState_ROW_STATE_OPEN }); i >= 0 {
		return commands[i]
	}
	return commands[len(commands)-1]
}

func (o *outputReader) awaitCommand(ctx context.Context) error {
	session, err := o.client.FindSession(ctx, o.sessionID)
	switch {
	case err != nil, o.row != nil && o.row.GetRunId() == session.GetActiveRun().GetId():
		return err
	case session.GetState() == pb.SessionState_SESSION_STATE_IDLE:
		return o.choose(ctx, nil, false) // It has finished since we looked.
	}
	row, err := o.await(ctx, func(row *pb.Row) bool { return isCommand(row) || row.GetRunEnd() != nil })
	if isCommand(row) {
		o.row = row
	}
	return err
}

// await returns the next row that matches.
func (o *outputReader) await(ctx context.Context, match func(*pb.Row) bool) (*pb.Row, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for change, err := range o.client.RowChanges(ctx, o.sessionID, o.threadID, o.seq) {
		if err != nil {
			return nil, err
		}
		if o.seq = change.GetSeq(); match(change.GetUpsert()) {
			return change.GetUpsert(), nil
		}
	}
	return nil, errors.New("the timeline's stream ended")
}

// eachState calls read with the output as it is now, and again whenever it has
// changed, for as long as more can be expected.
func (o *outputReader) eachState(ctx context.Context, follow bool, read func(*pb.Artifact) error) error {
	for {
		artifact, replaced := api.Readable(o.row).GetArtifact(), false
		if artifact != nil {
			err := read(artifact)
			if replaced = fault.Has(err, reason.GenerationGone); err != nil && !replaced {
				return err
			}
		}
		running := api.Unfinished(o.row)
		if !replaced && (artifact.GetComplete() || running && !follow || o.row.GetState() == pb.RowState_ROW_STATE_DENIED) {
			return nil
		}
		if changed, err := o.refresh(ctx, replaced || follow && (running || artifact != nil)); !changed {
			return err
		}
	}
}

// refresh waits for the row's next state: briefly, unless one is sure to come.
func (o *outputReader) refresh(ctx context.Context, sure bool) (changed bool, err error) {
	if !sure {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, settleTimeout)
		defer cancel()
	}
	row, err := o.await(ctx, func(row *pb.Row) bool { return row.GetId() == o.row.GetId() })
	if err == nil {
		o.row = row
	} else if fault.Is(err, fault.Timeout) {
		return false, nil
	}
	return err == nil, err
}

// caveat says on standard error what standard output lacks.
func (o *outputReader) caveat() {
	output := api.Readable(o.row)
	artifact := output.GetArtifact()
	say := func(format string, args ...any) {
		if o.JSON {
			_ = o.Err.Encode(view.Fields{"notice": fmt.Sprintf(format, args...)}) // A string always encodes.
			return
		}
		o.Err.Line(view.Yellow, format, args...)
	}
	switch {
	case output.GetNotice() != "":
		say("Bytes are missing. %s", output.GetNotice())
	case o.part == pb.OutputPart_OUTPUT_PART_ENDS:
		say("These are only the ends; bytes between them may be missing.")
		return
	case api.Unfinished(o.row):
		say("The command is still running. --follow waits for the rest.")
	case artifact == nil:
		say("No output was recorded (%s).", view.Outcome(o.row))
	case !artifact.GetComplete():
		say("Bytes may be missing: the rest is still being stored. --follow waits for it.")
	case artifact.GetSourceByteLength() > artifact.GetByteLength():
		say("Bytes are missing: the command printed %d, and the agent let through %d.", artifact.GetSourceByteLength(), artifact.GetByteLength())
	case artifact.GetSourceIncomplete():
		say("Bytes may be missing: this output is incomplete as the agent gave it.")
	}
	if artifact.GetHasEnds() {
		say("%s prints the head and tail that the agent kept.", o.Hint("output %s --ends", o.place()))
	}
}

// place returns the arguments that name this output.
func (o *outputReader) place() string {
	place := view.ShortID(o.sessionID) + " " + view.ShortID(o.row.GetId())
	if o.threadID != "" {
		place += " --thread " + o.threadID
	}
	return place
}
