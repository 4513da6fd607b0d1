package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/rig"
)

const (
	startRuns = 15
	// settleTime lets start-up garbage be collected before memory is read.
	settleTime = 3 * time.Second
)

// measureMesh compares the mesh with as many bare servers as it has processes.
func measureMesh(ctx context.Context) (_ []figure, err error) {
	world, err := newWorld(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	bare, err := buildBare(ctx, world)
	if err != nil {
		return nil, err
	}

	var processes int
	mesh := func() []*exec.Cmd { return []*exec.Cmd{world.Homebase(ctx, "up", "--no-open", "--listen=127.0.0.1:0")} }
	meshMemory, err := idleMemory(world, mesh(), func() error {
		processes = len(world.Processes())
		// An idle mesh has been used, so what loads on first use counts.
		return errors.Join(
			world.Homebase(ctx, "trust").Run(),
			world.Homebase(ctx, "call", "session.create", fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CODEX"}`, world.Project)).Run(),
		)
	})
	if err != nil {
		return nil, err
	}
	floor := func() (servers []*exec.Cmd) {
		for i := range processes {
			servers = append(servers, world.Command(ctx, bare, filepath.Join(world.Root, fmt.Sprint("bare", i))))
		}
		return servers
	}
	floorMemory, err := idleMemory(world, floor(), func() error { return nil })
	if err != nil {
		return nil, err
	}

	var meshStarts, floorStarts []float64
	for range startRuns {
		meshStart, meshErr := startTime(mesh())
		floorStart, floorErr := startTime(floor())
		if err := errors.Join(meshErr, floorErr); err != nil {
			return nil, err
		}
		meshStarts, floorStarts = append(meshStarts, meshStart), append(floorStarts, floorStart)
	}
	baseline := fmt.Sprint(processes, " bare gRPC and SQLite servers")
	return []figure{
		{"start to all healthy", "ms", median(meshStarts), median(floorStarts), baseline, "150 ms"},
		{"idle memory (PSS)", "MiB", meshMemory, floorMemory, baseline, "90 MiB"},
	}, nil
}

func buildBare(ctx context.Context, world *rig.World) (string, error) {
	bare := filepath.Join(world.Root, "bare")
	build := exec.CommandContext(ctx, "go", "build", "-o", bare, "./test/bench/bare")
	build.Dir, build.Stderr = rig.Repository(), os.Stderr
	return bare, build.Run()
}

// whileReady starts programs, calls work once each has printed something, and
// stops them.
func whileReady(programs []*exec.Cmd, work func() error) error {
	var outputs []io.Reader
	for _, program := range programs {
		program.Stderr = os.Stderr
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
		outputs = append(outputs, output)
	}
	for _, output := range outputs {
		if _, err := output.Read(make([]byte, 1)); err != nil {
			return fmt.Errorf("a program ended before it was ready: %w", err)
		}
	}
	return work()
}

func startTime(programs []*exec.Cmd) (milliseconds float64, err error) {
	start := time.Now()
	err = whileReady(programs, func() error {
		milliseconds = time.Since(start).Seconds() * 1000
		return nil
	})
	return milliseconds, err
}

func idleMemory(world *rig.World, programs []*exec.Cmd, use func() error) (mebibytes float64, err error) {
	err = whileReady(programs, func() error {
		if err := use(); err != nil {
			return err
		}
		time.Sleep(settleTime)
		for _, process := range world.Processes() {
			pss, err := readMemory(process.PID, "smaps_rollup", "Pss")
			if err != nil {
				return err
			}
			mebibytes += pss
		}
		return nil
	})
	return mebibytes, err
}

// readMemory returns a field of a file in /proc, in MiB.
func readMemory(pid int, file, field string) (float64, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(content), "\n"+field+":")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes / 1024, err
}

// withBareReplies gives work a way to get replies of any size from a bare server.
func withBareReplies(ctx context.Context, world *rig.World, work func(reply func(size int32) error) error) error {
	bare, err := buildBare(ctx, world)
	if err != nil {
		return err
	}
	socket := filepath.Join(world.Root, "bare.sock")
	return whileReady([]*exec.Cmd{world.Command(ctx, bare, socket)}, func() error {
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
