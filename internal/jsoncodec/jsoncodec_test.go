package jsoncodec_test

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/test/expect"
)

func TestSpelling(t *testing.T) {
	encoded, err := jsoncodec.Append(nil, &pb.Row{Seq: 1 << 40, State: pb.RowState_ROW_STATE_OPEN, Body: &pb.Row_Reasoning{}})
	expect.NoError(t, err)
	expect.Equal(t, "row", string(encoded),
		`{"id":"","position":0,"seq":1099511627776,"runId":"","state":"ROW_STATE_OPEN","createdAt":null,"reasoning":{"text":""}}`)

	encoded, err = jsoncodec.Append(nil, new(pb.Command))
	expect.NoError(t, err)
	expect.Contains(t, "an unset optional", string(encoded), `"exitCode":null`)

	_, err = jsoncodec.Append(nil, &pb.Row{Seq: 1 << 53})
	expect.Equal(t, "an integer that JSON would round", expect.Reason(nil, err), "INTERNAL")
}

func TestEveryMessageSurvivesARoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, method := range api.Public() {
		for _, fresh := range []func() proto.Message{method.NewRequest, method.NewResponse} {
			for range 50 {
				sent, received := fresh(), fresh()
				fill(random, sent.ProtoReflect())
				encoded, err := jsoncodec.Append(nil, sent)
				expect.NoError(t, err)
				expect.NoError(t, jsoncodec.Unmarshal(encoded, received))
				if !proto.Equal(received, sent) {
					t.Fatalf("%s decodes as %v", encoded, received)
				}
			}
		}
	}
}

func fill(random *rand.Rand, message protoreflect.Message) {
	if message.Descriptor().FullName().Parent() != "homebase.v1" {
		return
	}
	for i := range message.Descriptor().Fields().Len() {
		switch field := message.Descriptor().Fields().Get(i); {
		case random.IntN(3) == 0:
		case field.IsList():
			for list := message.Mutable(field).List(); random.IntN(3) > 0; {
				list.Append(value(random, list.NewElement()))
			}
		case field.IsMap():
			for entries := message.Mutable(field).Map(); random.IntN(3) > 0; {
				entries.Set(value(random, field.MapKey().Default()).MapKey(), value(random, entries.NewValue()))
			}
		default:
			message.Set(field, value(random, message.NewField(field)))
		}
	}
}

func value(random *rand.Rand, like protoreflect.Value) protoreflect.Value {
	text := []string{"", `"{[\`, "\x00\n\u2028", "<é世😀>"}[random.IntN(4)]
	switch like := like.Interface().(type) {
	case protoreflect.Message:
		fill(random, like)
		return protoreflect.ValueOf(like)
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(random.IntN(9)))
	case int32:
		return protoreflect.ValueOf(random.Int32() - 1<<30)
	case int64:
		return protoreflect.ValueOf(random.Int64N(1<<53) - 1<<52)
	case float64:
		return protoreflect.ValueOf(random.NormFloat64() * 100)
	case bool:
		return protoreflect.ValueOf(random.IntN(2) == 0)
	case []byte:
		return protoreflect.ValueOf([]byte(text))
	default:
		return protoreflect.ValueOf(text)
	}
}
