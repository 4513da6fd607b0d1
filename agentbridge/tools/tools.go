// Package tools is the catalogue of tools that Homebase gives to every agent. No
// tool takes a session or a worktree: each gets those of the run that calls it.
package tools

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// maxResultBytes is below what either agent would cut from a result.
const maxResultBytes = 24 << 10

// A Definition is what a model is told of a tool.
type Definition struct {
	Name, Description string
	// Schema is the JSON Schema of its input.
	Schema map[string]any

	call func(*Catalogue, context.Context, Use) (string, error)
}

// A Use is one call of a tool.
type Use struct {
	Name  string
	Input json.RawMessage
	Run   *agent.Run
	// Turn has the settings in force.
	Turn *pb.RunSpec
	// Deny and Ask are the user's own rules in the agent, as Claude spells them.
	Deny, Ask []string
}

// A Catalogue runs tools.
type Catalogue struct {
	artifacts pb.ArtifactServiceClient
	files     pb.FileServiceClient
	previews  pb.PreviewServiceClient
	granted   sync.Map // grant
}

// New returns a catalogue that works through the mesh.
func New(mesh grpc.ClientConnInterface) *Catalogue {
	return &Catalogue{artifacts: pb.NewArtifactServiceClient(mesh), files: pb.NewFileServiceClient(mesh), previews: pb.NewPreviewServiceClient(mesh)}
}

// Definitions returns every tool.
func Definitions() []Definition {
	const outputID = "An id from list_outputs. By default, the latest output."
	return []Definition{
		define("list_outputs", "List the full outputs that are stored of this session's commands, newest first.", (*Catalogue).listOutputs),
		define("search_output", "Find lines in a command's full output. Use this instead of running a command again when its output was truncated.",
			(*Catalogue).searchOutput,
			requiredText("query", "The text to find."),
			optional("id", "string", outputID),
			optional("regex", "boolean", "The query is an RE2 regular expression."),
			optional("ignore_case", "boolean", "Match either case."),
			optional("page", "string", "From the previous result, to go on.")),
		define("read_output", "Read part of a command's full output, including what was truncated.", (*Catalogue).readOutput,
			optional("id", "string", outputID),
			optional("offset", "integer", "The first byte. A negative offset counts from the end."),
			optional("length", "integer", "In bytes; at most 24576, which is the default.")),
		define("show_document", "Show the user a file in the project, such as an HTML report, Markdown, an image or a video.", (*Catalogue).showDocument,
			requiredText("path", "Absolute, or relative to the working directory."),
			optional("title", "string", "A few words on what it is.")),
		define("read_web_page", "Read the main content of a web page as Markdown. The user may be asked first.", (*Catalogue).readWebPage,
			requiredText("url", "An http or https URL."),
			optional("offset", "integer", "From the previous result, to go on.")),
		define("notify_user", "Get the attention of the user, who may be away. Use it only when asked to, or when something cannot wait.",
			(*Catalogue).notifyUser,
			requiredText("text", "A sentence or two.")),
	}
}

// Call runs a tool. Its result is for the model, also when it has failed.
func (c *Catalogue) Call(ctx context.Context, use Use) (result string, ok bool) {
	definitions := Definitions()
	i := slices.IndexFunc(definitions, func(d Definition) bool { return d.Name == use.Name })
	if i < 0 {
		return "Homebase has no tool " + use.Name + ".", false
	}
	result, err := definitions[i].call(c, ctx, use)
	if err != nil {
		return fault.From(err).Message, false
	}
	return result, true
}

type parameter struct {
	name, kind, description string
	required                bool
}

func requiredText(name, description string) parameter {
	return parameter{name, "string", description, true}
}

func optional(name, kind, description string) parameter {
	return parameter{name, kind, description, false}
}

func define[Input any](name, description string, call func(*Catalogue, context.Context, Use, Input) (string, error), parameters ...parameter) Definition {
	properties, needed := map[string]any{}, []string{}
	for _, p := range parameters {
		properties[p.name] = map[string]any{"type": p.kind, "description": p.description}
		if p.required {
			needed = append(needed, p.name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties, "required": needed}
	return Definition{name, description, schema, func(c *Catalogue, ctx context.Context, use Use) (string, error) {
		var input Input
		if err := json.Unmarshal(use.Input, &input); err != nil && len(use.Input) > 0 {
			return "", fault.Invalid.New("The input does not fit the tool's schema: %v.", err)
		}
		return call(c, ctx, use, input)
	}}
}
