package claude

import (
	"cmp"
	"context"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// control sends a request and waits for its reply, which it decodes unless into is nil.
func (c *conversation) control(ctx context.Context, request ownRequest, into any) error {
	reply, err := c.process.Call(ctx, func(id string) any {
		return controlMessage{Type: "control_request", RequestID: id, Request: &request}
	})
	if into != nil {
		agent.Decode(reply, into)
	}
	return err
}

func (c *conversation) initialize(ctx context.Context) (hello greeting, err error) {
	request := ownRequest{Subtype: "initialize"}
	if c.tools != nil {
		request.MCPServers = []string{tools.ServerName}
		request.StopsTasks = true // Or an interrupt would end every subagent.
	}
	err = c.control(ctx, request, &hello)
	var tooOld error // It may well be why the call failed.
	hello.Version, tooOld = c.process.CheckVersion(ctx, hello.Version)
	if err := cmp.Or(tooOld, err); err != nil {
		return hello, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT {
		c.ownMode = hello.PermissionMode
	}
	c.greeted = true
	c.canBypass = hello.PermissionMode == bypassMode
	if hello.Account.signedOut() {
		return hello, errSignedOut
	}
	return hello, nil
}

// readSettings is for each turn, since Claude reloads them while it runs.
func (c *conversation) readSettings(ctx context.Context) (read settings, err error) {
	if err := c.control(ctx, ownRequest{Subtype: "get_settings"}, &read); err != nil {
		return read, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings = read
	return read, read.check()
}

// reconfigure does for a live process what arguments do for a new one.
func (c *conversation) reconfigure(ctx context.Context, previous, spec *pb.RunSpec) error {
	_, err := c.readSettings(ctx)
	if err == nil && spec.GetModel() != previous.GetModel() {
		err = c.control(ctx, ownRequest{Subtype: "set_model", Model: cmp.Or(spec.GetModel(), "default")}, nil)
	}
	if effort := spec.GetReasoningEffort(); err == nil && effort != previous.GetReasoningEffort() {
		var change effortSettings
		if effort != "" {
			change.Effort = &effort
		}
		err = c.control(ctx, ownRequest{Subtype: "apply_flag_settings", Settings: change}, nil)
	}
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		mode := c.spec.GetPermissionMode()
		c.spec = previous
		c.noteMode(mode)
	}
	return err
}
