package pairing

import (
	"bytes"
	"context"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/remote"
)

// Remote returns `homebase remote`.
func Remote() *cobra.Command {
	command := &cobra.Command{
		Use: "remote", Short: "List, add or remove the computers that --remote can name", Args: cobra.NoArgs, RunE: cli.Run(listRemotes),
		Annotations: cli.LocalOnly("it concerns only the computer on which it is typed"),
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the computers, and when each was last seen", Args: cobra.NoArgs, RunE: cli.Run(listRemotes)},
		&cobra.Command{
			Use: "add NAME (LINK | -)", Short: "Pair with the computer on which 'homebase pair' printed a link", Args: cobra.ExactArgs(2),
			Long: "Pair with the computer on which 'homebase pair' printed a link, and give it a name for --remote.\n" +
				"With -, the link is read from standard input, where no other user of this computer can see it.",
			Example:           "  homebase remote add home -\n  homebase --remote home sessions",
			ValidArgsFunction: cobra.NoFileCompletions, RunE: cli.Run(addRemote),
		},
		&cobra.Command{
			Use: "remove NAME", Short: "Unpair from a computer, and forget it", Args: cobra.ExactArgs(1),
			ValidArgsFunction: cli.CompleteRemote, RunE: cli.Run(removeRemote),
		},
	)
	return command
}

func addRemote(ctx context.Context, e *cli.Env, args []string) (err error) {
	name, link := args[0], args[1]
	if link == "-" {
		link, err = e.ReadSecret(ctx, "pairing link")
		if err != nil {
			return err
		}
	}
	invitation, err := devicelink.ParseLink(link)
	if err != nil {
		return err
	}
	before, err := e.Remotes().Reserve(name)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // The rest of the name will do.
	computer, err := remote.Pair(ctx, invitation, before.Key, cli.JoinWords([]string{"Command line on", host}))
	if err != nil {
		return err
	}
	if err := e.Remotes().Save(name, computer); err != nil {
		return err
	}
	if before.Pass != "" && !bytes.Equal(before.DesktopKey, computer.DesktopKey) {
		unpair(ctx, e.Progress(), before)
	}
	result := view.Fields{"name": name, "computerName": computer.Name, "deviceId": computer.DeviceID}
	return e.Say(result, "Paired with “%s”. Try %s.", view.OneLine(computer.Name), e.Hint("--remote %s sessions", name))
}

func removeRemote(ctx context.Context, e *cli.Env, args []string) error {
	computer, err := e.Remotes().Find(args[0])
	if err != nil {
		return err
	}
	unpaired := unpair(ctx, e.Progress(), computer)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.Remotes().Forget(args[0]); err != nil {
		return err
	}
	return e.Say(view.Fields{"unpaired": unpaired}, "Removed.")
}

// unpair may fail, since without its key a pairing is only a line in a list.
func unpair(ctx context.Context, progress *view.Screen, computer remote.Computer) (done bool) {
	ctx, cancel := context.WithTimeout(ctx, cli.AskTimeout)
	defer cancel()
	err := computer.Unpair(ctx)
	if err != nil {
		progress.Line(view.Yellow, "“%s” could not be told, so it lists this device until `homebase devices revoke %s` is run there.",
			view.OneLine(computer.Name), view.OneLine(view.ShortID(computer.DeviceID)))
	}
	return err == nil
}

// A remoteStatus is what is known of a remote now.
type remoteStatus struct {
	Name         string     `json:"name"`
	ComputerName string     `json:"computerName"`
	Relay        string     `json:"relay"`
	Online       bool       `json:"online"`
	LastSeenAt   *time.Time `json:"lastSeenAt"`
	Problem      string     `json:"problem"`
}

func listRemotes(ctx context.Context, e *cli.Env, _ []string) error {
	names, err := e.Remotes().Names()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cli.AskTimeout)
	defer cancel()
	statuses := make([]remoteStatus, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { statuses[i] = statusOf(ctx, e.Remotes(), name) })
	}
	asking.Wait()

	table := [][]string{{"NAME", "COMPUTER", "RELAY", "STATE"}}
	for _, s := range statuses {
		table = append(table, []string{s.Name, s.ComputerName, s.Relay, s.state()})
	}
	ifEmpty := "There are no remotes. Run `homebase pair` on the other computer, and " + e.Hint("remote add NAME -") + " here."
	return e.ShowTable(view.Fields{"remotes": statuses}, table, ifEmpty)
}

func statusOf(ctx context.Context, remotes remote.Store, name string) remoteStatus {
	var presence devicelink.Desktop
	computer, err := remotes.Find(name)
	if err == nil {
		presence, err = computer.Presence(ctx)
	}
	s := remoteStatus{Name: name, ComputerName: computer.Name, Relay: computer.Relay, Online: presence.Online}
	if err != nil {
		s.Problem = fault.From(err).Message
	} else if seen := time.UnixMilli(presence.LastSeenAt).UTC(); presence.LastSeenAt > 0 && timestamppb.New(seen).IsValid() {
		s.LastSeenAt = &seen
	}
	return s
}

func (s remoteStatus) state() string {
	switch {
	case s.Problem != "":
		return s.Problem
	case s.Online:
		return "online"
	case s.LastSeenAt == nil:
		return "offline"
	default:
		return "last seen " + view.Moment(timestamppb.New(*s.LastSeenAt))
	}
}
