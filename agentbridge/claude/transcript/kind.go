package transcript

import (
	"cmp"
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
	// Memory is a line that the user had older versions remember, with "#".
	Memory
	// Blocked is all that is saved of a prompt that a hook refused: the reason and the prompt.
	Blocked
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
		case "informational":
			// It names no message, so one from a program could be one that Homebase has shown.
			if l.Get("preventContinuation").Bool() && !strings.HasPrefix(l.Get("entrypoint").String(), "sdk") {
				return Blocked
			}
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
	case source != "" && markupKind(text, Prompt) != SlashCommand:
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

// markupKind looks at both ends of a text, since a prompt may begin with the same words.
func markupKind(text string, otherwise Kind) Kind {
	text = strings.TrimSpace(text)
	madeOf := func(tags ...string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.HasPrefix(text, "<"+tag+">") }) &&
			slices.ContainsFunc(tags, func(tag string) bool { return strings.HasSuffix(text, "</"+tag+">") })
	}
	switch {
	case madeOf("command-name", "command-message", "command-args", "command-contents", "skill-format") && Tag(text, "command-name") != "":
		return SlashCommand
	case madeOf("local-command-stdout", "local-command-stderr"):
		return SlashOutput
	case madeOf("bash-input"):
		return ShellCommand
	case madeOf("bash-stdout", "bash-stderr", "bash-exit-code"):
		return ShellOutput
	case madeOf("user-memory-input"):
		return Memory
	case strings.HasPrefix(text, notificationTag) && strings.Contains(text, "</task-notification>"):
		return Wake
	case text == "[Request interrupted by user]", text == "[Request interrupted by user for tool use]":
		return Interruption
	default:
		return otherwise
	}
}

// Typed returns what the user typed to make this line.
func (l *Line) Typed() string {
	switch text := unwrapPastes(cmp.Or(l.Text(), l.WholeText())); l.Kind {
	case SlashCommand:
		return strings.TrimSpace(Tag(text, "command-name") + " " + outerTag(text, "command-args"))
	case ShellCommand:
		return "!" + outerTag(text, "bash-input")
	case Memory:
		return "# " + strings.TrimSpace(outerTag(text, "user-memory-input"))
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
