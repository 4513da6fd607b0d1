package claude

import (
	"fmt"
	"os"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestWhereEachSystemHasItsTaskFiles(t *testing.T) {
	const decomposed = "/Users/a/Cafe\u0301s"
	tasks := func(s system) string { return s.tasksFolder(s.tempFolder(), decomposed, "id") }
	own := fmt.Sprint("/claude-", os.Getuid())
	t.Setenv("TMPDIR", "/var/folders/xy/T")
	t.Setenv(tempVariable, "")
	expect.Equal(t, "on a Mac", tasks(macOS), "/tmp"+own+"/-Users-a-Caf-s/id/tasks")
	expect.Equal(t, "on Linux", tasks("linux"), "/var/folders/xy/T"+own+"/-Users-a-Cafe-s/id/tasks")

	t.Setenv(tempVariable, "/chosen")
	expect.Equal(t, "where the user has chosen", tasks(macOS), "/chosen"+own+"/-Users-a-Caf-s/id/tasks")
}
