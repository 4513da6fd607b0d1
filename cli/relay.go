package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/relay/store"
)

// These keep passwords out of the list of processes.
const (
	postgresVariable = "HOMEBASE_RELAY_POSTGRES"
	redisVariable    = "HOMEBASE_RELAY_REDIS"
)

// relayCommands are what a relay's operator runs. They need no mesh.
type relayCommands struct {
	*app
	postgres, redis string
}

func (a *app) relayCommand() *cobra.Command {
	r := &relayCommands{app: a}
	command := &cobra.Command{Use: "relay", Short: "Run a relay on a server, and keep its accounts", Args: cobra.NoArgs, RunE: showHelp}
	command.PersistentFlags().StringVar(&r.postgres, "postgres", "", "the `URL` of PostgreSQL, for many nodes (or $"+postgresVariable+")")
	command.PersistentFlags().StringVar(&r.redis, "redis", "", "the `URL` of Redis, for many nodes (or $"+redisVariable+")")
	account := &cobra.Command{Use: "account", Short: "Add, list or remove accounts", Args: cobra.NoArgs, RunE: r.withRows(r.listAccounts)}
	account.AddCommand(
		&cobra.Command{Use: "add NAME", Short: "Add an account, and print its enrolment token", Args: cobra.ExactArgs(1), RunE: r.issuing((*store.Store).AddAccount)},
		&cobra.Command{Use: "list", Short: "List the accounts and their computers", Args: cobra.NoArgs, RunE: account.RunE},
		&cobra.Command{Use: "rotate NAME", Short: "Replace an account's enrolment token; its computers stay", Args: cobra.ExactArgs(1), RunE: r.issuing((*store.Store).ReplaceToken)},
		&cobra.Command{Use: "remove NAME [COMPUTER]", Short: "Remove an account, or one of its computers", Args: cobra.RangeArgs(1, 2), RunE: r.withRows(r.remove)},
	)
	command.AddCommand(r.serveRelayCommand(), account, a.relayPageCommand())
	return command
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

func (r *relayCommands) storage() relay.Storage {
	return relay.Storage{
		SQLite:   r.dir.Data("relay-server.db"),
		Postgres: cmp.Or(r.postgres, os.Getenv(postgresVariable)), Redis: cmp.Or(r.redis, os.Getenv(redisVariable)),
	}
}

func (r *relayCommands) serveRelayCommand() *cobra.Command {
	var address string
	options := relay.Options{Timers: relay.DefaultTimers()}
	command := &cobra.Command{
		Use: "serve", Short: "Run a relay until it is stopped", Args: cobra.NoArgs,
		Example: `  homebase relay serve --listen :443 --cert fullchain.pem --key privkey.pem
  homebase relay serve --listen 127.0.0.1:7419   # behind a proxy`,
	}
	flags := command.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:7419", "the `address` to listen on")
	flags.StringVar(&options.Certificate, "cert", "", "a PEM `file` with the certificate chain; a renewed one is picked up")
	flags.StringVar(&options.Key, "key", "", "a PEM `file` with its private key")
	flags.DurationVar(&options.Heartbeat, "heartbeat", options.Heartbeat, "the time between pings")
	flags.DurationVar(&options.Timeout, "timeout", options.Timeout, "how long a request may go unanswered")
	flags.DurationVar(&options.Grace, "grace", options.Grace, "how long a computer that has gone counts as reconnecting")
	command.MarkFlagsRequiredTogether("cert", "key")
	command.RunE = func(command *cobra.Command, _ []string) error {
		logging.Start(os.Stderr, "relay")
		listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", address)
		if err != nil {
			return fault.Invalid.New("The relay cannot listen: %v.", err)
		}
		url := "http://" + listener.Addr().String()
		if options.Certificate != "" {
			url = "https://" + listener.Addr().String()
		}
		options.Storage = r.storage()
		return relay.Serve(command.Context(), options, listener, func() {
			r.report(map[string]string{"url": url}, func() { r.out.Line(view.Plain, "The relay listens at %s.", url) })
		})
	}
	return command
}

func (r *relayCommands) withRows(body func(context.Context, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		rows, err := r.storage().Open(command.Context())
		if err != nil {
			return err
		}
		defer rows.Close()
		return body(command.Context(), rows, args)
	}
}

func (r *relayCommands) issuing(issue func(*store.Store, context.Context, string) (string, error)) func(*cobra.Command, []string) error {
	return r.withRows(func(ctx context.Context, rows *store.Store, args []string) error {
		token, err := issue(rows, ctx, args[0])
		if err == nil {
			r.report(map[string]string{"token": token}, func() {
				r.out.Line(view.Plain, "%s", token)
				r.err.Line(view.Dim, "This token is shown once. `homebase link URL` asks for it on each computer.")
			})
		}
		return err
	})
}

func (r *relayCommands) listAccounts(ctx context.Context, rows *store.Store, _ []string) error {
	accounts, err := rows.Accounts(ctx)
	if err != nil {
		return err
	}
	r.report(map[string]any{"accounts": accounts}, func() {
		table := [][]string{{"ACCOUNT", "COMPUTER", "LAST SEEN"}}
		for _, account := range accounts {
			if len(account.Desktops) == 0 {
				table = append(table, []string{account.Name, "(none)", ""})
			}
			for _, desktop := range account.Desktops {
				table = append(table, []string{account.Name, desktop.ID.String(), time.UnixMilli(desktop.LastSeenAt).Format(time.DateTime)})
			}
		}
		r.out.Table(table)
	})
	return nil
}

func (r *relayCommands) remove(ctx context.Context, rows *store.Store, args []string) (err error) {
	var desktop devicelink.ID
	switch {
	case len(args) == 1:
		err = rows.RemoveAccount(ctx, args[0])
	case desktop.UnmarshalText([]byte(args[1])) != nil:
		err = fault.Invalid.New("%.100q is not a computer's id. %s shows them.", args[1], r.hint("relay account list"))
	default:
		err = rows.RemoveDesktop(ctx, args[0], desktop)
	}
	if err == nil {
		r.report(struct{}{}, func() { r.out.Line(view.Plain, "Removed. A running relay drops its connections within seconds.") })
	}
	return err
}

// report is show for what no proto declares.
func (r *relayCommands) report(result any, forPeople func()) {
	if !r.json {
		forPeople()
		return
	}
	encoded, _ := json.Marshal(result) // It is strings and numbers.
	r.out.JSON(encoded)
}
