package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

func (c *conversation) control(ctx context.Context, subtype string, fields object) (json.RawMessage, error) {
	return c.process.Call(ctx, func(id string) any {
		request := object{"subtype": subtype}
		maps.Copy(request, fields)
		return object{"type": "control_request", "request_id": id, "request": request}
	})
}

func (c *conversation) initialize(ctx context.Context, options object) (hello greeting, err error) {
	reply, err := c.control(ctx, "initialize", options)
	agent.Decode(reply, &hello)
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
	c.greeted, c.canBypass = true, hello.PermissionMode == bypassMode
	if hello.Account.signedOut() {
		return hello, errSignedOut
	}
	return hello, nil
}

func (c *conversation) getSettings(ctx context.Context) (got settings, err error) {
	reply, err := c.control(ctx, "get_settings", nil)
	if err == nil {
		agent.Decode(reply, &got)
	}
	return got, err
}

// readSettings is for each turn, since Claude reloads them while it runs.
func (c *conversation) readSettings(ctx context.Context) (settings, error) {
	read, err := c.getSettings(ctx)
	if err != nil {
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
		_, err = c.control(ctx, "set_model", object{"model": cmp.Or(spec.GetModel(), "default")})
	}
	if err == nil && spec.GetReasoningEffort() != previous.GetReasoningEffort() {
		var effort any
		if spec.GetReasoningEffort() != "" {
			effort = spec.GetReasoningEffort()
		}
		_, err = c.control(ctx, "apply_flag_settings", object{"settings": object{"effortLevel": effort}})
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
