package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/charset"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/filename"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/content"
)

const (
	maxFileDiffBytes = 256 << 10
	maxDiffBytes     = 8 << 20
)

// A diff collects files within its limits.
type diff struct {
	*pb.GetGitDiffResponse
	scope confine.Scope
	// fileRoom is how many bytes one file's hunks may have, and room how many are left for all.
	fileRoom, room int
	// encoding is the label of the files' encoding.
	encoding string
	// compareBinary fills in the diff of a file that is text though Git takes it for binary.
	compareBinary func(header *gitdiff.File, file *pb.FileDiff)
}

// Diff returns the changes that a request asks for.
func (r Repository) Diff(ctx context.Context, scope confine.Scope, request *pb.GetGitDiffRequest) (*pb.GetGitDiffResponse, error) {
	if err := checkEncoding(request.GetDecodeAs()); err != nil {
		return nil, err
	}
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	d := &diff{GetGitDiffResponse: new(pb.GetGitDiffResponse), scope: scope, fileRoom: maxFileDiffBytes, room: maxDiffBytes, encoding: request.GetDecodeAs()}
	wide := &wideText{repository: r, diff: d, committed: request.GetScope() == pb.DiffScope_DIFF_SCOPE_BRANCH}
	d.compareBinary = func(header *gitdiff.File, file *pb.FileDiff) { wide.compare(ctx, header, file) }
	paths := []string{"--"}
	if request.GetPath() != "" {
		d.fileRoom = maxDiffBytes
		paths = append(paths, ":(literal)"+filename.Unescape(request.GetPath()))
	}
	// Plumbing, because `git diff` refreshes the index, under a lock, whatever it is
	// told.
	patch := func(command string, trees ...string) error {
		args := append([]string{command, "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--submodule=short", ignoreSubmoduleFiles}, trees...)
		return r.stream(ctx, nil, append(args, paths...), d.readPatch)
	}

	if request.GetScope() == pb.DiffScope_DIFF_SCOPE_BRANCH {
		base, fork, err := r.forkPoint(ctx, request.GetBase())
		if err != nil {
			return nil, err
		}
		d.Base = base
		return d.GetGitDiffResponse, patch("diff-tree", fork, "HEAD")
	}

	head, err := r.commit(ctx, "HEAD")
	if err == nil && head == "" {
		head, err = r.line(ctx, "hash-object", "-t", "tree", os.DevNull) // Nothing is committed yet.
	}
	if err == nil {
		err = patch("diff-index", head)
	}
	if err != nil {
		return nil, err
	}
	untracked, err := r.Paths(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, paths...)...)
	for _, path := range untracked {
		if !d.add(d.untracked(path)) {
			break
		}
	}
	return d.GetGitDiffResponse, err
}

// checkEncoding refuses one in which Git's own part of a patch could not be read.
func checkEncoding(label string) error {
	const syntax = "@@ -1 +1 @@\n"
	text, err := charset.Decode([]byte(syntax), label)
	if err == nil && text.Content != syntax {
		return fault.Invalid.New("A diff cannot be read as %s, in which Git finds no lines.", text.Encoding)
	}
	return err
}

// commit returns "" for a name that is none.
func (r Repository) commit(ctx context.Context, name string) (string, error) {
	return r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

func (r Repository) forkPoint(ctx context.Context, chosen string) (base, fork string, err error) {
	candidates := []string{"origin/HEAD", "main", "master"}
	if chosen != "" {
		candidates = []string{chosen}
	}
	for _, base := range candidates {
		id, err := r.commit(ctx, base)
		if err == nil && id != "" {
			fork, err = r.line(ctx, "merge-base", id, "HEAD")
		}
		if err != nil || fork != "" {
			return base, fork, err
		}
	}
	return "", "", fault.Rejected.Because(reason.NoBase, "This branch has no history in common with %s. Name its base.", strings.Join(candidates, " or "))
}

// readPatch holds no more of a patch than the limits let through.
func (d *diff) readPatch(patch io.Reader) error {
	var header, hunks bytes.Buffer
	flush := func() error {
		if header.Len() == 0 {
			return nil
		}
		files, _, err := gitdiff.Parse(&header)
		if err != nil || len(files) != 1 {
			return fmt.Errorf("read the header of a diff: %w", cmp.Or(err, io.ErrUnexpectedEOF))
		}
		text, err := charset.Decode(hunks.Bytes(), d.encoding)
		if err != nil {
			return err
		}
		file := toFileDiff(files[0], text)
		file.Truncated = hunks.Len() > d.fileRoom
		if file.GetBinary() {
			d.compareBinary(files[0], file)
		}
		if !d.add(file) {
			return errEnough
		}
		hunks.Reset()
		return nil
	}
	lines := bufio.NewReaderSize(patch, 64<<10)
	for startsLine := true; ; {
		piece, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return flush()
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if startsLine && bytes.HasPrefix(piece, []byte("diff --git ")) {
			if err := flush(); err != nil {
				return err
			}
		}
		switch {
		case hunks.Len() == 0 && !bytes.HasPrefix(piece, []byte("@@ ")):
			header.Write(piece)
		case hunks.Len() <= d.fileRoom:
			hunks.Write(piece)
		}
		startsLine = err == nil
	}
}

func toFileDiff(file *gitdiff.File, hunks charset.Text) *pb.FileDiff {
	described := &pb.FileDiff{
		Path: cmp.Or(file.OldName, file.NewName), Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE,
		Diff: hunks.Content, Lossy: hunks.Lossy, Binary: file.IsBinary,
	}
	switch {
	case file.IsNew:
		described.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
	case file.IsDelete:
		described.Kind = pb.FileChangeKind_FILE_CHANGE_KIND_DELETE
	case file.IsRename:
		described.MovedTo = file.NewName
	}
	return described
}

// untracked shows a file as Git would once it is added.
func (d *diff) untracked(path string) *pb.FileDiff {
	described := &pb.FileDiff{Path: path, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_ADD}
	room := min(d.fileRoom, d.room)
	start, err := d.readStart(path, room+1)
	var text charset.Text
	if err == nil {
		text, err = charset.Decode(start, d.encoding)
	}
	switch {
	case err != nil:
		described.Truncated = true // A secret, say, or a repository of its own.
		return described
	case content.IsBinary(text.Content):
		described.Binary = true
		return described
	case len(start) > room:
		described.Truncated = true
		text.Content = wholeLines(text.Content)
	}
	if text.Content != "" {
		described.Diff = additionHunk(text.Content)
		described.Lossy = text.Lossy
	}
	return described
}

// readStart returns the first bytes of a file, or where a symbolic link points.
func (d *diff) readStart(path string, limit int) ([]byte, error) {
	if target, err := os.Readlink(filepath.Join(d.scope.Root, path)); err == nil {
		return []byte(target), nil
	}
	file, err := d.scope.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

func wholeLines(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }

func additionHunk(whole string) string {
	var body strings.Builder
	count := 0
	for line := range strings.Lines(whole) {
		body.WriteString("+")
		body.WriteString(line)
		count++
	}
	if !strings.HasSuffix(whole, "\n") {
		body.WriteString("\n\\ No newline at end of file\n")
	}
	return fmt.Sprintf("@@ -0,0 +1,%d @@\n%s", count, &body)
}

// add reports whether there is room for more files.
func (d *diff) add(file *pb.FileDiff) bool {
	if len(d.GetFiles()) == maxFiles {
		d.Truncated = true
		return false
	}
	room := min(d.fileRoom, d.room)
	// Someone may keep their home folder in Git, sign-ins and all.
	if d.isSecret(file.GetPath()) || file.GetMovedTo() != "" && d.isSecret(file.GetMovedTo()) {
		room = 0
		file.Truncated = true
	}
	if hunks := file.GetDiff(); file.GetTruncated() || len(hunks) > room {
		file.Diff = strings.Clone(wholeLines(hunks[:min(len(hunks), room)])) // Or it would keep what was cut off in memory.
		file.Truncated = true
		// The cut itself may have split a character.
		file.Lossy = file.GetLossy() && strings.Contains(file.GetDiff(), "\uFFFD")
	}
	file.Path = filename.Escape(file.GetPath())
	file.MovedTo = filename.Escape(file.GetMovedTo())
	d.Files = append(d.Files, file)
	d.room = max(0, d.room-len(file.GetDiff()))
	return true
}

func (d *diff) isSecret(path string) bool {
	return d.scope.Secrets.Hold(filepath.Join(d.scope.Root, path))
}
