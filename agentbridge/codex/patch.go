package codex

import (
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// parsePatch reads the format of the model's apply_patch tool. That has no line numbers,
// and nothing of a file that it deletes.
func parsePatch(patch, directory string) *pb.FileChange {
	change := new(pb.FileChange)
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(directory, path)
	}
	kinds := map[string]pb.FileChangeKind{
		"*** Add File":    pb.FileChangeKind_FILE_CHANGE_KIND_ADD,
		"*** Update File": pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE,
		"*** Delete File": pb.FileChangeKind_FILE_CHANGE_KIND_DELETE,
	}
	var file *pb.FileDiff
	var body strings.Builder
	for line := range strings.Lines(patch) {
		marker, path, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ": ")
		kind, begins := kinds[marker]
		switch {
		case begins:
			file = &pb.FileDiff{Path: resolve(path), Kind: kind}
			change.Files = append(change.Files, file)
			body.Reset()
		case marker == "*** End Patch":
			file = nil
		case file == nil, marker == "*** End of File":
		case marker == "*** Move to":
			file.MovedTo = resolve(path)
		case file.GetKind() == pb.FileChangeKind_FILE_CHANGE_KIND_ADD:
			body.WriteString(strings.TrimPrefix(line, "+"))
			file.Diff = body.String()
		default:
			body.WriteString(line)
			file.Diff = body.String()
		}
	}
	for _, file := range change.GetFiles() {
		if file.GetKind() == pb.FileChangeKind_FILE_CHANGE_KIND_ADD {
			file.Diff = agent.Hunk("", file.GetDiff())
		}
	}
	return change
}
