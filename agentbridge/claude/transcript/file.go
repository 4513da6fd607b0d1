package transcript

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
)

// ErrChanged is the error of a transcript that was rewritten while it was open.
var ErrChanged = errors.New("the transcript changed while it was being read")

// A File is a transcript as far as it went when it was opened. Its lines are named
// by numbers that count only those of the conversation.
type File struct {
	file    *os.File
	entries []entry

	mu     *sync.Mutex
	byUUID map[string]int // may have later lines too
}

// A Call is a use of a tool, with the lines that tell of it.
type Call struct {
	ID string
	// End reports on background work. It and Result may be None.
	Use, Result, End int
}

// Close implements io.Closer.
func (f *File) Close() error { return f.file.Close() }

// Kind returns a line's kind without reading it.
func (f *File) Kind(at int) Kind { return f.entries[at].kind }

// UUID returns a line's id without reading it.
func (f *File) UUID(at int) string { return f.entries[at].uuid }

// Line reads one line.
func (f *File) Line(at int) (*Line, error) {
	e := f.entries[at]
	raw := make([]byte, e.length)
	if _, err := f.file.ReadAt(raw, e.offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if line := parse(raw); line != nil && line.UUID == e.uuid {
		return line, nil
	}
	return nil, ErrChanged
}

// Branch returns the lines that have something to show, in order, without those
// that a rewind left behind. Like Claude, it follows the branch written last. It leaves
// out subagents' lines.
func (f *File) Branch() []int { return f.branchTo(f.lastOf(None)) }

// SubagentBranch is Branch for a subagent's own transcript.
func (f *File) SubagentBranch() []int { return f.branchTo(len(f.entries) - 1) }

// Sidechains returns the first line of each subagent that Claude 1 wrote among its
// parent's lines.
func (f *File) Sidechains() (firsts []int) {
	for at, e := range f.entries {
		if e.sidechain == at {
			firsts = append(firsts, at)
		}
	}
	return firsts
}

// Sidechain is Branch for one of Sidechains.
func (f *File) Sidechain(first int) []int { return f.branchTo(f.lastOf(first)) }

func (f *File) lastOf(sidechain int) int {
	last := len(f.entries) - 1
	for last != None && f.entries[last].sidechain != sidechain {
		last--
	}
	return last
}

func (f *File) branchTo(last int) (lines []int) {
	chained, responses := make([]bool, len(f.entries)), map[string]bool{}
	for at := last; at != None; at = f.entries[at].parent {
		chained[at] = true
		responses[f.entries[at].response] = true
	}
	for at, e := range f.entries {
		// Parallel calls fork the chain, and what follows a compaction may go on from
		// the lines before it.
		sibling := e.response != "" && responses[e.response] || e.kind == Compaction && e.parent != None && chained[e.parent]
		if e.kind != Silent && (chained[at] || sibling) {
			lines = append(lines, at)
		}
	}
	return lines
}

// Calls returns a function that completes a call from the line that makes it.
func (f *File) Calls() func(use int, id string) Call {
	answered := map[Call]Call{}
	find := func(use int, id string) Call {
		bare := Call{id, use, None, None}
		if call, ok := answered[bare]; ok {
			return call
		}
		return bare
	}
	for at, e := range f.entries {
		for _, a := range e.answers {
			call := find(a.use, a.callID)
			if a.isFinal {
				call.End = at
			} else if call.Result == None {
				call.Result = at
			}
			answered[Call{a.callID, a.use, None, None}] = call
		}
	}
	return find
}

// FindCall returns a call, without its End, from the id of the line that has its
// result or, if there is none, of the line that makes it.
func (f *File) FindCall(uuid, id string) (Call, bool) {
	f.mu.Lock()
	at, ok := f.byUUID[uuid]
	f.mu.Unlock()
	if !ok || at >= len(f.entries) {
		return Call{}, false
	}
	if a := f.result(at, id); a != nil {
		return Call{id, a.use, at, None}, true
	}
	return Call{id, at, None, None}, true
}

// LongResult returns a call's result without reading its line, or nil unless that
// is a long text.
func (f *File) LongResult(call Call) (text *io.SectionReader, failed bool) {
	a := f.result(call.Result, call.ID)
	if a == nil || a.pieces == nil {
		return nil, false
	}
	return io.NewSectionReader(longText{f.file, a.pieces}, 0, a.pieces[len(a.pieces)-1].decoded), a.failed
}

func (f *File) result(at int, id string) *answer {
	if at == None {
		return nil
	}
	answers := f.entries[at].answers
	if i := slices.IndexFunc(answers, func(a answer) bool { return a.callID == id && !a.isFinal }); i >= 0 {
		return &answers[i]
	}
	return nil
}
