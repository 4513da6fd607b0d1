package tools

import (
	"context"
	"encoding/json"
)

// ServerName is the name under which an agent knows the server.
const ServerName = "homebase"

const methodNotFound = -32601

// A Request is a JSON-RPC message from an MCP client. A notification has no ID.
type Request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion string
		Call
		// Meta is for the transport, since each agent has keys of its own.
		Meta json.RawMessage `json:"_meta"`
	}
}

// IsCall reports whether a request runs a tool. Only that takes time, or needs a Caller.
func (r Request) IsCall() bool { return r.ID != nil && r.Method == "tools/call" }

// A Response has either a Result or an Error.
type Response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *responseError  `json:"error,omitempty"`
}

type responseError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// NewResponse returns the response to a request that has succeeded.
func NewResponse(id json.RawMessage, result any) *Response {
	return &Response{Version: "2.0", ID: id, Result: result}
}

type initializeResult struct {
	ProtocolVersion string `json:"protocolVersion"`
	Capabilities    struct {
		Tools struct{} `json:"tools"`
	} `json:"capabilities"`
	ServerInfo serverInfo `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type listResult struct {
	Tools []listedTool `json:"tools"`
}

type listedTool struct {
	Tool
	Annotations struct {
		ReadOnly bool `json:"readOnlyHint"`
	} `json:"annotations"`
	Meta struct {
		AlwaysLoad bool `json:"anthropic/alwaysLoad"`
	} `json:"_meta"`
}

// Handle answers one message, and returns nil for a notification. The server keeps no
// state of a connection, so any transport that can carry JSON will do.
//
// The official Go SDK (v1.9.1) is not worth it for four methods. It adds 1.7 MiB to the
// binary, 2.7 MiB of resident code, and to every process 0.7 ms and 120 KB of init. It
// would also need a transport and a session for each of Claude's processes.
func (s *Server) Handle(ctx context.Context, caller Caller, request Request) *Response {
	if request.ID == nil {
		return nil
	}
	switch request.Method {
	case "initialize":
		// Listing and calling tools is the same in every version.
		return NewResponse(request.ID, initializeResult{ProtocolVersion: request.Params.ProtocolVersion, ServerInfo: serverInfo{ServerName, "1"}})
	case "ping":
		return NewResponse(request.ID, struct{}{})
	case "tools/list":
		return NewResponse(request.ID, listTools())
	case "tools/call":
		return NewResponse(request.ID, s.CallTool(ctx, caller, request.Params.Call))
	default:
		response := NewResponse(request.ID, nil)
		response.Error = &responseError{methodNotFound, "Homebase does not know this method."}
		return response
	}
}

func listTools() (result listResult) {
	for _, tool := range List() {
		listed := listedTool{Tool: tool}
		listed.Annotations.ReadOnly = true // None changes anything, and a plan mode would ask about each.
		listed.Meta.AlwaysLoad = true      // Or Claude's model would have to search for them.
		result.Tools = append(result.Tools, listed)
	}
	return result
}
