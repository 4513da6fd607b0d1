package codex

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestParsePatch(t *testing.T) {
	patch := "*** Begin Patch\n*** Add File: new\n+*** End Patch\n++b\n*** Update File: /old\n*** Move to: a: b\n" +
		"@@ func f\n *** Add File: kept\n-x\n+y\n*** End of File\n*** Delete File: gone\n*** End Patch\nEOF\n"
	expect.Equal(t, "files", parsePatch(patch, "/p").GetFiles(), []*pb.FileDiff{
		{Path: "/p/new", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_ADD, Diff: "@@ -0,0 +1,2 @@\n+*** End Patch\n++b\n"},
		{Path: "/old", MovedTo: "/p/a: b", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: "@@ func f\n *** Add File: kept\n-x\n+y\n"},
		{Path: "/p/gone", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_DELETE},
	})
}
