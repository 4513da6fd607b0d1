package supervisor

import (
	"os"

	"github.com/homebase/homebase/internal/home"
)

// pinProgram returns a path to this very build, even once its file is replaced.
func pinProgram(dir home.Dir) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	build, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	// A new file, because the kernel remembers the old one's signature.
	pinned := dir.Data("homebase")
	_ = os.Remove(pinned)
	return pinned, os.WriteFile(pinned, build, 0o700)
}

func nameProcess() {}
