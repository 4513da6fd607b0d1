// Package relayadmin has the commands that a relay's operator runs. They need no mesh.
package relayadmin

import (
	"cmp"
	"context"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/relay/store"
)

// These keep passwords out of the list of processes.
const (
	postgresVariable = "HOMEBASE_RELAY_POSTGRES"
	redisVariable    = "HOMEBASE_RELAY_REDIS"
)

// storageFlags say where a relay keeps its accounts.
type storageFlags struct{ postgres, redis string }

// An accountsFunc is the body of a command that works on the relay's accounts.
type accountsFunc func(ctx context.Context, e *cli.Env, accounts *store.Store, args []string) error

// Relay returns `homebase relay`.
func Relay() *cobra.Command {
	f := new(storageFlags)
	command := &cobra.Command{Use: "relay", Short: "Run a relay on a server, and keep its accounts", Args: cobra.NoArgs, RunE: showHelp, Annotations: cli.LocalOnly("it concerns only the computer on which it is typed")}
	command.PersistentFlags().StringVar(&f.postgres, "postgres", "", "the `URL` of PostgreSQL, for many nodes (or $"+postgresVariable+")")
	command.PersistentFlags().StringVar(&f.redis, "redis", "", "the `URL` of Redis, for many nodes (or $"+redisVariable+")")
	account := &cobra.Command{Use: "account", Short: "Add, list or remove accounts", Args: cobra.NoArgs, RunE: f.withStore(listAccounts)}
	account.AddCommand(
		&cobra.Command{Use: "add NAME", Short: "Add an account, and print its enrolment token", Args: cobra.ExactArgs(1), RunE: f.withStore(issueToken((*store.Store).AddAccount))},
		&cobra.Command{Use: "list", Short: "List the accounts and their computers", Args: cobra.NoArgs, RunE: account.RunE},
		&cobra.Command{Use: "rotate NAME", Short: "Replace an account's enrolment token; its computers stay", Args: cobra.ExactArgs(1), RunE: f.withStore(issueToken((*store.Store).ReplaceToken))},
		&cobra.Command{Use: "remove NAME [COMPUTER]", Short: "Remove an account, or one of its computers", Args: cobra.RangeArgs(1, 2), RunE: f.withStore(remove)},
	)
	command.AddCommand(serveCommand(f), account, relayPageCommand())
	return command
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

func (f *storageFlags) storage(dir home.Dir) relay.Storage {
	return relay.Storage{
		SQLite:   dir.Data("relay-server.db"),
		Postgres: cmp.Or(f.postgres, os.Getenv(postgresVariable)), Redis: cmp.Or(f.redis, os.Getenv(redisVariable)),
	}
}

func serveCommand(storage *storageFlags) *cobra.Command {
	options := relay.Options{Timers: relay.DefaultTimers()}
	command := &cobra.Command{
		Use: "serve", Short: "Run a relay until it is stopped", Args: cobra.NoArgs,
		Example: `  homebase relay serve --listen :443 --cert fullchain.pem --key privkey.pem
  homebase relay serve --listen 127.0.0.1:7419   # behind a proxy`,
	}
	flags := command.Flags()
	address := flags.String("listen", "127.0.0.1:7419", "the `address` to listen on")
	flags.StringVar(&options.Certificate, "cert", "", "a PEM `file` with the certificate chain; a renewed one is picked up")
	flags.StringVar(&options.Key, "key", "", "a PEM `file` with its private key")
	flags.DurationVar(&options.Heartbeat, "heartbeat", options.Heartbeat, "the time between pings")
	flags.DurationVar(&options.Timeout, "timeout", options.Timeout, "how long a request may go unanswered")
	flags.DurationVar(&options.Grace, "grace", options.Grace, "how long a computer that has gone counts as reconnecting")
	command.MarkFlagsRequiredTogether("cert", "key")
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		logging.Start(os.Stderr, "relay")
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *address)
		if err != nil {
			return fault.Invalid.New("The relay cannot listen: %v.", err)
		}
		url := "http://" + listener.Addr().String()
		if options.Certificate != "" {
			url = "https://" + listener.Addr().String()
		}
		options.Storage = storage.storage(e.Dir)
		return relay.Serve(ctx, options, listener, func() {
			_ = e.Say(view.Fields{"url": url}, "The relay listens at %s.", url) // A string always encodes.
		})
	})
	return command
}

func (f *storageFlags) withStore(body accountsFunc) cli.RunE {
	return cli.Run(func(ctx context.Context, e *cli.Env, args []string) error {
		accounts, err := f.storage(e.Dir).Open(ctx)
		if err != nil {
			return err
		}
		defer accounts.Close()
		return body(ctx, e, accounts, args)
	})
}

func issueToken(issue func(*store.Store, context.Context, string) (string, error)) accountsFunc {
	return func(ctx context.Context, e *cli.Env, accounts *store.Store, args []string) error {
		token, err := issue(accounts, ctx, args[0])
		if err != nil {
			return err
		}
		return e.Show(view.Fields{"token": token}, func() {
			e.Out.Line(view.Plain, "%s", token)
			e.Err.Line(view.Dim, "This token is shown once. `homebase link URL` asks for it on each computer.")
		})
	}
}

func listAccounts(ctx context.Context, e *cli.Env, accounts *store.Store, _ []string) error {
	listed, err := accounts.Accounts(ctx)
	if err != nil {
		return err
	}
	table := [][]string{{"ACCOUNT", "COMPUTER", "LAST SEEN"}}
	for _, account := range listed {
		if len(account.Desktops) == 0 {
			table = append(table, []string{account.Name, "(none)", ""})
		}
		for _, desktop := range account.Desktops {
			table = append(table, []string{account.Name, desktop.ID.String(), time.UnixMilli(desktop.LastSeenAt).Format(time.DateTime)})
		}
	}
	return e.ShowTable(view.Fields{"accounts": listed}, table, "")
}

func remove(ctx context.Context, e *cli.Env, accounts *store.Store, args []string) (err error) {
	var desktop devicelink.ID
	switch {
	case len(args) == 1:
		err = accounts.RemoveAccount(ctx, args[0])
	case desktop.UnmarshalText([]byte(args[1])) != nil:
		err = fault.Invalid.New("%.100q is not a computer's id. %s shows them.", args[1], e.Hint("relay account list"))
	default:
		err = accounts.RemoveDesktop(ctx, args[0], desktop)
	}
	if err != nil {
		return err
	}
	return e.Say(view.Fields{}, "Removed. A running relay drops its connections within seconds.")
}
