package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

type method struct {
	*protogen.Method
	*pb.Exposure
}

func publicMethods(files []*protogen.File) (methods []method) {
	for _, file := range files {
		for _, service := range file.Services {
			for _, m := range service.Methods {
				if public := proto.GetExtension(m.Desc.Options(), pb.E_Public).(*pb.Exposure); public != nil {
					methods = append(methods, method{m, public})
				}
			}
		}
	}
	slices.SortFunc(methods, func(a, b method) int { return strings.Compare(a.GetName(), b.GetName()) })
	return methods
}

func (p page) index(methods []method) {
	p.table("Method", "Served by", "Weight", "Reach", "Repeats safely")
	for _, m := range methods {
		p.row(link(code(m.GetName()), m.GetName()), m.process(), word(m.GetWeight()), word(m.GetReach()), m.repeats())
	}
}

func (p page) method(m method) {
	p.heading(m.GetName(), m.Comments)
	p.P("\n- gRPC: `", m.Parent.Desc.FullName(), "/", m.Desc.Name(), "`, served by ", m.process())
	if route := m.route(); route != "" {
		p.P("- REST: ", code(route))
	}
	p.P("- Weight: ", word(m.GetWeight()), ". Reach: ", word(m.GetReach()), ". Repeats safely: ", m.repeats(), ".")
	p.fields("Parameter", m.Input)
	if m.Desc.IsStreamingServer() {
		p.fields("In each item", m.Output)
	} else {
		p.fields("Result", m.Output)
	}
}

func (m method) process() string {
	return proto.GetExtension(m.Parent.Desc.Options(), pb.E_Process).(string)
}

func (m method) repeats() string {
	switch m.Desc.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel() {
	case descriptorpb.MethodOptions_NO_SIDE_EFFECTS:
		return "only reads"
	case descriptorpb.MethodOptions_IDEMPOTENT:
		return "always"
	default:
		return "with a key"
	}
}

func (m method) route() string {
	rule := proto.GetExtension(m.Desc.Options(), annotations.E_Http).(*annotations.HttpRule).ProtoReflect()
	verb := rule.WhichOneof(rule.Descriptor().Oneofs().ByName("pattern"))
	if verb == nil {
		return ""
	}
	return strings.ToUpper(string(verb.Name())) + " " + rule.Get(verb).String()
}

// word turns WEIGHT_LIGHT into "light".
func word(value fmt.Stringer) string {
	_, name, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(name)
}
