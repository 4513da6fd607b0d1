package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/rig"
)

const (
	meshProcesses = 7
	bareBaseline  = "7 bare gRPC and SQLite servers"
)

// build compiles one of the programs in this folder into a world.
func build(ctx context.Context, world *rig.World, name string) (program string, _ error) {
	program = filepath.Join(world.Root, name)
	return program, rig.Build(ctx, "./test/bench/"+name, program)
}

// bareMesh prepares as many bare servers as a mesh has processes.
func bareMesh(ctx context.Context, world *rig.World, bare string) (servers []*exec.Cmd) {
	for i := range meshProcesses {
		servers = append(servers, world.Command(ctx, bare, fmt.Sprint(bare, i)))
	}
	return servers
}

// whileReady starts programs, calls work once each has begun to print, and stops
// them. It passes work all that the first prints.
func whileReady(programs []*exec.Cmd, work func(printed io.Reader) error) error {
	var outputs []*bufio.Reader
	for _, program := range programs {
		if program.Stderr == nil {
			program.Stderr = os.Stderr
		}
		output, err := program.StdoutPipe()
		if err == nil {
			err = program.Start()
		}
		if err != nil {
			return err
		}
		defer func() {
			_ = program.Process.Signal(syscall.SIGTERM)
			_ = program.Wait()
		}()
		outputs = append(outputs, bufio.NewReader(output))
	}
	for _, output := range outputs {
		if _, err := output.Peek(1); err != nil {
			return fmt.Errorf("a program ended before it was ready: %w", err)
		}
	}
	return work(outputs[0])
}

// withBareReplies gives work a way to get replies of any size from a bare server.
func withBareReplies(ctx context.Context, world *rig.World, work func(reply func(size int32) error) error) error {
	bare, err := build(ctx, world, "bare")
	if err != nil {
		return err
	}
	socket := filepath.Join(world.Root, "bare.sock")
	return whileReady([]*exec.Cmd{world.Command(ctx, bare, socket)}, func(io.Reader) error {
		conn, err := rpc.Dial(socket)
		if err != nil {
			return err
		}
		defer conn.Close()
		return work(func(size int32) error {
			return conn.Invoke(ctx, "/bare/Reply", wrapperspb.Int32(size), new(wrapperspb.BytesValue))
		})
	})
}
