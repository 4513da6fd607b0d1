// Package admission is what every call passes on its way from the gateway to a
// service, whether it came by HTTP or through a relay: a slot, the account match
// and then the idempotency claim.
package admission

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sqlite"
)

// A Caller is a paired device. The zero value is this computer.
type Caller struct {
	Device string
	// Account is the device's, as the relay has it.
	Account string
}

type callerKey struct{}

// WithCaller marks the calls that are made for a device.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// A Matcher refuses a device of another account, or one that is no longer paired.
type Matcher func(context.Context, Caller) error

// A Controller is a connection that admits calls to another.
type Controller struct {
	next   grpc.ClientConnInterface
	match  Matcher
	slots  *slots
	claims *claims
}

// NewController returns a controller that keeps its claims in db.
func NewController(next grpc.ClientConnInterface, db *sqlite.DB, match Matcher) *Controller {
	return &Controller{next: next, match: match, slots: newSlots(), claims: &claims{db: db}}
}

// Invoke implements grpc.ClientConnInterface.
func (c *Controller) Invoke(ctx context.Context, path string, request, response any, options ...grpc.CallOption) error {
	caller, key := callerOf(ctx), rpc.SentIdempotencyKey(ctx)
	method, err := reachable(path, caller)
	if err != nil {
		return err
	}
	if caller.Device != "" {
		if err := checkRemote(method, request.(proto.Message), key); err != nil {
			return err
		}
	}
	var claim *claim
	if key != "" && method.Mutates() {
		// A repeat waits here, where it keeps no slot from other work.
		if claim, err = c.claims.acquire(ctx, claimID{caller.Device, key}, request.(proto.Message)); err != nil {
			return err
		}
		defer claim.release()
	}
	release, err := c.slots.take(ctx, method.Public.GetWeight())
	if err != nil {
		return err
	}
	defer release()
	if ctx, err = c.identify(ctx, caller); err != nil {
		return err
	}
	call := func() error { return c.next.Invoke(ctx, path, request, response, options...) }
	if claim == nil {
		return call()
	}
	return claim.once(ctx, response.(proto.Message), call)
}

// NewStream implements grpc.ClientConnInterface. The stream counts until its context ends.
func (c *Controller) NewStream(ctx context.Context, desc *grpc.StreamDesc, path string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	caller := callerOf(ctx)
	if _, err := reachable(path, caller); err != nil {
		return nil, err
	}
	if err := c.slots.countStream(ctx, caller.Device); err != nil {
		return nil, err
	}
	ctx, err := c.identify(ctx, caller)
	if err != nil {
		return nil, err
	}
	return c.next.NewStream(ctx, desc, path, options...)
}

func (c *Controller) identify(ctx context.Context, caller Caller) (context.Context, error) {
	if caller.Device == "" {
		return ctx, nil
	}
	return rpc.WithDevice(ctx, caller.Device), c.match(ctx, caller)
}

func reachable(path string, caller Caller) (*api.Method, error) {
	method, ok := api.ByPath(path)
	switch {
	case !ok || method.Public == nil:
		return nil, fault.UnknownMethod.New("There is no method %s.", path)
	case caller.Device != "" && !method.Remote():
		return nil, localOnly(method.Public.GetName() + " can be called")
	default:
		return method, nil
	}
}

// checkRemote holds a device to rules that an honest relay applies too, or cannot see.
func checkRemote(method *api.Method, request proto.Message, key string) error {
	for field := range request.ProtoReflect().Range {
		if proto.GetExtension(field.Options(), pb.E_LocalOnly).(bool) {
			return localOnly(field.JSONName() + " can be set")
		}
	}
	if key == "" && method.Mutates() {
		return fault.KeyMissing.New("%s needs an idempotency key when it comes through a relay.", method.Public.GetName())
	}
	return nil
}

func localOnly(what string) error {
	return fault.Forbidden.Because(reason.LocalOnly, "%s only on the computer itself, not from a paired device.", what)
}
