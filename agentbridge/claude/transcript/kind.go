package transcript

import (
	"slices"
	"strings"
)

// A Kind is what a line means for the conversation. Claude writes many things in
// the user's role that the user did not type.
type Kind uint8

// The kinds.
const (
	// Silent has nothing of its own to show. A tool's result belongs to its call.
	Silent Kind = iota
	// Prompt is a message that the user typed.
	Prompt
	// Steer is a message that joined a turn in progress.
	Steer
	// SlashCommand is one that the user typed, and SlashOutput what it printed.
	SlashCommand
	SlashOutput
	// Setting stands for a change that a client made through the protocol.
	Setting
	// ShellCommand is one that the user ran with "!", and ShellOutput its result.
	ShellCommand
	ShellOutput
	// Wake begins a turn that nobody asked for, as when background work ends.
	Wake
	// Response is the model's.
	Response
	// Failure ends a turn that the model's provider failed.
	Failure
	// Interruption ends a turn that the user stopped.
	Interruption
	// Compaction stands where the history was summarised for the model.
	Compaction
)

// ShellCall is the call id of a ShellCommand, which has none of its own.
const ShellCall = "shell"

const notificationTag = "<task-notification>"

func (l *Line) kind() Kind {
	switch l.Type {
	case "assistant":
		if l.IsAPIErrorMessage {
			return Failure
		}
		if l.Message.Model != "<synthetic>" {
			return Response
		}
	case "attachment":
		queued := l.Attachment
		if queued.Type == "queued_command" && queued.Origin.human() && !queued.IsMeta && (queued.CommandMode == "" || queued.CommandMode == "prompt") {
			return Steer
		}
	case "system":
		if l.Subtype == "compact_boundary" {
			return Compaction
		}
		if l.Subtype == "local_command" {
			return markupKind(l.Text(), Silent)
		}
	case "user":
		return l.userKind()
	}
	return Silent
}

func (l *Line) userKind() Kind {
	switch {
	case l.IsCompactSummary, slices.ContainsFunc(l.Message.Content, func(b Block) bool { return b.Type == "tool_result" }):
		return Silent
	case !l.Origin.human(), l.PromptSource == "system":
		return Wake
	case l.IsMeta, l.Text() == "":
		return Silent
	case l.NoCommandRan:
		return Setting
	case l.PromptSource != "" && !strings.Contains(l.Text(), "<command-name>"):
		return Prompt // Whatever it looks like.
	default:
		return markupKind(l.Text(), Prompt)
	}
}

func markupKind(text string, otherwise Kind) Kind {
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	switch {
	case starts("<command-name>", "<command-message>"):
		return SlashCommand
	case starts("<local-command-stdout>", "<local-command-stderr>"):
		return SlashOutput
	case starts("<bash-input>"):
		return ShellCommand
	case starts("<bash-stdout>", "<bash-stderr>"):
		return ShellOutput
	case starts(notificationTag):
		return Wake
	case starts("[Request interrupted by user"):
		return Interruption
	default:
		return otherwise
	}
}

// Typed returns what the user typed to make this line.
func (l *Line) Typed() string {
	switch text := l.Text(); l.kind() {
	case SlashCommand:
		return strings.TrimSpace(Tag(text, "command-name") + " " + Tag(text, "command-args"))
	case ShellCommand:
		return "!" + Tag(text, "bash-input")
	default:
		return text
	}
}

// Notifications returns what a line reports of background work that has ended, by
// the id of the call that began it.
func (l *Line) Notifications() map[string]string {
	kind := l.kind()
	if kind != Wake && (kind == Steer || l.Attachment.Type != "queued_command") {
		return nil
	}
	reports := map[string]string{}
	for report := range strings.SplitSeq(l.Text(), notificationTag) {
		if id := Tag(report, "tool-use-id"); id != "" {
			reports[strings.Clone(id)] = report
		}
	}
	return reports
}
