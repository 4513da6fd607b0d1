package claude

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

// endedFiles returns a folder that holds the files of commands that have ended.
func endedFiles(t *testing.T, contents map[string]string) *taskFolder {
	folder := &taskFolder{path: t.TempDir(), claimed: map[string]bool{}}
	for id, content := range contents {
		path := filepath.Join(folder.path, id+taskExtension)
		expect.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		folder.hold(id)
		expect.NoError(t, os.Remove(path))
	}
	return folder
}

func TestAttributionByResult(t *testing.T) {
	start := strings.Repeat("the same start\n", 3000)
	cutResult := start[:5000] + "\n\n... [20000 characters truncated] ...\n\n" + start[25000:30000]
	for name, c := range map[string]struct {
		files      map[string]string
		text, want string
	}{
		"trimmed":            {map[string]string{"a": "\none \n", "b": "two\n"}, "one", "\none \n"},
		"re-encoded":         {map[string]string{"a": "a\xffb\x00c", "b": "ac"}, "a\uFFFDb c", "a\xffb\x00c"},
		"cut":                {map[string]string{"a": start + "end", "b": "other"}, cutResult, start + "end"},
		"identical files":    {map[string]string{"a": "hi\n", "b": "hi\n"}, "hi", "hi\n"},
		"several files fit":  {map[string]string{"a": start + "one", "b": start + "two"}, cutResult, "nothing"},
		"the file was quick": {map[string]string{"a": "other"}, "hi", "nothing"},
	} {
		got := "nothing"
		if file := endedFiles(t, c.files).byResult(commandResult{text: c.text, ran: true}); file != nil {
			got = string(file.section(0, file.size()))
		}
		expect.Equal(t, name, got, c.want)
	}
}

func TestTaskFileThatIsRewritten(t *testing.T) {
	long := strings.Repeat("x", 2*overlapBytes)
	for name, c := range map[string]struct {
		first, second, want string
		intact              bool
	}{
		"grows":               {"one\n", "one\ntwo\n", "one\ntwo\n", true},
		"gains Claude's line": {"one\n", "one\n\n[exited with code 0]\n", "one\n", true},
		"is emptied":          {"one\n", "2\n", "one\n2\n", false},
		"is emptied unseen":   {"one\n", "longer than it was\n", "one\nlonger than it was\n", false},
		"changes early on":    {"a" + long, "b" + long, "a" + long, false},
	} {
		path := filepath.Join(t.TempDir(), "task")
		expect.NoError(t, os.WriteFile(path, nil, 0o600))
		file, err := openTaskFile("task", path)
		expect.NoError(t, err)
		var read strings.Builder
		for _, content := range []string{c.first, c.second} {
			expect.NoError(t, os.WriteFile(path, []byte(content), 0o600))
			_, err := io.Copy(&read, file)
			expect.NoError(t, err)
		}
		expect.Equal(t, name, []any{read.String(), file.intact()}, []any{c.want, c.intact})
	}
}
