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
	switch l.Get("type").String() {
	case "assistant":
		if l.Get("isApiErrorMessage").Bool() {
			return Failure
		}
		if l.message.Get("model").String() != "<synthetic>" {
			return Response
		}
	case "attachment":
		mode := l.attachment.Get("commandMode").String()
		if l.queued() && byHuman(l.attachment) && !l.attachment.Get("isMeta").Bool() && (mode == "" || mode == "prompt") {
			return Steer
		}
	case "system":
		switch l.Get("subtype").String() {
		case "compact_boundary":
			return Compaction
		case "local_command":
			return markupKind(l.Text(), Silent)
		}
	case "user":
		return l.userKind()
	}
	return Silent
}

func (l *Line) userKind() Kind {
	switch text, source := l.Text(), l.Get("promptSource").String(); {
	case l.Get("isCompactSummary").Bool(), slices.ContainsFunc(l.Blocks, func(b Block) bool { return b.Type == "tool_result" }):
		return Silent
	case !byHuman(l.Object), source == "system":
		return Wake
	case l.Get("isMeta").Bool(), text == "":
		return Silent
	case l.Get("noCommandRan").Bool():
		return Setting
	case source != "" && !strings.Contains(text, "<command-name>"):
		return Prompt // Whatever it looks like.
	default:
		return markupKind(text, Prompt)
	}
}

// queued reports whether a line holds a message that arrived during a turn.
func (l *Line) queued() bool { return l.attachment.Get("type").String() == "queued_command" }

func byHuman(message Object) bool {
	kind := message.Get("origin").Object().Get("kind").String()
	return kind == "" || kind == "human"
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
	switch text := l.Text(); l.Kind {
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
	if l.Kind != Wake && (l.Kind == Steer || !l.queued()) {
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
