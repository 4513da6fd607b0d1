// Reasons is the protoc plugin that writes package reason from the Reason enum.
package main

import (
	"errors"
	"strconv"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/pluginpb"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

const introduction = `// Code generated from api/homebase/v1/reason.proto by "make generate". DO NOT EDIT.

// Package reason names every way in which a call or a run can fail.
package reason

// A Reason is a stable word for programs, spelled as on the wire.
type Reason string
`

var initialisms = strings.NewReplacer("Id_", "ID", "Url_", "URL", "Json_", "JSON", "Html_", "HTML", "Ffmpeg_", "FFmpeg", "_", "")

func main() {
	protogen.Options{}.Run(func(plugin *protogen.Plugin) error {
		plugin.SupportedFeatures = uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL)
		file, ok := plugin.FilesByPath["homebase/v1/reason.proto"]
		if !ok {
			return errors.New("reason.proto is not among the files")
		}
		out := plugin.NewGeneratedFile("reason.go", "")
		out.P(introduction)
		out.P("// The reasons.\nconst (")
		var temporary []string
		for _, value := range file.Enums[0].Values[1:] {
			word := strings.TrimPrefix(string(value.Desc.Name()), "REASON_")
			out.P(value.Comments.Leading, goName(word), " Reason = ", strconv.Quote(word))
			if proto.GetExtension(value.Desc.Options(), pb.E_Temporary).(bool) {
				temporary = append(temporary, goName(word))
			}
		}
		out.P(")\n")
		out.P("// Temporary reports whether the same call may succeed later.")
		out.P("func (r Reason) Temporary() bool {\nswitch r {\ncase ", strings.Join(temporary, ",\n"), ":\nreturn true\ndefault:\nreturn false\n}\n}")
		return nil
	})
}

// goName turns OPERATION_ID_REUSED into OperationIDReused.
func goName(word string) string {
	var name strings.Builder
	for part := range strings.SplitSeq(word, "_") {
		name.WriteString(part[:1] + strings.ToLower(part[1:]) + "_")
	}
	return initialisms.Replace(name.String())
}
