// Bare is the least that a service can be: an open SQLite database and a gRPC
// server that has answered one health check. It then prints a line, repeats the
// check as often as the supervisor does, and answers any other call with as many
// bytes from memory as it asks for.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const probeInterval = 5 * time.Second

func main() { log.Fatal(serve(context.Background(), os.Args[1])) }

func serve(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite3", path+".db?_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS t (x)`); err != nil {
		return err
	}
	_ = os.Remove(path)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		return err
	}
	memory := sync.OnceValue(func() []byte { return make([]byte, 4<<20) })
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, call grpc.ServerStream) error {
		size := new(wrapperspb.Int32Value)
		return errors.Join(call.RecvMsg(size), call.SendMsg(wrapperspb.Bytes(memory()[:size.GetValue()])))
	}))
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	stopped := make(chan error)
	go func() { stopped <- server.Serve(listener) }()

	conn, err := grpc.NewClient("unix://"+path, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	probe := func() error {
		_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, new(grpc_health_v1.HealthCheckRequest))
		return err
	}
	if err := probe(); err != nil {
		return err
	}
	fmt.Println("ready")
	for err == nil {
		select {
		case <-time.After(probeInterval):
			err = probe()
		case err = <-stopped:
		}
	}
	return err
}
