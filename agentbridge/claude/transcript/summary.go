package transcript

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// tailBytes is how far back a title is looked for. Claude repeats it as the file
// grows.
const tailBytes = 256 << 10

// A Summary is what a list shows of a transcript.
type Summary struct {
	// Title is empty if the user typed nothing, as in a subagent's transcript.
	Title string
	// Directory is where the conversation began.
	Directory string
	UpdatedAt time.Time
}

// Folder returns the folder that has a transcript's side files and subagents.
func Folder(path string) string { return strings.TrimSuffix(path, ".jsonl") }

// Summarize reads only the start and the end of a transcript.
func Summarize(path string) (summary Summary, err error) {
	file, info, err := open(path)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	summary.UpdatedAt = info.ModTime()

	var named, prompt, command string
	err = eachLine(io.NewSectionReader(file, 0, info.Size()), func(raw []byte) bool {
		line := parse(raw)
		if line == nil {
			return true
		}
		named = cmp.Or(line.Get("customTitle").String(), named)
		summary.Directory = cmp.Or(summary.Directory, line.Get("cwd").String())
		if line.Get("isSidechain").Bool() {
			return true
		}
		switch line.Kind {
		case Prompt:
			prompt = line.Typed()
		case SlashCommand, ShellCommand, Memory:
			// One that starts the work says more than a /model before it.
			command = line.Typed()
		}
		return line.Kind != Prompt && (line.Kind != Response || command == "")
	})
	if err != nil {
		return summary, err
	}
	named = cmp.Or(titleBeside(path), named)
	err = eachLine(tail(file, info), func(raw []byte) bool {
		named = cmp.Or(customTitle(raw), named)
		return true
	})
	if typed := cmp.Or(prompt, command); typed != "" {
		summary.Title = cmp.Or(named, typed)
	}
	return summary, err
}

// SavedTotals returns the tokens by model from which a process that resumes a transcript
// goes on counting. It reads only the end, and returns nil if they are not there.
func SavedTotals(path string) (totals Value, err error) {
	file, info, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = eachLine(tail(file, info), func(raw []byte) bool {
		if fields := Value(raw).Object(); fields.Get("type").String() == "cost-state" {
			totals = bytes.Clone(fields.Get("modelUsage"))
		}
		return true
	})
	return totals, err
}

func tail(file *os.File, info os.FileInfo) io.Reader {
	return io.NewSectionReader(file, max(0, info.Size()-tailBytes), tailBytes)
}

func titleBeside(path string) string {
	raw, _ := os.ReadFile(filepath.Join(Folder(path), "custom-title.json")) // Most have none.
	return customTitle(raw)
}

func customTitle(raw Value) string { return raw.Object().Get("customTitle").String() }
