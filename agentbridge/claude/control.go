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
	if err != nil {
		return hello, err
	}
	agent.Decode(reply, &hello)
	if account := hello.Account; account.APIProvider == "firstParty" && account.TokenSource == "none" && account.APIKeySource == "" {
		return hello, errSignedOut
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT {
		c.ownMode = hello.PermissionMode
	}
	return hello, nil
}

// reconfigure does for a live process what arguments do for a new one.
func (c *conversation) reconfigure(ctx context.Context, previous, spec *pb.Turn) error {
	c.mu.Lock()
	mode := cmp.Or(permissionMode(spec.GetPermissionMode()), c.ownMode, "default")
	c.mu.Unlock()
	_, err := c.control(ctx, "set_permission_mode", object{"mode": mode})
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
		c.spec = previous
	}
	return err
}
