package jsonrpc

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
)

const (
	// MaxRequestBytes has room for the longest message with every byte escaped.
	MaxRequestBytes = 8 << 20

	maxBatchSize = 100
	// maxMembers leaves room for mistakes, whose reply can then name them and bear the id.
	maxMembers = 100
)

// A request is one call or notification.
type request struct {
	id             json.RawMessage // nil for a notification
	method         string
	params         json.RawMessage
	idempotencyKey string
	// invalid says why this is no request at all. It is always answered.
	invalid error
}

// A Message is one request or a batch of them.
type Message struct {
	requests []request
	batch    bool
}

// Request returns a message whose parts have come separately. A nil id makes it a
// notification.
func Request(id json.RawMessage, method, idempotencyKey string, params []byte) Message {
	return Message{requests: []request{{id: id, method: method, params: params, idempotencyKey: idempotencyKey}}}
}

// Parse reads a message. What is wrong with it is told in its reply.
func Parse(message []byte) Message {
	refuse := func(err error) Message { return Message{requests: []request{{invalid: err}}} }
	if !json.Valid(message) || !utf8.Valid(message) {
		return refuse(fault.Malformed.New("The message is not JSON in UTF-8, or nests more than 10,000 deep."))
	}
	if bytes.TrimSpace(message)[0] != '[' {
		return Message{requests: []request{parseRequest(message)}}
	}
	var entries []json.RawMessage
	if jsoncodec.CountEntries(message) > maxBatchSize || json.Unmarshal(message, &entries) != nil || len(entries) == 0 {
		return refuse(fault.NotARequest.New("A batch holds from 1 to %d requests.", maxBatchSize))
	}
	parsed := Message{batch: true}
	for _, entry := range entries {
		parsed.requests = append(parsed.requests, parseRequest(entry))
	}
	return parsed
}

func parseRequest(raw []byte) (r request) {
	if jsoncodec.CountEntries(raw) > maxMembers {
		return request{invalid: fault.NotARequest.New("A request is a JSON object with at most five members.")}
	}
	// Not a struct, which would match names regardless of case.
	var members map[string]json.RawMessage
	if err := json.Unmarshal(raw, &members); err != nil {
		return request{invalid: fault.NotARequest.New("A request is a JSON object.")}
	}
	r.id = members["id"]
	if r.id != nil && bytes.ContainsAny(r.id[:1], "{[tf") {
		return request{invalid: fault.NotARequest.New("An id is a string, a number or null.")}
	}

	var version string
	into := map[string]any{"jsonrpc": &version, "method": &r.method, "idempotencyKey": &r.idempotencyKey}
	for name, value := range members {
		switch {
		case name == "id":
		case name == "params":
			r.params = value
		case into[name] == nil:
			r.invalid = fault.NotARequest.New("A request has no member %.100q.", name)
		case json.Unmarshal(value, into[name]) != nil:
			r.invalid = fault.NotARequest.New("A request's %s is a string.", name)
		}
	}
	if r.invalid == nil && (version != "2.0" || r.method == "") {
		r.invalid = fault.NotARequest.New(`A request needs "jsonrpc": "2.0" and a method.`)
	}
	return r
}

// reply returns the response to a request, or nil if it gets none.
func (r request) reply(result proto.Message, err error) []byte {
	if r.id == nil && r.invalid == nil {
		return nil
	}
	if err != nil {
		return Failure(r.id, err)
	}
	// Built around the result, because encoding/json would scan it again.
	response, err := jsoncodec.Append(append(envelope(r.id), `"result":`...), result)
	if err != nil {
		return Failure(r.id, err)
	}
	return append(response, '}')
}

// item returns the notification that carries one item of a stream.
func (r request) item(item proto.Message) ([]byte, error) {
	notification := append([]byte(`{"jsonrpc":"2.0","method":"rpc.item","params":{"id":`), r.id...)
	notification, err := jsoncodec.Append(append(notification, `,"item":`...), item)
	return append(notification, "}}"...), err
}

// Success returns the response to a method that no proto declares.
func Success(id json.RawMessage, result any) []byte {
	encoded, err := json.Marshal(result)
	if err != nil {
		return Failure(id, err)
	}
	return slices.Concat(envelope(id), []byte(`"result":`), encoded, []byte("}"))
}

// Failure returns an error response. A nil id is null.
func Failure(id json.RawMessage, err error) []byte {
	return append(jsoncodec.AppendError(append(envelope(id), `"error":`...), err), '}')
}

func envelope(id json.RawMessage) []byte {
	if id == nil {
		id = json.RawMessage("null")
	}
	return append(append([]byte(`{"jsonrpc":"2.0","id":`), id...), ',')
}
