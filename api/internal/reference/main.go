// Reference is the protoc plugin that writes docs/reference.md: the public methods and
// all that they carry, as the JSON codec spells it.
package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/types/pluginpb"
)

const introduction = `<!-- Code generated from api/homebase/v1 by "make generate". DO NOT EDIT. -->

# API reference

[API](api.md) says how to call these methods, and what their weights and keys mean. Any of them can give
INVALID_PARAMETERS or SERVICE_UNAVAILABLE, and any that stores can give DISK_FULL. Comments use the protos' names:
page_size is pageSize in JSON.`

// A page collects the types that its methods have named so far.
type page struct {
	*protogen.GeneratedFile
	messages map[string]*protogen.Message
	enums    map[string]*protogen.Enum
}

func main() {
	protogen.Options{}.Run(func(plugin *protogen.Plugin) error {
		plugin.SupportedFeatures = uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL)
		methods := publicMethods(plugin.Files)
		p := page{plugin.NewGeneratedFile("reference.md", ""), map[string]*protogen.Message{}, map[string]*protogen.Enum{}}
		p.P(introduction)
		p.index(methods)
		p.P("\n## Methods")
		for _, m := range methods {
			if err := checkErrors(m); err != nil {
				return err
			}
			p.method(m)
		}
		p.reasons(plugin.FilesByPath["homebase/v1/reason.proto"].Enums[0])
		p.P("\n## Messages")
		for _, name := range slices.Sorted(maps.Keys(p.messages)) {
			p.heading(name, p.messages[name].Comments)
			p.fields("Field", p.messages[name])
		}
		p.P("\n## Enums")
		for _, name := range slices.Sorted(maps.Keys(p.enums)) {
			p.heading(name, p.enums[name].Comments)
			p.values(p.enums[name])
		}
		return nil
	})
}

func (p page) heading(name string, comments protogen.CommentSet) {
	p.P("\n### ", name)
	for paragraph := range strings.SplitSeq(string(comments.Leading), "\n\n") {
		if paragraph != "" {
			p.P("\n", prose(paragraph))
		}
	}
}

func (p page) table(columns ...string) {
	p.P()
	p.row(columns...)
	p.P(strings.Repeat("|---", len(columns)), "|")
}

func (p page) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	p.P("| ", strings.Join(cells, " | "), " |")
}

// prose puts a comment on one line, where none of it is taken for markup.
func prose(comment string) string {
	spans := strings.Split(strings.Join(strings.Fields(comment), " "), "`")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "[", `\[`).Replace(spans[i])
	}
	return strings.Join(spans, "`")
}

func code(text any) string { return fmt.Sprintf("`%v`", text) }

func link(text, heading string) string {
	return fmt.Sprintf("[%s](#%s)", text, strings.ToLower(strings.ReplaceAll(heading, ".", "")))
}
