// Package tools is the MCP server that gives Homebase's tools to every agent. No tool
// takes a session or a worktree: each gets those of the run that calls it.
package tools

import (
	"context"
	"encoding/json"
	"sync"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// maxResultBytes is below what either agent would cut from a result.
const maxResultBytes = 24 << 10

// A Tool is what a model is told of a tool.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema Schema `json:"inputSchema"`

	call func(*Server, context.Context, use) (string, error)
}

// A Schema is the JSON Schema of an object.
type Schema struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
	Required   []string            `json:"required"`
}

type property struct {
	Type        string `json:"type"`
	Description string `json:"description"`

	name     string
	required bool
}

// A Call asks for a tool to be run.
type Call struct {
	Name      string
	Arguments json.RawMessage
}

// A Caller is on whose behalf a tool runs. The adapter says so, never the model.
type Caller struct {
	Run *agent.Run
	// Spec has the settings in force.
	Spec *pb.RunSpec
	// Deny and Ask are the user's own rules in the agent, as Claude spells them.
	Deny, Ask []string
}

type use struct {
	Caller
	Call
}

// A Result is for the model, also when the tool has failed.
type Result struct {
	Content []Content `json:"content"`
	IsError bool      `json:"isError"`
}

// A Content is a part of a result.
type Content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// A Server runs tools.
type Server struct {
	// Events, if set, lets a tool wait until outbox has what its run has reported.
	Events *journal.Journal

	artifacts pb.ArtifactServiceClient
	outputs   pb.OutputServiceClient
	timelines pb.TimelineServiceClient
	files     pb.FileServiceClient
	previews  pb.PreviewServiceClient
	granted   sync.Map // grant
}

// New returns a server that works through the mesh.
func New(mesh grpc.ClientConnInterface) *Server {
	return &Server{
		artifacts: pb.NewArtifactServiceClient(mesh), outputs: pb.NewOutputServiceClient(mesh),
		timelines: pb.NewTimelineServiceClient(mesh), files: pb.NewFileServiceClient(mesh), previews: pb.NewPreviewServiceClient(mesh),
	}
}

// List returns every tool.
func List() []Tool {
	const knownID = "An id from list_outputs or search_output. "
	return []Tool{
		define("list_outputs", "List the full outputs that are stored of this session's commands, newest first.", (*Server).listOutputs),
		define("search_output", "Find lines in the full output of this session's commands, ignoring colour codes. Use this instead of running a command again when its output was truncated.",
			(*Server).searchOutput,
			requiredText("query", "The text to find."),
			optional("id", "string", knownID+"By default, every command, newest first."),
			optional("regex", "boolean", "The query is an RE2 regular expression."),
			optional("ignore_case", "boolean", "Match either case."),
			optional("page", "string", "From the previous result, to go on.")),
		define("read_output", "Read part of a command's full output, including what was truncated.", (*Server).readOutput,
			optional("id", "string", knownID+"By default, the latest output."),
			optional("offset", "integer", "The first byte. A negative offset counts from the end."),
			optional("length", "integer", "In bytes; at most 24576, which is the default.")),
		define("show_document", "Show the user a file in the project, such as an HTML report, Markdown, an image or a video.", (*Server).showDocument,
			requiredText("path", "Absolute, or relative to the working directory."),
			optional("title", "string", "A few words on what it is.")),
		define("read_web_page", "Read the main content of a web page as Markdown. The user may be asked first.", (*Server).readWebPage,
			requiredText("url", "An http or https URL."),
			optional("offset", "integer", "From the previous result, to go on.")),
		define("notify_user", "Get the attention of the user, who may be away. Use it only when asked to, or when something cannot wait.",
			(*Server).notifyUser,
			requiredText("text", "A sentence or two.")),
	}
}

// CallTool runs a tool.
func (s *Server) CallTool(ctx context.Context, caller Caller, call Call) Result {
	text, err := s.run(ctx, use{caller, call})
	if err != nil {
		text = fault.From(err).Message
	}
	return Result{Content: []Content{{"text", text}}, IsError: err != nil}
}

func (s *Server) run(ctx context.Context, use use) (string, error) {
	if use.Run == nil {
		return "", fault.Rejected.New("Homebase's tools work only during a run.")
	}
	for _, tool := range List() {
		if tool.Name == use.Name {
			return tool.call(s, ctx, use)
		}
	}
	return "", fault.NotFound.New("Homebase has no tool %s.", use.Name)
}

func requiredText(name, description string) property {
	return property{Type: "string", Description: description, name: name, required: true}
}

func optional(name, kind, description string) property {
	return property{Type: kind, Description: description, name: name}
}

func define[Input any](name, description string, call func(*Server, context.Context, use, Input) (string, error), properties ...property) Tool {
	schema := Schema{Type: "object", Properties: map[string]property{}, Required: []string{}}
	for _, p := range properties {
		schema.Properties[p.name] = p
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return Tool{name, description, schema, func(s *Server, ctx context.Context, use use) (string, error) {
		var input Input
		if err := json.Unmarshal(use.Arguments, &input); err != nil && len(use.Arguments) > 0 {
			return "", fault.Invalid.New("The input does not fit the tool's schema: %v.", err)
		}
		return call(s, ctx, use, input)
	}}
}
