// Typescript writes the web client's types for the public methods, as the JSON codec
// spells their messages, and the table of agents.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// declarations holds the types that the methods have needed so far, by name.
type declarations map[string]string

func main() {
	var unary, streams strings.Builder
	declared := declarations{"Reason": reasons()}
	for _, method := range api.Public() {
		table := &unary
		if method.IsStreamingServer() {
			table = &streams
		}
		fmt.Fprintf(table, "  %q: { params: %s; result: %s };\n", method.Public.GetName(), declared.message(method.Input()), declared.message(method.Output()))
	}
	out := fmt.Appendf(nil, "// Code generated from api/homebase/v1 by `make generate`. DO NOT EDIT.\n\nexport interface Calls {\n%s}\n\nexport interface Streams {\n%s}\n", &unary, &streams)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		out = append(out, "\n"+declared[name]...)
	}
	out = append(out, agents()...)
	if err := os.WriteFile(os.Args[1], out, 0o644); err != nil {
		log.Fatal(err)
	}
}

// agents lets the page name agents and offer their modes without starting any.
func agents() string {
	described := registry.All()
	slices.SortFunc(described, func(a, b *registry.Agent) int { return strings.Compare(a.Title, b.Title) })
	var table strings.Builder
	for _, agent := range described {
		modes := strings.ReplaceAll(fmt.Sprintf("%q", agent.Modes), " ", ", ")
		fmt.Fprintf(&table, "  { id: %q, name: %q, title: %q, modes: %s, windowAffixes: %q },\n", agent.ID, agent.Name, agent.Title, modes, agent.WindowAffixes)
	}
	return `
export interface AgentDescriptor {
  id: Agent;
  name: string;
  title: string;
  modes: PermissionMode[];
  windowAffixes: string;
}

export const agents: readonly [AgentDescriptor, ...AgentDescriptor[]] = [
` + table.String() + "];\n"
}

func (d declarations) message(message protoreflect.MessageDescriptor) (name string) {
	if message.FullName() == "google.protobuf.Timestamp" {
		return "string"
	}
	name = string(message.Name())
	if _, seen := d[name]; seen {
		return name
	}
	d[name] = "" // A message may contain itself.
	var fields strings.Builder
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		spelling := "  %s: %s;\n"
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			spelling = "  %s?: %s;\n"
		} else if field.HasPresence() {
			spelling = "  %s: %s | null;\n"
		}
		fmt.Fprintf(&fields, spelling, field.JSONName(), d.field(field))
	}
	d[name] = fmt.Sprintf("export interface %s {\n%s}\n", name, &fields)
	return name
}

func (d declarations) field(field protoreflect.FieldDescriptor) string {
	switch {
	case field.IsMap():
		return "Record<string, " + d.value(field.MapValue()) + ">"
	case field.IsList():
		return d.value(field) + "[]"
	default:
		return d.value(field)
	}
}

func (d declarations) value(field protoreflect.FieldDescriptor) string {
	switch field.Kind() {
	case protoreflect.MessageKind:
		return d.message(field.Message())
	case protoreflect.EnumKind:
		return d.enum(field.Enum())
	case protoreflect.BoolKind:
		return "boolean"
	case protoreflect.StringKind, protoreflect.BytesKind:
		return "string"
	default:
		return "number"
	}
}

func (d declarations) enum(enum protoreflect.EnumDescriptor) (name string) {
	name = string(enum.Name())
	var values strings.Builder
	for i := range enum.Values().Len() {
		fmt.Fprintf(&values, "\n  | %q", enum.Values().Get(i).Name())
	}
	d[name] = fmt.Sprintf("export type %s =%s;\n", name, &values)
	return name
}

// reasons declares the errors' reasons, which are spelled without their enum's prefix.
func reasons() string {
	var words strings.Builder
	values := pb.Reason(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		fmt.Fprintf(&words, "\n  | %q", strings.TrimPrefix(string(values.Get(i).Name()), "REASON_"))
	}
	return fmt.Sprintf("export type Reason =%s;\n", &words)
}
