package supervisor

import (
	"os"

	"github.com/homebase/homebase/internal/home"
)

// pinProgram returns a path to this very build, even once its file is replaced.
func pinProgram(home.Dir) (string, error) { return "/proc/self/exe", nil }

// nameProcess keeps top from listing the services as "exe".
func nameProcess() { _ = os.WriteFile("/proc/self/comm", []byte("homebase"), 0) }
