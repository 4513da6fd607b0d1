package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/tap"
)

// A Relay is `homebase relay serve` on a server of its own, behind a tap.
type Relay struct {
	*tap.Tap
	// Home is its data folder, which also gets its log.
	Home string
	// Direct is its own URL, which changes at each start.
	Direct string

	world   *World
	flags   []string
	process *exec.Cmd
}

// StartRelay starts a relay with some flags of `relay serve`. Call Close.
func (w *World) StartRelay(ctx context.Context, flags ...string) (*Relay, error) {
	folder, err := os.MkdirTemp(w.Root, "relay")
	if err != nil {
		return nil, err
	}
	r := &Relay{Tap: tap.Start(""), Home: folder, world: w, flags: flags}
	if err := r.Start(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Command prepares `homebase relay` on the relay's server.
func (r *Relay) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := r.world.Homebase(ctx, append([]string{"relay"}, args...)...)
	command.Dir, command.Env = r.Home, []string{home.Variable + "=" + r.Home, "GORACE=" + r.world.Env["GORACE"]}
	return command
}

// Start starts a relay that has been killed, and returns once it listens.
func (r *Relay) Start(ctx context.Context) error {
	log, err := os.OpenFile(filepath.Join(r.Home, "stderr"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := r.Command(ctx, append([]string{"serve", "--json", "--listen=127.0.0.1:0"}, r.flags...)...)
	command.Stderr = log
	stdout, err := command.StdoutPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		return err
	}
	r.process = command
	var listening struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&listening); err != nil {
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("homebase relay serve: %w: %s", err, said)
	}
	r.Direct = listening.URL
	r.LeadTo(r.Direct)
	return nil
}

// PID returns the running relay's process id.
func (r *Relay) PID() int { return r.process.Process.Pid }

// Kill ends the relay without warning.
func (r *Relay) Kill() {
	if r.process != nil {
		_ = r.process.Process.Kill() // It may have ended.
		_ = r.process.Wait()
		r.process = nil
	}
}

// Wait returns how the relay exits, after a signal.
func (r *Relay) Wait() error { return r.process.Wait() }

// Close stops the relay and its tap.
func (r *Relay) Close() {
	r.Kill()
	r.Tap.Close()
}

// AddAccount returns a new account's enrolment token.
func (r *Relay) AddAccount(ctx context.Context, name string) (string, error) {
	token, err := r.Command(ctx, "account", "add", name).Output()
	return strings.TrimSpace(string(token)), err
}

// Link joins the world's running mesh to the relay at a URL.
func (w *World) Link(ctx context.Context, url, token string) error {
	command := w.Homebase(ctx, "link", url)
	command.Stdin = strings.NewReader(token + "\n")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("homebase link: %w: %s", err, output)
	}
	return nil
}

// Invite returns a new pairing link.
func (w *World) Invite(ctx context.Context) (string, error) {
	var invitation struct{ Link string }
	output, err := w.Homebase(ctx, "pair", "--json").Output()
	if err != nil {
		return "", fmt.Errorf("homebase pair: %w", err)
	}
	return invitation.Link, json.Unmarshal(output, &invitation)
}
