package rules_test

import (
	"regexp"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/homebase/homebase/api"
)

func limitsLength(rules *validate.StringRules) bool {
	countedPattern := regexp.MustCompile(`^\^(\[[^]]+\](\{[0-9]+(,[0-9]+)?\})?)+\$$`)
	return rules.HasMaxBytes() || rules.HasMaxLen() || rules.GetUuid() || countedPattern.MatchString(rules.GetPattern())
}

func TestEveryPublicRequestIsBounded(t *testing.T) {
	// A page has one limit, with a reason of its own, whether it is fetched or passed.
	const boundByItsService = "homebase.v1.ReadWebPageRequest.html"
	seen := map[protoreflect.FullName]bool{}
	var visit func(protoreflect.MessageDescriptor)
	value := func(field protoreflect.FieldDescriptor, rules *validate.FieldRules) {
		switch kind := field.Kind(); {
		case field.FullName() == boundByItsService:
		case kind == protoreflect.MessageKind:
			visit(field.Message())
		case kind == protoreflect.StringKind && !limitsLength(rules.GetString()),
			kind == protoreflect.BytesKind && !rules.GetBytes().HasMaxLen():
			t.Errorf("%s needs a greatest length", field.FullName())
		}
	}
	visit = func(message protoreflect.MessageDescriptor) {
		if seen[message.FullName()] {
			return
		}
		seen[message.FullName()] = true
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			rules := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
			if field.IsList() && !rules.GetRepeated().HasMaxItems() || field.IsMap() && !rules.GetMap().HasMaxPairs() {
				t.Errorf("%s needs a greatest number of items", field.FullName())
			}
			switch {
			case field.IsList():
				value(field, rules.GetRepeated().GetItems())
			case field.IsMap():
				value(field.MapKey(), rules.GetMap().GetKeys())
				value(field.MapValue(), rules.GetMap().GetValues())
			default:
				value(field, rules)
			}
		}
	}
	for _, method := range api.Public() {
		visit(method.Input())
	}
}
