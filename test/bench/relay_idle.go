package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/test/rig"
)

const (
	idleLinks         = 10_000
	devicesPerDesktop = 9
	desktopsPerToken  = 25
	relayHeartbeat    = 15 * time.Second
)

// A hub is a server of WebSockets: the relay, or a bare one.
type hub struct {
	pid int
	// dial connects a desktop and some devices.
	dial func(devices int) ([]*devicelink.Client, error)
	// shuttle returns a way to move frames with such a body, and how many each use moves.
	shuttle func(links []*devicelink.Client, bodyBytes int) (move func() error, frames int, err error)
}

type hubCosts struct{ kibPerLink, microsPerHeartbeat, smallFrames, mebibytes float64 }

func measureIdleRelay(ctx context.Context, world *rig.World) ([]figure, error) {
	ours, err := relayCosts(ctx, world)
	if err != nil {
		return nil, err
	}
	bare, err := bareSocketCosts(ctx, world)
	const baseline = "a bare WebSocket server that pings and echoes"
	return []figure{
		{"relay: memory of each of 10,000 idle links (RSS)", "KiB", ours.kibPerLink, bare.kibPerLink, baseline, atMost(40, "KiB")},
		{"relay: CPU for each link's heartbeat", "µs", ours.microsPerHeartbeat, bare.microsPerHeartbeat, baseline, target{}},
		{"relay: 256-byte frames per CPU second", "thousand", ours.smallFrames / 1000, bare.smallFrames / 1000, baseline, target{}},
		{"relay: 64 KiB frames, per CPU second", "MiB", ours.mebibytes, bare.mebibytes, baseline, target{}},
	}, err
}

func (h hub) measure() (costs hubCosts, err error) {
	var links []*devicelink.Client
	defer func() {
		for _, link := range links {
			link.Close()
		}
	}()
	before, err := readMemory(h.pid, "status", "VmRSS")
	for err == nil && len(links) < idleLinks {
		var household []*devicelink.Client
		household, err = h.dial(devicesPerDesktop)
		for _, link := range household {
			go func() { _, _ = link.Receive() }() // It answers pings until it is closed.
		}
		links = append(links, household...)
	}
	if err != nil {
		return costs, err
	}
	idle, err := h.cpuSeconds(func() error { time.Sleep(2 * relayHeartbeat); return nil })
	after, memoryErr := readMemory(h.pid, "status", "VmRSS")
	costs.kibPerLink, costs.microsPerHeartbeat = (after-before)*1024/idleLinks, idle*1e6/2/idleLinks
	small, smallErr := h.framesPerCPUSecond(256, 20_000)
	large, largeErr := h.framesPerCPUSecond(sealed.RecordBytes, 10_000)
	costs.smallFrames, costs.mebibytes = small, large*sealed.RecordBytes/(1<<20)
	return costs, errors.Join(err, memoryErr, smallErr, largeErr)
}

func (h hub) framesPerCPUSecond(bodyBytes, total int) (float64, error) {
	links, err := h.dial(1)
	if err != nil {
		return 0, err
	}
	defer links[0].Close()
	defer links[1].Close()
	move, frames, err := h.shuttle(links, bodyBytes)
	if err != nil {
		return 0, err
	}
	seconds, err := h.cpuSeconds(func() (err error) {
		for moved := 0; moved < total && err == nil; moved += frames {
			err = move()
		}
		return err
	})
	return float64(total) / seconds, err
}

// cpuSeconds returns the time that the hub spends, in the kernel too, during some work.
func (h hub) cpuSeconds(work func() error) (float64, error) {
	const ticksPerSecond = 100
	read := func() (seconds float64, err error) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", h.pid))
		if err != nil {
			return 0, err
		}
		var user, system float64
		_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
		return (user + system) / ticksPerSecond, err
	}
	before, beforeErr := read()
	err := work()
	after, afterErr := read()
	return after - before, errors.Join(beforeErr, err, afterErr)
}

func relayCosts(ctx context.Context, world *rig.World) (hubCosts, error) {
	relay, err := world.StartRelay(ctx)
	if err != nil {
		return hubCosts{}, err
	}
	defer relay.Close()
	var token string
	var desktops int
	dial := func(devices int) (links []*devicelink.Client, err error) {
		desktops++
		if desktops%desktopsPerToken == 1 || devices == 1 { // A shuttle has an account to itself.
			if token, err = relay.AddAccount(ctx, rand.Text()); err != nil {
				return nil, err
			}
		}
		return dialHousehold(ctx, relay.Direct, token, devices)
	}
	return hub{relay.PID(), dial, shuttleThroughRelay}.measure()
}

func dialHousehold(ctx context.Context, url, token string, devices int) ([]*devicelink.Client, error) {
	desktop, err := devicelink.Dial(ctx, url, rand.Text(), token)
	if err != nil {
		return nil, err
	}
	passes, roster := make([]string, devices), devicelink.Signal{Type: devicelink.Roster, ID: 1}
	for i := range passes {
		passes[i] = rand.Text()
		roster.Passes = append(roster.Passes, devicelink.Pass{Hash: devicelink.HashOf(passes[i])})
	}
	if _, err := tell(desktop, roster, desktop); err != nil {
		return nil, err
	}
	links := []*devicelink.Client{desktop}
	for _, pass := range passes {
		device, err := devicelink.Dial(ctx, url, pass, "")
		if err != nil {
			return links, err
		}
		links = append(links, device)
	}
	return links, nil
}

// tell sends a signal on one link, and returns what comes of it on another.
func tell(from *devicelink.Client, signal devicelink.Signal, to *devicelink.Client) (devicelink.Message, error) {
	if err := from.Signal(signal); err != nil {
		return devicelink.Message{}, err
	}
	message, err := to.Receive()
	if message.Error != nil {
		err = message.Error.Err()
	}
	return message, err
}

func carry(from *devicelink.Client, frame devicelink.Frame, to *devicelink.Client) error {
	if err := from.Conn.Send(frame); err != nil { // Unbatched, like a link to the bare server.
		return err
	}
	message, err := to.Receive()
	if err == nil && len(message.Frame) != len(frame) {
		return fmt.Errorf("sent a frame, and got %+v", message.Signal)
	}
	return err
}

// shuttleThroughRelay moves a request and its reply, one after the other.
func shuttleThroughRelay(links []*devicelink.Client, bodyBytes int) (func() error, int, error) {
	desktop, device := links[0], links[1]
	presence, err := tell(device, devicelink.Signal{Type: devicelink.Presence}, device)
	if err != nil {
		return nil, 0, err
	}
	id := presence.Desktops[0].ID
	opened, openErr := tell(device, devicelink.Signal{Type: devicelink.Open, Peer: id}, desktop)
	_, acceptErr := tell(desktop, devicelink.Signal{Type: devicelink.Accept, Peer: opened.Peer}, device)
	key, keyErr := sealed.NewKey()
	_, greeting, greetingErr := sealed.Initiate(key, key.Public)
	session, _, err := sealed.Respond(key, greeting)
	if err := errors.Join(openErr, acceptErr, keyErr, greetingErr, err); err != nil {
		return nil, 0, err
	}
	body := make([]byte, bodyBytes)
	request, requestErr := session.Seal(id[:], sealed.Header{ID: 1, Method: devicelink.MethodPing}, body)
	reply, replyErr := session.Seal(opened.Peer[:], sealed.Header{ID: 1}, body)
	move := func() error {
		if err := carry(device, request, desktop); err != nil {
			return err
		}
		return carry(desktop, reply, device)
	}
	return move, 2, errors.Join(requestErr, replyErr)
}

func bareSocketCosts(ctx context.Context, world *rig.World) (hubCosts, error) {
	program, buildErr := build(ctx, world, "baresocket")
	server := world.Command(ctx, program)
	output, err := server.StdoutPipe()
	if err := errors.Join(buildErr, err, server.Start()); err != nil {
		return hubCosts{}, err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	var url string
	if _, err := fmt.Fscanln(output, &url); err != nil {
		return hubCosts{}, err
	}
	dial := func(devices int) (links []*devicelink.Client, _ error) {
		for range 1 + devices {
			socket, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // Dial closes it.
			if err != nil {
				return links, err
			}
			socket.SetReadLimit(-1)
			links = append(links, &devicelink.Client{Conn: devicelink.NewConn(socket, time.Hour)})
		}
		return links, nil
	}
	return hub{server.Process.Pid, dial, func(links []*devicelink.Client, bodyBytes int) (func() error, int, error) {
		frame := make([]byte, bodyBytes)
		return func() error { return carry(links[0], frame, links[0]) }, 1, nil
	}}.measure()
}
