package claude

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/output"
)

// resultSourceBytes covers the 30,000 characters that a result is made from.
const resultSourceBytes = 128 << 10

var elision = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\.\.\. \[\d+ characters truncated\] \.\.\.\n`) })

// emptiesOwnFile matches a redirection that reopens a command's output, which can
// erase it before we have looked.
var emptiesOwnFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^>]>|tee )\s*/dev/std(err|out)`) })

// A capture is what we have of a command's output. The conversation's lock guards
// it and the methods here.
type capture struct {
	output *agent.Output
	file   *taskFile
	// named is set once Claude has said that the file is this command's.
	named bool
	// crowded is set if anything else could have made a file meanwhile.
	crowded bool
}

// A commandResult is what Claude tells the model of a command's output. That is
// trimmed and re-encoded, and for a long failure, cut.
type commandResult struct {
	text string
	// ran is false if the result is not about output, as after a stop.
	ran           bool
	persistedPath string
	persistedSize int64
}

func (r commandResult) fits(file *taskFile) bool {
	printed := normalized(string(file.section(0, resultSourceBytes)))
	text, _, _ := strings.Cut(r.text, resetFootnote)
	if parts := elision().Split(text, 2); len(parts) == 2 {
		rest, ok := strings.CutPrefix(printed, normalized(parts[0]))
		return ok && strings.Contains(rest, normalized(parts[1]))
	}
	return printed == normalized(text)
}

// normalized drops what Claude may change on the way from a file to a result.
func normalized(text string) string {
	return strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || r == '\uFEFF' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

func (c *call) record() *agent.Output {
	if c.output == nil {
		c.output = c.run.Output(c.key, c.row.GetCommand().GetCommandLine())
	}
	return c.output
}

func (c *call) attach(file *taskFile) {
	c.file = file
	c.record().Follow(file)
}

// attachNamed gives a command the file of a task that Claude says is the command's.
func (c *conversation) attachNamed(call *call, taskID string) {
	if call.file == nil || call.file.id != taskID {
		file := c.folder.byID(taskID)
		if file == nil {
			return
		}
		call.attach(file)
	}
	call.named = true
}

// competitors returns the open calls that may make a file or be waiting for one.
func (c *conversation) competitors() (calls []*call) {
	for _, call := range c.calls {
		if isCommand := call.row.GetCommand() != nil; isCommand && !call.named || !isCommand && (call.background || call.thread != nil) {
			calls = append(calls, call)
		}
	}
	return calls
}

// attachOnly shows a lone command live. Claude names its file only after 3 s.
func (c *conversation) attachOnly() {
	calls := c.competitors()
	if len(calls) != 1 || calls[0].row.GetCommand() == nil || calls[0].file != nil {
		return
	}
	if file := c.folder.onlyRunning(); file != nil {
		calls[0].attach(file)
	}
}

// finishOutput completes a command's output. A file is the command's if Claude names it,
// if nothing else was running, or if it alone fits the result that the model got. Without
// one, the output is the result's text, marked as incomplete.
func (c *conversation) finishOutput(call *call, result commandResult) {
	if result.persistedPath != "" {
		id := strings.TrimSuffix(filepath.Base(result.persistedPath), filepath.Ext(result.persistedPath))
		c.attachNamed(call, id)
		if !call.named {
			if file, err := openTaskFile(id, result.persistedPath); err == nil {
				call.attach(file)
				call.named = true
			}
		}
	}
	sure := call.file != nil && (call.named || !call.crowded || result.ran && result.fits(call.file))
	if !sure && result.ran {
		if file := c.folder.byResult(result); file != nil {
			call.attach(file)
			sure = true
		}
	}
	if call.file == nil {
		c.folder.doubtAll() // One of them may be this command's.
		if !result.ran {
			return
		}
	}

	file := call.file
	if file != nil {
		file.foreground.Store(!call.returned)
	}
	doubtful := c.process.Exited() || emptiesOwnFile().MatchString(call.row.GetCommand().GetCommandLine())
	call.record().Finish(func(stored output.Progress) output.Ending {
		if !sure {
			return output.Ending{Aggregate: []byte(result.text), Replace: result.ran, Incomplete: true}
		}
		return outputEnding(file, stored, result, doubtful)
	})
}

// outputEnding is for an output whose file has been read as far as it could be stored.
func outputEnding(file *taskFile, stored output.Progress, result commandResult, doubtful bool) output.Ending {
	if !stored.Limited && !stored.Failed {
		incomplete := doubtful || stored.Stored < result.persistedSize || !file.intact()
		return output.Ending{Aggregate: []byte(result.text), TrueLength: result.persistedSize, Incomplete: incomplete}
	}
	// The file has truer ends than the result, which stops after 30,000 characters.
	ends, length := file.ends()
	whole := int64(len(ends)) == length && length >= result.persistedSize && !doubtful && !file.restarted
	replace := stored.Failed && int64(len(ends)) >= stored.Stored
	return output.Ending{Aggregate: ends, TrueLength: max(length, result.persistedSize), Replace: replace, Incomplete: !replace || !whole}
}
