package transcript

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

const (
	// None stands for a line that the transcript does not have.
	None = -1
	// overlapBytes is how much of what was indexed is compared before indexing on.
	overlapBytes = 512
	maxLineBytes = 512 << 20
)

// An entry locates a line of the conversation. It points only backwards and never
// changes, so readers can share the entries while more are added.
type entry struct {
	uuid           string
	kind           Kind
	offset, length int64
	parent         int
	// sidechain is the first line of the subagent that it belongs to, or None.
	sidechain int
	// response is shared by the lines of one response of the model.
	response string
	answers  []answer
}

// An answer is a call's result, or the news that its background work has ended.
type answer struct {
	callID          string
	use             int
	failed, isFinal bool
	// pieces is set for a long text.
	pieces []piece
}

// An index knows where the lines of one transcript are.
type index struct {
	weight int // guarded by the lock of its Cache

	mu      sync.Mutex  // guards the rest
	file    fs.FileInfo // as it was when last indexed
	end     int64       // how far it is indexed
	overlap []byte      // the bytes before end
	entries []entry
	byUUID  map[string]int
	// uses has the latest line to make each call, since a model may repeat ids.
	uses map[string]int
}

// update indexes what has been added to the file, or all of it if it was replaced.
// It needs x.mu held, as do the methods below.
func (x *index) update(ctx context.Context, file *os.File) error {
	now, err := file.Stat()
	if err != nil {
		return err
	}
	same := x.file != nil && os.SameFile(x.file, now)
	if same && now.Size() == x.file.Size() && now.ModTime().Equal(x.file.ModTime()) {
		return nil
	}
	if grown := same && now.Size() > x.file.Size() && bytes.Equal(x.overlap, x.readOverlap(file)); !grown {
		x.end = 0
		x.entries = nil
		x.byUUID = map[string]int{}
		x.uses = map[string]int{}
	}

	x.file = nil // Until it is all indexed.
	start := x.end
	err = eachLine(io.NewSectionReader(file, start, now.Size()-start), func(raw []byte) bool {
		line := parse(raw)
		if line != nil && line.UUID != "" {
			x.add(line, raw)
		}
		// A last line that does not parse may still be being written.
		if line != nil || raw[len(raw)-1] == '\n' {
			x.end += int64(len(raw))
		}
		return ctx.Err() == nil
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	x.file = now
	x.overlap = x.readOverlap(file)
	return nil
}

func (x *index) readOverlap(file *os.File) []byte {
	overlap := make([]byte, min(overlapBytes, x.end))
	n, _ := file.ReadAt(overlap, x.end-int64(len(overlap))) // A short overlap matches no whole one.
	return overlap[:n]
}

// add takes the line that starts at x.end.
func (x *index) add(line *Line, raw []byte) {
	if _, repeated := x.byUUID[line.UUID]; repeated {
		return
	}
	at := len(x.entries)
	e := entry{uuid: line.UUID, kind: line.Kind, offset: x.end, length: int64(len(raw)), parent: x.parentOf(line), response: line.message.Get("id").String()}
	e.sidechain = x.sidechainOf(line, e.parent)
	addAnswer := func(a answer) {
		if use, ok := x.uses[a.callID]; ok {
			a.use = use
			e.answers = append(e.answers, a)
		}
	}
	for _, block := range line.Blocks {
		switch block.Type {
		case "tool_use":
			x.uses[block.CallID] = at
		case "tool_result":
			content := block.Get("content")
			addAnswer(answer{callID: block.CallID, failed: block.Get("is_error").Bool(), pieces: split(content, x.end+content.offsetIn(raw))})
		}
	}
	for callID := range line.Notifications() {
		addAnswer(answer{callID: callID, isFinal: true})
	}
	switch e.kind {
	case ShellCommand:
		x.uses[ShellCall] = at
	case ShellOutput:
		addAnswer(answer{callID: ShellCall})
	}
	x.entries = append(x.entries, e)
	x.byUUID[line.UUID] = at
}

func (x *index) parentOf(line *Line) int {
	id := cmp.Or(line.Get("parentUuid").String(), line.Get("logicalParentUuid").String())
	if parent, ok := x.byUUID[id]; ok {
		return parent
	}
	if id == "" && line.Kind != Compaction {
		return None
	}
	// Its parent was torn.
	sidechain := line.Get("isSidechain").Bool()
	parent := len(x.entries) - 1
	for parent != None && (x.entries[parent].sidechain != None) != sidechain {
		parent--
	}
	return parent
}

func (x *index) sidechainOf(line *Line, parent int) int {
	switch {
	case !line.Get("isSidechain").Bool():
		return None
	case parent != None && x.entries[parent].sidechain != None:
		return x.entries[parent].sidechain
	default:
		return len(x.entries)
	}
}

// eachLine passes on lines with their endings, until use returns
// false. A line is valid only during the call.
func eachLine(from io.Reader, use func(raw []byte) bool) error {
	var long []byte
	lines := bufio.NewReaderSize(from, 256<<10)
	for {
		raw, err := lines.ReadSlice('\n')
		if full := errors.Is(err, bufio.ErrBufferFull); full || len(long) > 0 {
			long = append(long, raw...)
			if len(long) > maxLineBytes {
				return fmt.Errorf("the transcript has a line of more than %d MiB", maxLineBytes>>20)
			}
			if full {
				continue
			}
			raw = long
			long = long[:0]
		}
		if len(raw) > 0 && !use(raw) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
