// Package bounds enforces the buf.validate rules that the protos declare.
//
// It stands in for protovalidate, whose expression language every process would
// initialize whether or not it validates anything. Linked and never called, that adds
// 7 MiB to an idle mesh's 71, 8 MiB to the binary and 2 ms to each start.
//
// It knows only the rules that the protos use: its tests fail on any other, and hold its
// verdicts to protovalidate's. Its words are its own, since users read them.
package bounds

import (
	"fmt"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Problem is a rule that a field breaks.
type Problem struct {
	Field string
	// Rule is protovalidate's id for it, such as string.prefix.
	Rule string
	// Advice says what the field needs, in plain words.
	Advice string
}

func (p Problem) String() string { return p.Field + ": " + p.Advice }

// Check returns what is out of bounds in a message.
func Check(message proto.Message) []Problem {
	var r report
	r.message(message.ProtoReflect())
	return r
}

type report []Problem

// A reporter adds a problem with one field to a report.
type reporter func(rule, format string, args ...any)

func (r *report) about(name string) reporter {
	return func(rule, format string, args ...any) {
		*r = append(*r, Problem{name, rule, fmt.Sprintf(format, args...)})
	}
}

func (r *report) message(message protoreflect.Message) {
	oneofs, fields := message.Descriptor().Oneofs(), message.Descriptor().Fields()
	for i := range oneofs.Len() {
		oneof := oneofs.Get(i)
		if proto.GetExtension(oneof.Options(), validate.E_Oneof).(*validate.OneofRules).GetRequired() && message.WhichOneof(oneof) == nil {
			r.about(string(oneof.Name()))("required", "needs one of %s", fieldNames(oneof.Fields()))
		}
	}
	for i := range fields.Len() {
		r.field(message, fields.Get(i))
	}
}

func (r *report) field(message protoreflect.Message, field protoreflect.FieldDescriptor) {
	rules := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	addProblem, unset := r.about(field.JSONName()), !message.Has(field)
	switch {
	case unset && rules.GetRequired():
		addProblem("required", "must be given")
	case unset && (field.HasPresence() || rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE):
	case field.IsList():
		list := message.Get(field).List()
		checkList(list, rules.GetRepeated(), addProblem)
		for i := range list.Len() {
			r.value(field, list.Get(i), rules.GetRepeated().GetItems(), addProblem)
		}
	case field.IsMap():
		entries := message.Get(field).Map()
		checkMap(entries, rules.GetMap(), addProblem)
		for key, value := range entries.Range {
			r.value(field.MapKey(), key.Value(), rules.GetMap().GetKeys(), addProblem)
			r.value(field.MapValue(), value, rules.GetMap().GetValues(), addProblem)
		}
	default:
		r.value(field, message.Get(field), rules, addProblem)
	}
}

func (r *report) value(field protoreflect.FieldDescriptor, value protoreflect.Value, rules *validate.FieldRules, addProblem reporter) {
	switch {
	case field.Message() != nil:
		r.message(value.Message())
	case rules.HasString():
		checkLength(value.String(), rules.GetString(), addProblem)
		checkText(value.String(), rules.GetString(), addProblem)
	case rules.HasInt32():
		checkRange(int32(value.Int()), rules.GetInt32(), addProblem)
	case rules.HasInt64():
		checkRange(value.Int(), rules.GetInt64(), addProblem)
	case rules.GetBytes().HasMaxLen() && uint64(len(value.Bytes())) > rules.GetBytes().GetMaxLen():
		addProblem("bytes.max_len", "must be at most %d bytes", rules.GetBytes().GetMaxLen())
	case rules.GetEnum().GetDefinedOnly() && field.Enum().Values().ByNumber(value.Enum()) == nil:
		addProblem("enum.defined_only", "must be one of %s", valueNames(field.Enum().Values()))
	}
}
