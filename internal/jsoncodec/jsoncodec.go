// Package jsoncodec is the API's JSON. It is protojson, except that 64-bit
// integers are numbers and an unset optional field is null.
package jsoncodec

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/homebase/homebase/internal/fault"
)

// maxExactInteger is the largest that a JavaScript number holds exactly.
const maxExactInteger = 1<<53 - 1

// decoderNoise is the part of protojson's errors that means nothing to a caller.
const decoderNoise = `^proto:\p{Zs}|\(line \d+:\d+\): `

// Unmarshal decodes a request, and refuses unknown fields.
func Unmarshal(data []byte, message proto.Message) error {
	if _, values := count(data); values > maxRequestValues {
		return fault.Invalid.New("The parameters hold more than %d values.", maxRequestValues)
	}
	if err := protojson.Unmarshal(data, message); err != nil {
		// The error may quote a name of any length.
		cause := regexp.MustCompile(decoderNoise).ReplaceAllString(fmt.Sprintf("%.400s", err), "")
		return fault.Invalid.New("The parameters do not decode: %.200s.", cause)
	}
	return nil
}

// Append appends a message's JSON to out.
func Append(out []byte, message proto.Message) ([]byte, error) {
	e := encoder{out: out}
	e.message(message.ProtoReflect())
	return e.out, e.err
}

// AppendError appends an error as a JSON-RPC error object.
func AppendError(out []byte, err error) []byte {
	e := encoder{out: out}
	e.plain(fault.From(err).Wire())
	return e.out
}

// An encoder keeps its first error and carries on, to spare its methods a check
// after every step.
type encoder struct {
	out []byte
	err error
}

func (e *encoder) raw(text string) { e.out = append(e.out, text...) }

func (e *encoder) take(encoded []byte, err error) {
	e.out = append(e.out, encoded...)
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) plain(value any) { e.take(json.Marshal(value)) }

// separate writes a comma unless an object or array has just opened.
func (e *encoder) separate() {
	if last := e.out[len(e.out)-1]; last != '{' && last != '[' {
		e.raw(",")
	}
}

func (e *encoder) message(message protoreflect.Message) {
	descriptor := message.Descriptor()
	if descriptor.FullName().Parent() == "google.protobuf" {
		e.take(protojson.Marshal(message.Interface()))
		return
	}
	e.raw("{")
	for i := range descriptor.Fields().Len() {
		field := descriptor.Fields().Get(i)
		unset := field.HasPresence() && !message.Has(field)
		if oneof := field.ContainingOneof(); unset && oneof != nil && !oneof.IsSynthetic() {
			continue
		}
		e.separate()
		e.raw(`"` + field.JSONName() + `":`)
		switch {
		case unset:
			e.raw("null")
		case field.IsList():
			e.list(field, message.Get(field).List())
		case field.IsMap():
			e.entries(field.MapValue(), message.Get(field).Map())
		default:
			e.value(field, message.Get(field))
		}
	}
	e.raw("}")
}

func (e *encoder) list(field protoreflect.FieldDescriptor, list protoreflect.List) {
	e.raw("[")
	for i := range list.Len() {
		e.separate()
		e.value(field, list.Get(i))
	}
	e.raw("]")
}

func (e *encoder) entries(field protoreflect.FieldDescriptor, entries protoreflect.Map) {
	var keys []protoreflect.MapKey
	for key := range entries.Range {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	e.raw("{")
	for _, key := range keys {
		e.separate()
		e.plain(key.String())
		e.raw(":")
		e.value(field, entries.Get(key))
	}
	e.raw("}")
}

func (e *encoder) value(field protoreflect.FieldDescriptor, value protoreflect.Value) {
	switch typed := value.Interface().(type) {
	case protoreflect.Message:
		e.message(typed)
	case protoreflect.EnumNumber:
		if known := field.Enum().Values().ByNumber(typed); known != nil {
			e.raw(`"` + string(known.Name()) + `"`)
		} else {
			e.plain(typed)
		}
	case []byte:
		// With room for the fields that follow, or they would copy it all again.
		e.out = slices.Grow(e.out, base64.StdEncoding.EncodedLen(len(typed))+1024)
		e.raw(`"`)
		e.out = base64.StdEncoding.AppendEncode(e.out, typed)
		e.raw(`"`)
	case int64:
		if typed > maxExactInteger || typed < -maxExactInteger {
			e.take(nil, fmt.Errorf("%s is %d, which JSON cannot carry exactly", field.FullName(), typed))
		}
		e.out = strconv.AppendInt(e.out, typed, 10)
	default:
		e.plain(typed)
	}
}
