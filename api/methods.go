// Package api derives from the protos what callers need to know about the
// methods: their public names, which process serves them, and how they repeat.
package api

import (
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

const protoPackage = "homebase.v1"

// A Method is one RPC of the mesh.
type Method struct {
	protoreflect.MethodDescriptor

	// Path is the gRPC name, as in "/homebase.v1.OutboxService/Submit".
	Path string
	// Process serves the method.
	Process string
	// Public is nil for an internal method.
	Public *pb.Exposure

	idempotency descriptorpb.MethodOptions_IdempotencyLevel
}

// Mutates reports whether a call can change anything.
func (m *Method) Mutates() bool {
	return m.idempotency != descriptorpb.MethodOptions_NO_SIDE_EFFECTS
}

// Keyed reports whether only an idempotency key makes a repeat safe.
func (m *Method) Keyed() bool {
	return m.idempotency == descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}

// Remote reports whether a paired device may call the method.
func (m *Method) Remote() bool { return m.Public.GetReach() == pb.Reach_REACH_REMOTE }

// NewRequest returns an empty request message.
func (m *Method) NewRequest() proto.Message { return newMessage(m.Input()) }

// NewResponse returns an empty response message.
func (m *Method) NewResponse() proto.Message { return newMessage(m.Output()) }

func newMessage(descriptor protoreflect.MessageDescriptor) proto.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	if err != nil {
		panic(err) // Generated code registers a type with its descriptor.
	}
	return messageType.New().Interface()
}

// byPath holds the methods that this process has asked for. Describing one
// unpacks its proto file, and most processes need few of those.
var byPath sync.Map

// ByPath finds any method by its gRPC name.
func ByPath(path string) (*Method, bool) {
	if method, ok := byPath.Load(path); ok {
		return method.(*Method), true
	}
	serviceName, methodName, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(serviceName))
	service, ok := found.(protoreflect.ServiceDescriptor)
	if !ok || service.ParentFile().Package() != protoPackage {
		return nil, false
	}
	descriptor := service.Methods().ByName(protoreflect.Name(methodName))
	if descriptor == nil {
		return nil, false
	}
	method, _ := byPath.LoadOrStore(path, describe(service, descriptor))
	return method.(*Method), true
}

// ByName finds a public method by its JSON-RPC name.
func ByName(name string) (*Method, bool) {
	if i := slices.IndexFunc(Public(), func(m *Method) bool { return m.Public.GetName() == name }); i >= 0 {
		return Public()[i], true
	}
	return nil, false
}

// Public returns the public methods, ordered by name. Callers must not change
// the slice.
var Public = sync.OnceValue(func() []*Method {
	public := slices.DeleteFunc(methods(), func(m *Method) bool { return m.Public == nil })
	slices.SortFunc(public, func(a, b *Method) int { return strings.Compare(a.Public.GetName(), b.Public.GetName()) })
	return public
})

func methods() (all []*Method) {
	protoregistry.GlobalFiles.RangeFilesByPackage(protoPackage, func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				all = append(all, describe(service, service.Methods().Get(j)))
			}
		}
		return true
	})
	return all
}

func describe(service protoreflect.ServiceDescriptor, method protoreflect.MethodDescriptor) *Method {
	options := method.Options().(*descriptorpb.MethodOptions)
	return &Method{
		MethodDescriptor: method,
		Path:             "/" + string(service.FullName()) + "/" + string(method.Name()),
		Process:          proto.GetExtension(service.Options(), pb.E_Process).(string),
		Public:           proto.GetExtension(options, pb.E_Public).(*pb.Exposure),
		idempotency:      options.GetIdempotencyLevel(),
	}
}
