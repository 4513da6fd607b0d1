// Package output has the commands that read and prune what the agents' commands printed.
package output

import (
	"cmp"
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

// finalizeTimeout is how long after a command's end its output may still change.
const finalizeTimeout = 2 * time.Second

type options struct {
	follow, list, ends bool
	grep, thread       string
	regex, ignoreCase  bool
}

// Output returns `homebase output`.
func Output() *cobra.Command {
	var flags options
	command := &cobra.Command{
		Use:         "output SESSION [COMMAND]",
		Short:       "Print what a command printed, live or whole",
		Annotations: cli.AlsoRemote(),
		Long: `Print what a command printed. COMMAND is an id from --list; without one it is the running
or the latest command.
--grep matches the text as it is shown, without colours. Unless you name a command or
--follow one, it searches them all, the newest first, and starts each line with an id.
A pipe gets the exact bytes. Standard error says so if any are missing.
Codex may report a command's first bytes only at its end. With --follow a file is then
corrected, and a pipe, which cannot be, ends with the exit status 6.`,
		Example: `  homebase output 3f2a --follow
  homebase output 3f2a --grep FAIL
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
		o := &reader{Env: e, client: c, sessionID: session.GetId(), threadID: threadID}
		if flags.ends {
			o.part = pb.OutputPart_OUTPUT_PART_ENDS
		}
		if flags.list {
			return o.list(ctx)
		}
		searches := command.Flags().Changed("grep")
		if searches && len(args) == 0 && !flags.follow {
			return o.grepAll(ctx, &flags)
		}
		expectOne := flags.follow && threadID == "" && session.GetState() != pb.SessionState_SESSION_STATE_IDLE
		if err := o.choose(ctx, args, expectOne); err != nil {
			return err
		}
		if searches {
			return o.grep(ctx, &flags)
		}
		return o.print(ctx, flags.follow)
	})
}

// A reader keeps up with one row while its output is read.
type reader struct {
	*cli.Env
	client    *client.Client
	sessionID string
	threadID  string
	part      pb.OutputPart

	// row is the chosen row as it was when the timeline had reached seq.
	row *pb.Row
	seq int64
}

// steps returns the rows that have or may get an output, oldest first: all of them, or
// only as far back as the latest page with a command.
func (o *reader) steps(ctx context.Context, all bool) (rows []*pb.Row, _ error) {
	o.seq = 0
	for page, err := range o.client.RowPages(ctx, o.sessionID, o.threadID) {
		if err != nil {
			return nil, err
		}
		o.seq = cmp.Or(o.seq, page.GetSeq()) // The first page's, so that no change to its rows is missed.
		older := slices.DeleteFunc(page.GetRows(), func(row *pb.Row) bool { return !isCommand(row) && api.Readable(row).GetArtifact() == nil })
		rows = append(older, rows...)
		if !all && slices.ContainsFunc(older, isCommand) {
			break
		}
	}
	return rows, nil
}

func isCommand(row *pb.Row) bool { return row.GetCommand() != nil }

func (o *reader) list(ctx context.Context) error {
	rows, err := o.steps(ctx, true)
	if err != nil {
		return err
	}
	table := [][]string{{"ID", "STATE", "OUTPUT", "COMMAND"}}
	for _, row := range rows {
		artifact := api.Readable(row).GetArtifact()
		size := view.Size(artifact.GetByteLength())
		if artifact.GetSourceIncomplete() {
			size += ", incomplete"
		}
		table = append(table, []string{view.ShortID(row.GetId()), view.Outcome(row), size, view.Title(row)})
	}
	return o.ShowTable(&pb.ListRowsResponse{Rows: rows, Seq: o.seq}, table, "")
}

// choose finds the row that the arguments name, or else the current command. With
// expectOne, it waits for the run in progress to start a command if it has not.
func (o *reader) choose(ctx context.Context, args []string, expectOne bool) error {
	if len(args) > 0 {
		return o.chooseAnywhere(ctx, args[0])
	}
	rows, err := o.steps(ctx, false)
	if err != nil {
		return err
	}
	o.row = currentCommand(rows)
	if expectOne {
		err = o.awaitCommand(ctx)
	}
	if err == nil && o.row == nil {
		return fault.NotFound.New("This session has not run a command.")
	}
	return err
}

// chooseAnywhere finds a row by the start of its id. If no thread is named and the
// session's own timeline lacks it, it looks in those of the subagents.
func (o *reader) chooseAnywhere(ctx context.Context, prefix string) error {
	notFound := o.chooseInThread(ctx, prefix)
	if o.threadID != "" || !fault.Is(notFound, fault.NotFound) {
		return notFound
	}
	threads, err := o.client.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: o.sessionID})
	if err != nil {
		return err
	}
	for _, row := range threads.GetRows() {
		o.threadID = row.GetSubagent().GetThreadId()
		if err := o.chooseInThread(ctx, prefix); !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	return notFound
}

func (o *reader) chooseInThread(ctx context.Context, prefix string) error {
	rows, err := o.steps(ctx, true)
	if err != nil {
		return err
	}
	o.row, err = client.ByPrefix(rows, (*pb.Row).GetId, "command", prefix)
	return err
}

// currentCommand returns the first command that is open, since later ones are announced
// before they start, or else the last one. It returns nil if no row is a command.
func currentCommand(rows []*pb.Row) (current *pb.Row) {
	for _, row := range rows {
		if isCommand(row) && current.GetState() != pb.RowState_ROW_STATE_OPEN {
			current = row
		}
	}
	return current
}

func (o *reader) awaitCommand(ctx context.Context) error {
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
func (o *reader) await(ctx context.Context, match func(*pb.Row) bool) (*pb.Row, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for change, err := range o.client.RowChanges(ctx, o.sessionID, o.threadID, o.seq) {
		if err != nil {
			return nil, err
		}
		o.seq = change.GetSeq()
		if match(change.GetUpsert()) {
			return change.GetUpsert(), nil
		}
	}
	return nil, errors.New("the timeline's stream ended")
}

// eachState calls read with the output as it is now, and again whenever it has
// changed, for as long as more can be expected.
func (o *reader) eachState(ctx context.Context, follow bool, read func(*pb.Artifact) error) error {
	for {
		var err error
		artifact := api.Readable(o.row).GetArtifact()
		if artifact != nil {
			err = read(artifact)
		}
		replaced := fault.Has(err, reason.GenerationGone)
		if err != nil && !replaced {
			return err
		}
		running := api.Unfinished(o.row)
		if !replaced && (artifact.GetComplete() || running && !follow || o.row.GetState() == pb.RowState_ROW_STATE_DENIED) {
			return nil
		}
		changed, err := o.refresh(ctx, replaced || follow && (running || artifact != nil))
		if !changed {
			return err
		}
	}
}

// refresh waits for the row's next state: briefly, unless one is sure to come.
func (o *reader) refresh(ctx context.Context, sure bool) (changed bool, err error) {
	if !sure {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, finalizeTimeout)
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

// warnOfGaps says on standard error what standard output lacks.
func (o *reader) warnOfGaps() {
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
		say("%s prints the head and tail that the agent kept.", o.Hint("output %s --ends", o.arguments()))
	}
}

// arguments returns the arguments that name this output.
func (o *reader) arguments() string {
	arguments := view.ShortID(o.sessionID) + " " + view.ShortID(o.row.GetId())
	if o.threadID != "" {
		arguments += " --thread " + o.threadID
	}
	return arguments
}
