// Package bounds enforces the buf.validate rules that the protos declare.
//
// It stands in for protovalidate, which links an expression language into every
// process. It knows only the rules that the protos use: its tests fail on any
// other, and hold its verdicts and its words to protovalidate's.
package bounds

import (
	"fmt"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Check returns what is out of bounds in a message, each as "field: problem".
func Check(message proto.Message) []string {
	var r report
	r.message(message.ProtoReflect())
	return r
}

type report []string

// A complaint adds a problem with one field to a report.
type complaint func(format string, args ...any)

func (r *report) about(name string) complaint {
	return func(format string, args ...any) { *r = append(*r, name+": "+fmt.Sprintf(format, args...)) }
}

func (r *report) message(message protoreflect.Message) {
	oneofs, fields := message.Descriptor().Oneofs(), message.Descriptor().Fields()
	for i := range oneofs.Len() {
		oneof := oneofs.Get(i)
		if proto.GetExtension(oneof.Options(), validate.E_Oneof).(*validate.OneofRules).GetRequired() && message.WhichOneof(oneof) == nil {
			r.about(string(oneof.Name()))("exactly one field is required in oneof")
		}
	}
	for i := range fields.Len() {
		r.field(message, fields.Get(i))
	}
}

func (r *report) field(message protoreflect.Message, field protoreflect.FieldDescriptor) {
	rules := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	complain, unset := r.about(field.JSONName()), !message.Has(field)
	switch {
	case unset && rules.GetRequired():
		complain("value is required")
	case unset && (field.HasPresence() || rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE):
	case field.IsList():
		list := message.Get(field).List()
		checkList(list, rules.GetRepeated(), complain)
		for i := range list.Len() {
			r.value(field, list.Get(i), rules.GetRepeated().GetItems(), complain)
		}
	case field.IsMap():
		entries := message.Get(field).Map()
		checkMap(entries, rules.GetMap(), complain)
		for key, value := range entries.Range {
			r.value(field.MapKey(), key.Value(), rules.GetMap().GetKeys(), complain)
			r.value(field.MapValue(), value, rules.GetMap().GetValues(), complain)
		}
	default:
		r.value(field, message.Get(field), rules, complain)
	}
}

func (r *report) value(field protoreflect.FieldDescriptor, value protoreflect.Value, rules *validate.FieldRules, complain complaint) {
	switch {
	case field.Message() != nil:
		r.message(value.Message())
	case rules.HasString():
		checkLength(value.String(), rules.GetString(), complain)
		checkText(value.String(), rules.GetString(), complain)
	case rules.HasInt32():
		checkRange(int32(value.Int()), rules.GetInt32(), complain)
	case rules.HasInt64():
		checkRange(value.Int(), rules.GetInt64(), complain)
	case rules.GetBytes().HasMaxLen() && uint64(len(value.Bytes())) > rules.GetBytes().GetMaxLen():
		complain("must be at most %d bytes", rules.GetBytes().GetMaxLen())
	case rules.GetEnum().GetDefinedOnly() && field.Enum().Values().ByNumber(value.Enum()) == nil:
		complain("value must be one of the defined enum values")
	}
}
