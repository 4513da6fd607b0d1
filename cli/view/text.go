package view

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/ansi"
)

const (
	shortIDLength = 8
	excerptLength = 100
)

// Prose removes terminal control codes from text that is only read.
func Prose(text string) string { return ansi.Strip(text) }

// Code spells out the control codes in text that may be run. Removing them would
// hide part of what the user allows.
func Code(text string) string { return escapeControls(text, `\x%02x`) }

func escapeControls(text, format string) string {
	if !strings.ContainsFunc(text, ansi.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if ansi.IsControl(r) {
			fmt.Fprintf(&escaped, format, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// OneLine is Code for a place that has no room for a line break.
func OneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(Code(text))
}

// Excerpt is the start of OneLine.
func Excerpt(text string) string {
	if start := fmt.Sprintf("%.*s", excerptLength, text); len(start) < len(text) {
		return OneLine(start) + "…"
	}
	return OneLine(text)
}

// List joins words for a sentence.
func List(words []string) string { return OneLine(strings.Join(words, ", ")) }

// ShortID is as much of an id as people need.
func ShortID(id string) string { return id[:min(len(id), shortIDLength)] }

// Moment is a time for a table, and empty if there is none.
func Moment(moment *timestamppb.Timestamp) string {
	if moment == nil {
		return ""
	}
	return moment.AsTime().Local().Format("Jan _2 15:04")
}

// Account names an agent, with its profile unless that is the default.
func Account(agent pb.Agent, profile string) string { return Name(agent) + prefixed("/", profile) }

// An Enum is an enum of the protos.
type Enum interface {
	~int32
	protoreflect.Enum
	fmt.Stringer
}

// Name turns PERMISSION_MODE_ACCEPT_EDITS into "accept-edits", and an unspecified
// value into "".
func Name[E Enum](value E) string {
	if value == 0 {
		return ""
	}
	prefix := strings.TrimSuffix(E(0).String(), "UNSPECIFIED")
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(value.String(), prefix)), "_", "-")
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}
