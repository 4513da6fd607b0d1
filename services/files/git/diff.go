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
	"github.com/homebase/homebase/internal/fault"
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
}

// Diff returns the changes that a request asks for.
func (r Repository) Diff(ctx context.Context, scope confine.Scope, request *pb.GetGitDiffRequest) (*pb.GetGitDiffResponse, error) {
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	d := &diff{new(pb.GetGitDiffResponse), scope, maxFileDiffBytes, maxDiffBytes}
	paths := []string{"--"}
	if request.GetPath() != "" {
		d.fileRoom = maxDiffBytes
		paths = append(paths, ":(literal)"+request.GetPath())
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
		if !d.add(toFileDiff(files[0], hunks.String())) {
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

func toFileDiff(file *gitdiff.File, hunks string) *pb.FileDiff {
	described := &pb.FileDiff{Path: cmp.Or(file.OldName, file.NewName), Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: hunks, Binary: file.IsBinary}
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
	if target, err := os.Readlink(filepath.Join(d.scope.Root, path)); err == nil {
		described.Diff = additionHunk([]byte(target))
		return described
	}
	file, err := d.scope.OpenFile(path)
	if err != nil {
		described.Truncated = true // A secret, say, or a repository of its own.
		return described
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(min(d.fileRoom, d.room))+1))
	described.Binary = content.IsBinary(start)
	if !described.GetBinary() && len(start) > 0 {
		described.Diff = additionHunk(start)
	}
	return described
}

func additionHunk(whole []byte) string {
	var body strings.Builder
	count := 0
	for line := range bytes.Lines(whole) {
		body.WriteString("+")
		body.Write(line)
		count++
	}
	if !bytes.HasSuffix(whole, []byte("\n")) {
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
	if hunks := file.GetDiff(); len(hunks) > room {
		file.Diff = hunks[:strings.LastIndexByte(hunks[:room], '\n')+1]
		file.Truncated = true
	}
	file.Path = validUTF8(file.GetPath())
	file.MovedTo = validUTF8(file.GetMovedTo())
	file.Diff = strings.Clone(validUTF8(file.GetDiff())) // Or it would keep what was cut off in memory.
	d.Files = append(d.Files, file)
	d.room = max(0, d.room-len(file.GetDiff()))
	return true
}

func (d *diff) isSecret(path string) bool {
	return d.scope.Secrets.Hold(filepath.Join(d.scope.Root, path))
}
