package bounds_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/bounds"
	"github.com/homebase/homebase/test/expect"
)

// enforced are the rules that Check knows.
var enforced = strings.Fields(`field.required field.ignore oneof.required
	field.string.min_len field.string.max_len field.string.min_bytes field.string.max_bytes
	field.string.pattern field.string.prefix field.string.not_contains field.string.not_in field.string.uuid
	field.int32.gte field.int32.lte field.int64.gte field.int64.lte field.bytes.max_len field.enum.defined_only
	field.repeated.min_items field.repeated.max_items field.repeated.unique field.map.max_pairs`)

func TestRequestsUseOnlyRulesThatAreEnforced(t *testing.T) {
	seen := map[protoreflect.MessageDescriptor]bool{}
	var visit func(protoreflect.Descriptor)
	visit = func(descriptor protoreflect.Descriptor) {
		for rule := range declared(descriptor) {
			if !slices.Contains(enforced, rule) {
				t.Errorf("%s has the rule %s, which this package must learn", descriptor.FullName(), rule)
			}
		}
		if message, ok := descriptor.(protoreflect.MessageDescriptor); ok && !seen[message] {
			seen[message] = true
			for i := range message.Oneofs().Len() {
				visit(message.Oneofs().Get(i))
			}
			for i := range message.Fields().Len() {
				visit(message.Fields().Get(i))
			}
		}
		if field, ok := descriptor.(protoreflect.FieldDescriptor); ok && field.Message() != nil {
			visit(field.Message())
		}
	}
	for _, method := range api.Public() {
		visit(method.Input())
	}
}

// declared returns a descriptor's rules. Those for a collection's elements are
// named as if they were the field's own, if they are rules of a type.
func declared(descriptor protoreflect.Descriptor) map[string]protoreflect.Value {
	rules := map[string]protoreflect.Value{}
	elements := strings.NewReplacer("repeated.items.string", "string", "map.keys.string", "string", "map.values.string", "string",
		"repeated.items.enum", "enum")
	var collect func(string, protoreflect.FieldDescriptor, protoreflect.Value)
	collect = func(path string, field protoreflect.FieldDescriptor, value protoreflect.Value) {
		switch {
		case field.Message() != nil && !field.IsList():
			for inner, value := range value.Message().Range {
				collect(path+"."+string(inner.Name()), inner, value)
			}
		case path == "field.ignore" && value.Enum() != validate.Ignore_IGNORE_IF_ZERO_VALUE.Number():
			rules[path+"="+value.String()] = value
		default:
			rules[elements.Replace(path)] = value
		}
	}
	for option, value := range descriptor.Options().ProtoReflect().Range {
		if option.FullName().Parent() == "buf.validate" {
			collect(string(option.Name()), option, value)
		}
	}
	return rules
}

func TestAgreesWithProtovalidate(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	verdicts := map[bool]int{}
	for _, method := range api.Public() {
		for range 100 {
			request := method.NewRequest()
			g.fill(request.ProtoReflect())
			var got []string
			for _, problem := range bounds.Check(request) {
				got = append(got, problem.Field+": "+problem.Rule)
				if strings.ContainsAny(problem.Advice, "^$[]{}\\`\x00\n") || strings.Contains(problem.Advice, bounds.UnknownPattern) {
					t.Fatalf("%s needs plain words for %q", method.Name(), problem)
				}
			}
			slices.Sort(got)
			if want := reference(t, request); !slices.Equal(got, want) {
				t.Fatalf("%s %.2000v:\ngot  %q\nwant %q", method.Name(), request, got, want)
			}
			verdicts[len(got) == 0]++
		}
	}
	expect.Equal(t, "both verdicts are common", min(verdicts[true], verdicts[false]) > 1000, true)
}

func TestProblemsAreInPlainWords(t *testing.T) {
	for want, request := range map[string]proto.Message{
		"[directory: must be a full path, which starts with / or ~/]":                 &pb.ListFoldersRequest{Directory: "project"},
		"[directory: must be a full path, which starts with /]":                       &pb.AddProjectRequest{Directory: " /src"},
		"[query: must not be empty pageSize: must be at least 0]":                     &pb.SearchSessionsRequest{PageSize: -1},
		"[reasoningEffort: must be one word in lower-case letters, such as \"high\"]": &pb.UpdateSessionRequest{AppSessionId: "a", ReasoningEffort: new("High")},
	} {
		expect.Equal(t, "the problems", fmt.Sprint(bounds.Check(request)), want)
	}
}

func reference(t *testing.T, request proto.Message) (problems []string) {
	err := protovalidate.Validate(request)
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		expect.NoError(t, err)
		return nil
	}
	for _, violation := range invalid.Violations {
		var name string
		within := request.ProtoReflect().Descriptor()
		for _, step := range violation.Proto.GetField().GetElements() {
			name = step.GetFieldName()
			if field := within.Fields().ByName(protoreflect.Name(name)); field != nil {
				name, within = field.JSONName(), field.Message()
			}
		}
		problems = append(problems, name+": "+violation.Proto.GetRuleId())
	}
	slices.Sort(problems)
	return problems
}

// A generator fills messages with values at and around their own limits.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// near returns a number that is at most one away from zero or from a limit.
func (g generator) near(field protoreflect.FieldDescriptor, suffixes ...string) int {
	limits := []int{0}
	for rule, value := range declared(field) {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(rule, suffix) }) {
			switch limit := value.Interface().(type) {
			case uint64:
				// Megabytes take long to check, so they come up less often.
				if limit < 1<<16 || g.IntN(8) == 0 {
					limits = append(limits, int(limit))
				}
			default:
				limits = append(limits, int(value.Int()))
			}
		}
	}
	slices.Sort(limits)
	return pick(g, limits...) + g.IntN(3) - 1
}

func (g generator) fill(message protoreflect.Message) {
	for i := range message.Descriptor().Fields().Len() {
		switch field := message.Descriptor().Fields().Get(i); {
		case g.IntN(4) == 0:
		case field.IsList():
			for range g.near(field, "_items") {
				list := message.Mutable(field).List()
				list.Append(g.value(field, list.NewElement()))
			}
		case field.IsMap():
			entries := message.Mutable(field).Map()
			for i := range g.near(field, "_pairs") {
				key := g.text(field) + strings.Repeat("a", i)
				entries.Set(protoreflect.ValueOf(key).MapKey(), g.value(field, entries.NewValue()))
			}
		default:
			message.Set(field, g.value(field, message.NewField(field)))
		}
	}
}

func (g generator) value(field protoreflect.FieldDescriptor, like protoreflect.Value) protoreflect.Value {
	switch typed := like.Interface().(type) {
	case protoreflect.Message:
		g.fill(typed)
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(g.IntN(9) - 1))
	case int32:
		return protoreflect.ValueOf(int32(g.near(field, "gte", "lte")))
	case int64:
		return protoreflect.ValueOf(int64(g.near(field, "gte", "lte")))
	case []byte:
		return protoreflect.ValueOf(make([]byte, max(0, g.near(field, "_len"))))
	case string:
		return protoreflect.ValueOf(g.text(field))
	}
	return like
}

func (g generator) text(field protoreflect.FieldDescriptor) string {
	const id = "0193e5a2-7B1C-4d6f-8a90-1234567890ab"
	if g.IntN(4) == 0 {
		return strings.Repeat(pick(g, "a", "/", "é"), max(0, g.near(field, "_len", "_bytes")))
	}
	return pick(g, "", ".", "..", "word", "Two words", "/a/b", "~/a", "/a\nb", "a\x00b", "世界", "https://example.com:443",
		id, id+"\n", id[1:], "{"+id+"}", strings.ReplaceAll(id, "-", ""), strings.Replace(id, "a", "g", 1))
}
