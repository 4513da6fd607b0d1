package api

import (
	"cmp"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Patch returns the whole of a change, as its output holds it.
func Patch(change *pb.FileChange) string {
	var patch strings.Builder
	for _, file := range change.GetFiles() {
		patch.WriteString(patchHeader(file))
		patch.WriteString(file.GetDiff())
	}
	return patch.String()
}

// RestoreDiffs takes a change's diffs from its Patch. With any other text they stay as they are.
func RestoreDiffs(change *pb.FileChange, patch string) {
	files := change.GetFiles()
	diffs := make([]string, len(files))
	for i, file := range slices.Backward(files) {
		// With the start of its diff, so that a line of another cannot pass for the header.
		start := strings.LastIndex(patch, patchHeader(file)+file.GetDiff())
		if start < 0 {
			return
		}
		diffs[i] = patch[start+len(patchHeader(file)):]
		patch = patch[:start]
	}
	if patch != "" {
		return
	}
	for i, file := range files {
		file.Truncated = file.GetTruncated() && diffs[i] == file.GetDiff() // Then it was cut before it was stored.
		file.Diff = diffs[i]
	}
}

func patchHeader(file *pb.FileDiff) string {
	return "--- " + file.GetPath() + "\n+++ " + cmp.Or(file.GetMovedTo(), file.GetPath()) + "\n"
}
