package main

import (
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

func (p page) fields(title string, message *protogen.Message) {
	if len(message.Fields) > 0 {
		p.table(title, "Type", "Notes")
	}
	for _, field := range message.Fields {
		notes := prose(string(field.Comments.Leading))
		rules := proto.GetExtension(field.Desc.Options(), validate.E_Field).(*validate.FieldRules)
		if listed := bounds(rules.ProtoReflect()); len(listed) > 0 {
			notes += " Bounds: " + strings.Join(listed, ", ") + "."
		}
		if proto.GetExtension(field.Desc.Options(), pb.E_LocalOnly).(bool) {
			notes += " A paired device may not set it."
		}
		p.row(code(field.Desc.JSONName()), p.shape(field), strings.TrimSpace(notes))
	}
}

func (p page) values(enum *protogen.Enum) {
	p.table("Value", "Notes")
	for _, value := range enum.Values {
		p.row(code(value.Desc.Name()), prose(string(value.Comments.Leading)))
	}
}

func (p page) shape(field *protogen.Field) string {
	switch {
	case field.Desc.IsMap():
		return "map of " + p.element(field.Message.Fields[1])
	case field.Desc.IsList():
		return "list of " + p.element(field)
	case field.Desc.HasOptionalKeyword():
		return "optional " + p.element(field)
	case field.Oneof != nil:
		return p.element(field) + ", as the one " + code(field.Oneof.Desc.Name())
	default:
		return p.element(field)
	}
}

// element names a field's type, and sees to it that the page describes that too.
func (p page) element(field *protogen.Field) string {
	switch message := field.Message; {
	case field.Enum != nil:
		name := string(field.Enum.Desc.Name())
		p.enums[name] = field.Enum
		return link(name, name)
	case field.Desc.Kind() == protoreflect.BytesKind:
		return "base64"
	case message == nil:
		return field.Desc.Kind().String()
	case message.Desc.FullName() == "google.protobuf.Timestamp":
		return "RFC 3339 time"
	default:
		name := string(message.Desc.Name())
		if p.messages[name] == nil {
			p.messages[name] = message
			for _, inner := range message.Fields {
				p.shape(inner)
			}
		}
		return link(name, name)
	}
}

// bounds lists buf.validate rules by their own names, so that it misses no kind.
func bounds(rules protoreflect.Message) (listed []string) {
	for i, fields := 0, rules.Descriptor().Fields(); i < fields.Len(); i++ {
		rule := fields.Get(i)
		name, value := string(rule.Name()), rules.Get(rule)
		switch {
		case !rules.Has(rule):
		case rule.IsList():
			var items []string
			for j := range value.List().Len() {
				items = append(items, code(value.List().Get(j)))
			}
			listed = append(listed, name+" "+strings.Join(items, " "))
		case rule.Kind() == protoreflect.BoolKind:
			listed = append(listed, name)
		case rule.Kind() == protoreflect.StringKind:
			listed = append(listed, name+" "+code(strings.NewReplacer("\x00", `\0`, "\n", `\n`).Replace(value.String())))
		case rule.Enum() != nil:
			listed = append(listed, strings.ToLower(string(rule.Enum().Values().ByNumber(value.Enum()).Name())))
		case rule.Message() == nil:
			listed = append(listed, name+" "+value.String())
		case rule.ContainingOneof() != nil && !rule.ContainingOneof().IsSynthetic(): // The rules for one type.
			listed = append(listed, bounds(value.Message())...)
		default:
			listed = append(listed, name+" ("+strings.Join(bounds(value.Message()), ", ")+")")
		}
	}
	return listed
}
