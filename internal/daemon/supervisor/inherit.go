package supervisor

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
)

// Command is the subcommand that must call Service.Run for the service it names.
const Command = "serve"

const fatalMessage = "service failed"

// What a service inherits. Its standard input is a pipe that closes when the
// supervisor is gone, however that went.
const (
	// lockFD keeps a new mesh out until the last of the old one has exited.
	lockFD = 3 + iota
	socketFD
	portFD
)

// passFiles gives a command what Run expects. Call release once it has started.
func (c *child) passFiles(command *exec.Cmd) (release func(), err error) {
	if _, err := command.StdinPipe(); err != nil {
		return nil, err
	}
	socket, err := c.socket.File()
	if err != nil {
		return nil, err
	}
	var port *os.File
	if c.Public {
		port, err = c.port.File()
		if err != nil {
			return nil, errors.Join(err, socket.Close())
		}
	}
	command.ExtraFiles = []*os.File{c.lock, socket, port}
	return func() { _ = errors.Join(socket.Close(), port.Close()) }, nil
}

// Run is the main function of the service's process.
func (s Service) Run(ctx context.Context, dir home.Dir) error {
	logging.Start(os.Stderr, s.Name)
	err := s.run(ctx, dir)
	if err != nil {
		slog.ErrorContext(ctx, fatalMessage, "error", err)
	}
	return err
}

func (s Service) run(ctx context.Context, dir home.Dir) error {
	nameProcess()
	syscall.CloseOnExec(lockFD)
	socket, err := inheritedListener(socketFD)
	if err != nil {
		return err
	}
	var port net.Listener
	if s.Public {
		port, err = inheritedListener(portFD)
		if err != nil {
			return err
		}
	}

	ctx, orphaned := context.WithCancel(ctx)
	defer orphaned()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		orphaned()
	}()
	return s.Serve(ctx, dir, socket, port)
}

func inheritedListener(fd uintptr) (net.Listener, error) {
	file := os.NewFile(fd, "the listener that `homebase up` passes")
	defer file.Close()
	return net.FileListener(file)
}
