package record

import (
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Protos is a list that encoding/json can write and read back.
type Protos[M proto.Message] []M

// MarshalJSON implements json.Marshaler.
func (p Protos[M]) MarshalJSON() (_ []byte, err error) {
	list := make([]json.RawMessage, len(p))
	for i, message := range p {
		if list[i], err = protojson.Marshal(message); err != nil {
			return nil, err
		}
	}
	return json.Marshal(list)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Protos[M]) UnmarshalJSON(raw []byte) error {
	var list []json.RawMessage
	if err := json.Unmarshal(raw, &list); err != nil {
		return err
	}
	*p = make(Protos[M], len(list))
	for i := range list {
		(*p)[i] = (*p)[i].ProtoReflect().Type().New().Interface().(M)
		if err := protojson.Unmarshal(list[i], (*p)[i]); err != nil {
			return err
		}
	}
	return nil
}
