package cli

import (
	"bytes"
	"context"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/remote"
)

// askTimeout is for what is worth asking another computer, but not waiting for.
const askTimeout = 8 * time.Second

func (a *app) remoteCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "remote", Short: "List, add or remove the computers that --remote can name", Args: cobra.NoArgs, RunE: a.listRemotes,
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the computers, and when each was last seen", Args: cobra.NoArgs, RunE: a.listRemotes},
		&cobra.Command{
			Use: "add NAME (LINK | -)", Short: "Pair with the computer on which 'homebase pair' printed a link", Args: cobra.ExactArgs(2),
			Long: "Pair with the computer on which 'homebase pair' printed a link, and give it a name for --remote.\n" +
				"With -, the link is read from standard input, where no other user of this computer can see it.",
			Example:           "  homebase remote add home -\n  homebase --remote home sessions",
			ValidArgsFunction: cobra.NoFileCompletions, RunE: a.addRemote,
		},
		&cobra.Command{
			Use: "remove NAME", Short: "Unpair from a computer, and forget it", Args: cobra.ExactArgs(1),
			ValidArgsFunction: completeRemote, RunE: a.removeRemote,
		},
	)
	return command
}

func (a *app) book() remote.Book { return remote.Book{Dir: a.dir} }

func (a *app) addRemote(command *cobra.Command, args []string) (err error) {
	ctx, name, link := command.Context(), args[0], args[1]
	if link == "-" {
		if link, err = a.readSecret(ctx, "pairing link"); err != nil {
			return err
		}
	}
	invitation, err := devicelink.ParseLink(link)
	if err != nil {
		return err
	}
	before, err := a.book().Reserve(name)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // The rest of the name will do.
	computer, err := remote.Pair(ctx, invitation, before.Key, joinWords([]string{"Command line on", host}))
	if err != nil {
		return err
	}
	if err := a.book().Save(name, computer); err != nil {
		return err
	}
	if before.Pass != "" && !bytes.Equal(before.DesktopKey, computer.DesktopKey) {
		a.unpair(ctx, before)
	}
	if a.json {
		return a.out.Object(view.Fields{"name": name, "computerName": computer.Name, "deviceId": computer.DeviceID})
	}
	a.out.Line(view.Plain, "Paired with “%s”. Try %s.", view.OneLine(computer.Name), a.hint("--remote %s sessions", name))
	return nil
}

func (a *app) removeRemote(command *cobra.Command, args []string) error {
	computer, err := a.book().Find(args[0])
	if err != nil {
		return err
	}
	unpaired := a.unpair(command.Context(), computer)
	if err := command.Context().Err(); err != nil {
		return err
	}
	if err := a.book().Forget(args[0]); err != nil {
		return err
	}
	if a.json {
		return a.out.Object(view.Fields{"unpaired": unpaired})
	}
	a.out.Line(view.Plain, "Removed.")
	return nil
}

// unpair may fail, since without its key a pairing is only a line in a list.
func (a *app) unpair(ctx context.Context, computer remote.Computer) (done bool) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	err := computer.Unpair(ctx)
	if err != nil {
		a.progress().Line(view.Yellow, "“%s” could not be told, so it lists this device until `homebase devices revoke %s` is run there.",
			view.OneLine(computer.Name), view.OneLine(view.ShortID(computer.DeviceID)))
	}
	return err == nil
}

// A sighting is what is known of a remote now.
type sighting struct {
	Name         string     `json:"name"`
	ComputerName string     `json:"computerName"`
	Relay        string     `json:"relay"`
	Online       bool       `json:"online"`
	LastSeenAt   *time.Time `json:"lastSeenAt"`
	Problem      string     `json:"problem"`
}

func (a *app) listRemotes(command *cobra.Command, _ []string) error {
	names, err := a.book().Names()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(command.Context(), askTimeout)
	defer cancel()
	sightings := make([]sighting, len(names))
	var looking sync.WaitGroup
	for i, name := range names {
		looking.Go(func() { sightings[i] = a.lookFor(ctx, name) })
	}
	looking.Wait()

	switch {
	case a.json:
		return a.out.Object(view.Fields{"remotes": sightings})
	case len(names) == 0:
		a.err.Line(view.Plain, "There are no remotes. Run `homebase pair` on the other computer, and %s here.", a.hint("remote add NAME -"))
		return nil
	}
	table := [][]string{{"NAME", "COMPUTER", "RELAY", "STATE"}}
	for _, s := range sightings {
		table = append(table, []string{s.Name, s.ComputerName, s.Relay, s.state()})
	}
	a.out.Table(table)
	return nil
}

func (a *app) lookFor(ctx context.Context, name string) sighting {
	var presence devicelink.Desktop
	computer, err := a.book().Find(name)
	if err == nil {
		presence, err = computer.Presence(ctx)
	}
	s := sighting{Name: name, ComputerName: computer.Name, Relay: computer.Relay, Online: presence.Online}
	if err != nil {
		s.Problem = fault.From(err).Message
	} else if seen := time.UnixMilli(presence.LastSeenAt).UTC(); presence.LastSeenAt > 0 && timestamppb.New(seen).IsValid() {
		s.LastSeenAt = &seen
	}
	return s
}

func (s sighting) state() string {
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
