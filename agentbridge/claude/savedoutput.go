package claude

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/claude/transcript"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// What Claude writes in a command's result besides its output.
const (
	exitHeading   = "Exit code "
	noOutput      = "(Bash completed with no output)"
	resetFootnote = "Shell cwd was reset to "
	previewTag    = "<persisted-output>"
	// marginBytes covers any heading and footnote.
	marginBytes = 4 << 10
)

// cutMarker matches what this and older versions leave where they cut a result.
var cutMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\.\. \[\d+ (characters|lines) truncated\]`) })

// pointToOutput gives a row the output that it cannot hold itself: a command's, or
// a tool's that Claude moved to a side file.
func (c *savedCall) pointToOutput(row *pb.Row) {
	if !c.isCommand() && c.sideFile() == "" {
		return
	}
	output, complete := c.openKept()
	if output == nil {
		if command := row.GetCommand(); command != nil && (c.inBackground() || c.state() == agent.Interrupted) {
			command.OutputNotice = outputGone().Error()
		}
		return
	}
	defer output.Close()
	source := c.source()
	source.ByteLength = output.Size()
	source.CapturedComplete = complete && !emptiesOwnFile().MatchString(row.GetCommand().GetCommandLine())
	api.SetSavedOutput(row, source)
	if tool := row.GetToolCall(); tool != nil {
		tool.Truncated = true
	}
}

// openOutput opens what a pointer names. It gives fs.ErrNotExist if that is gone.
func (t openTranscript) openOutput(pointer *pb.ProtocolOutput) (*agent.SavedOutput, error) {
	lines, ok := t.FindCall(pointer.GetTurnId(), pointer.GetItemId())
	if !ok {
		return nil, fs.ErrNotExist
	}
	use, err := t.Line(lines.Use)
	if err != nil {
		return nil, err
	}
	if text, failed := t.LongResult(lines); text != nil && use.Block(lines.ID).Get("name").String() == "Bash" {
		return &agent.SavedOutput{SectionReader: printedPart(text, failed), Closer: io.NopCloser(nil)}, nil
	}
	call, err := t.readCall(use, lines)
	if err != nil {
		return nil, err
	}
	if call.isCommand() || call.sideFile() != "" {
		// A preview must not pass for a side file that has gone since the import.
		output, complete := call.openKept()
		if output != nil && (complete || output.Size() == pointer.GetByteLength()) {
			return output, nil
		}
		if output != nil {
			_ = output.Close()
		}
	} else if whole := agent.Whole(call.row()); whole != "" {
		return agent.SavedText(whole), nil
	}
	return nil, fs.ErrNotExist
}

// openKept returns as much of an output as Claude kept, or nil if the result is not
// about output. A background command's is in a temporary file, and so not kept.
func (c *savedCall) openKept() (output *agent.SavedOutput, complete bool) {
	if name := c.sideFile(); name != "" {
		if output, err := openSideFile(c.in.folder, name); err == nil {
			size, printed := output.Size(), c.outcome.Get("persistedOutputSize").Int()
			return output, !c.interrupted && (size == printed || printed == 0 && size < persistedLimit)
		}
		return agent.SavedText(cmp.Or(c.outcome.Get("stdout").String(), c.text)), false
	}
	if c.Result == transcript.None || c.inBackground() || c.failed && !strings.HasPrefix(c.text, exitHeading) {
		return nil, false
	}
	output = agent.SavedText(c.text)
	output.SectionReader = printedPart(output.SectionReader, c.failed)
	cut := strings.Contains(c.text, " truncated]") && cutMarker().MatchString(c.text)
	// Claude turns an output that is an image into blocks.
	plain := c.shellCommand != "" || c.content.IsString()
	return output, plain && !cut && !c.interrupted
}

// sideFile returns the name of the file that has a long result, or "".
func (c *savedCall) sideFile() string {
	path := c.outcome.Get("persistedOutputPath").String()
	if path == "" && strings.HasPrefix(c.text, previewTag) {
		_, rest, _ := strings.Cut(c.text, " saved to: ")
		path, _, _ = strings.Cut(rest, "\n")
	}
	// Only the name counts: the folder may have moved, and a command can print any path.
	_, name := filepath.Split(path)
	return name
}

// openSideFile opens nothing outside the conversation's folder, also by way of a link.
func openSideFile(folder, name string) (*agent.SavedOutput, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Join("tool-results", name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("not a regular file"), file.Close())
	}
	return &agent.SavedOutput{SectionReader: io.NewSectionReader(file, 0, info.Size()), Closer: file}, nil
}

// printedPart takes Claude's own words off a command's result.
func printedPart(result *io.SectionReader, failed bool) *io.SectionReader {
	margin := func(offset int64) []byte {
		text := make([]byte, marginBytes)
		n, _ := result.ReadAt(text, offset) // A fault shows when the output itself is read.
		return text[:n]
	}
	start, end := int64(0), result.Size()
	tail := margin(max(0, end-marginBytes))
	if lastLine := bytes.LastIndexByte(tail, '\n') + 1; bytes.HasPrefix(tail[lastLine:], []byte(resetFootnote)) {
		end -= int64(len(tail) - max(0, lastLine-1))
	}
	if failed {
		heading, _, _ := bytes.Cut(margin(0), []byte("\n"))
		start = min(end, int64(len(heading)+1))
	} else if string(tail) == noOutput {
		end = 0
	}
	return io.NewSectionReader(result, start, end-start)
}

type closers []io.Closer

func (all closers) Close() (err error) {
	for _, closer := range all {
		err = errors.Join(err, closer.Close())
	}
	return err
}
