package journal

import (
	"log/slog"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxEventBytes leaves room for the rest of a batch in one gRPC message.
const maxEventBytes = 30 << 20

// makeSendable changes an event that gRPC could not carry, since every session's events
// would wait behind it for ever.
func makeSendable(event *pb.Event) {
	if sendable(event) {
		return
	}
	repairText(event.ProtoReflect())
	if sendable(event) {
		return
	}
	slog.Error("left out an event", "session", event.GetSessionId(), "run", event.GetRunId(), "bytes", proto.Size(event))
	event.Kind = &pb.Event_Upsert{Upsert: &pb.Row{
		Id: uuid.NewString(), RunId: event.GetRunId(), State: pb.RowState_ROW_STATE_COMPLETED,
		Body: &pb.Row_Notice{Notice: &pb.Notice{Text: "The agent reported something too large or malformed to store, so it is left out."}},
	}}
}

func sendable(event *pb.Event) bool {
	encoded, err := proto.Marshal(event)
	return err == nil && len(encoded) <= maxEventBytes
}

// repairText replaces the bytes in a message's strings that are not UTF-8.
func repairText(message protoreflect.Message) {
	for field, value := range message.Range {
		switch {
		case field.IsMap():
			for key, item := range value.Map().Range {
				value.Map().Set(key, repaired(item))
			}
		case field.IsList():
			for i := range value.List().Len() {
				value.List().Set(i, repaired(value.List().Get(i)))
			}
		default:
			message.Set(field, repaired(value))
		}
	}
}

func repaired(value protoreflect.Value) protoreflect.Value {
	switch content := value.Interface().(type) {
	case string:
		return protoreflect.ValueOfString(strings.ToValidUTF8(content, "\uFFFD"))
	case protoreflect.Message:
		repairText(content)
	}
	return value
}
