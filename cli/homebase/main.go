// Homebase runs Codex and Claude Code on this computer and lets you drive them.
package main

import (
	"context"
	"log"
	"net"
	"os"

	"github.com/homebase/homebase/agentbridge"
	"github.com/homebase/homebase/cli/root"
	"github.com/homebase/homebase/gateway"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/preview"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/services/artifacts"
	"github.com/homebase/homebase/services/files"
	"github.com/homebase/homebase/services/outbox"
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == preview.WorkerCommand {
		if err := preview.Work(); err != nil {
			log.Fatal(err)
		}
		return
	}
	services := []supervisor.Service{
		{Name: "outbox", Serve: socketOnly(outbox.Serve), Database: "appdata.db", Check: outbox.Check},
		{Name: "agentbridge", Serve: socketOnly(agentbridge.Serve), StopsFirst: true},
		{Name: "artifacts", Serve: socketOnly(artifacts.Serve), Database: "artifacts.db", Check: artifacts.Check},
		{Name: "files", Serve: socketOnly(files.Serve), Database: "files.db", Check: files.Check},
		{Name: "preview", Serve: socketOnly(preview.Serve)},
		{Name: "gateway", Serve: serveGateway, Database: "gateway.db", Check: checkGateway, Public: true},
	}
	os.Exit(root.New(services, agentbridge.Survey).Execute())
}

func serveGateway(ctx context.Context, dir home.Dir, socket, port net.Listener) error {
	return gateway.Serve(ctx, dir, socket, port, relay.Embedded)
}

func checkGateway(ctx context.Context, dir home.Dir) error {
	return gateway.Check(ctx, dir, relay.CheckDatabase)
}

func socketOnly(serve func(context.Context, home.Dir, net.Listener) error) supervisor.ServeFunc {
	return func(ctx context.Context, dir home.Dir, socket, _ net.Listener) error { return serve(ctx, dir, socket) }
}
