// Package client calls a mesh, on this computer or on a paired one. To the API's methods
// it adds what takes several calls: finding by the start of an id, reading every page,
// moving files in pieces and resuming streams. It prints nothing and decides nothing.
package client

import (
	"context"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/rpc"
)

// A Client is every service, on one connection.
type Client struct {
	api.Clients
	Conn grpc.ClientConnInterface
	// Close ends the connection.
	Close func()
}

// Local returns a client of the mesh on a data folder. It does not check that one runs.
func Local(dir home.Dir) *Client {
	conn := rpc.NewMesh(dir)
	return &Client{Clients: api.NewClients(conn), Conn: conn, Close: func() { conn.Close() }}
}

// Paired returns a client of the paired computer with this name. A call that has to
// wait for that computer tells waiting why, on the call's own goroutine.
func Paired(dir home.Dir, name string, waiting func(why error)) (*Client, error) {
	computer, err := remote.Store{Dir: dir}.Find(name)
	if err != nil {
		return nil, err
	}
	conn := computer.Connect()
	conn.Waiting = waiting
	return &Client{Clients: api.NewClients(conn), Conn: conn, Close: conn.Close}, nil
}

// Link returns the state of remote access. A failure to ask is returned as the link's
// problem, since the mesh is as useful without one.
func (c *Client) Link(ctx context.Context) *pb.Link {
	got, err := c.GetLink(ctx, new(pb.GetLinkRequest))
	if err != nil {
		return &pb.Link{Problem: fault.From(err).Message}
	}
	return got.GetLink()
}

// AgentStatus returns an agent's status under a profile, or nil if there is no such profile.
func (c *Client) AgentStatus(ctx context.Context, agent pb.Agent, profile string) (*pb.AgentStatus, error) {
	listed, err := c.ListAgents(ctx, &pb.ListAgentsRequest{Agent: agent, Profile: &profile})
	if len(listed.GetAgents()) == 0 {
		return nil, err
	}
	return listed.GetAgents()[0], nil
}

// StopWork stops a session's run in progress or, if there is none, its background work.
// It reports whether there was either.
func (c *Client) StopWork(ctx context.Context, session *pb.Session) (stopped bool, err error) {
	background := session.GetBackgroundRunIds()
	switch {
	case session.GetActiveRun() != nil:
		_, err = c.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: session.GetId(), RunId: session.GetActiveRun().GetId()})
	case len(background) > 0:
		_, err = c.StopBackground(ctx, &pb.StopBackgroundRequest{AppSessionId: session.GetId(), RunId: background[0]})
	default:
		return false, nil
	}
	return true, err
}
