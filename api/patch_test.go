package api_test

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestDiffsComeBackFromTheirPatch(t *testing.T) {
	whole := func() *pb.FileChange {
		return &pb.FileChange{Files: []*pb.FileDiff{
			{Path: "a", Diff: "@@ -1 +1 @@\n--- b\n+++ c\n@@ -9 +9 @@\n-no line break"},
			{Path: "b", MovedTo: "c", Diff: "@@ -1 +1 @@\n-old\n+new\n"},
			{Path: "moved", MovedTo: "only"},
		}}
	}
	cut := func() *pb.FileChange {
		change := whole()
		for _, file := range change.GetFiles()[:2] {
			file.Diff, file.Truncated = file.GetDiff()[:14], true
		}
		return change
	}
	for patch, want := range map[string]*pb.FileChange{api.Patch(whole()): whole(), "": cut(), api.Patch(whole())[1:]: cut(), "more\n" + api.Patch(whole()): cut()} {
		change := cut()
		api.RestoreDiffs(change, patch)
		expect.Equal(t, fmt.Sprintf("from %.20q", patch), change, want)
	}
}
