package consent

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/homebase/homebase/test/expect"
)

func TestWhichFoldersAreGuarded(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	at := func(path string) string { return filepath.Join(home, path) }
	for link, target := range map[string]string{"app": "Documents/app", "Dropbox": at("Library/CloudStorage/Dropbox"), "loop": "loop"} {
		expect.NoError(t, os.Symlink(target, at(link)))
	}
	for path, want := range map[string]string{
		at("Desktop"): at("Desktop"), at("Downloads/a/b"): at("Downloads"), at("documents/app"): at("documents"),
		at("app/src"): at("Documents"), at("Dropbox/app"): at("Library/CloudStorage/Dropbox"), "/Volumes/Disk/app": "/Volumes/Disk",
		home: "", at("code/Documents"): "", at("Documents old"): "", at("loop"): "", "/Volumes": "",
	} {
		expect.Equal(t, path, For("darwin").Folder(path), want)
		expect.Equal(t, path+" on Linux", For("linux").Folder(path), "")
	}
}

func TestCallsDoNotWaitForAUserWhoIsAway(t *testing.T) {
	guard, answers := For("darwin"), make(chan error, 1)
	var questions atomic.Int32
	guard.open = func(string) error {
		questions.Add(1)
		return <-answers
	}
	check := func(path string, timeout time.Duration) string {
		return expect.Reason(nil, guard.Check(t.Context(), path, timeout))
	}
	expect.Equal(t, "elsewhere", check("/srv/app", 0), "")
	expect.Equal(t, "unanswered", []string{check("/Volumes/Disk/a", 0), check("/Volumes/Disk/b", 0)}, []string{"ACCESS_PENDING", "ACCESS_PENDING"})

	waiting := guard.probe("/Volumes/Disk", "/Volumes/Disk/c")
	answers <- nil
	<-waiting.done
	expect.Equal(t, "threads that blocked", questions.Load(), 1)

	for answer, want := range map[error]string{nil: "", syscall.ENOENT: "", syscall.EPERM: "ACCESS_DENIED"} {
		answers <- answer
		expect.Equal(t, "answered", check("/Volumes/Disk/a", time.Hour), want)
	}
}
