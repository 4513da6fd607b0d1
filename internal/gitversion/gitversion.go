// Package gitversion finds Git, and says whether Homebase can rely on it.
package gitversion

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Oldest is the first Git that takes settings from GIT_CONFIG_COUNT. An older one would
// run the hooks and filters of a project that is not trusted.
const Oldest = "2.31"

const timeout = 10 * time.Second

// Inspect asks the Git on PATH for its version.
func Inspect(ctx context.Context) *pb.GitProgram {
	git := &pb.GitProgram{OldestVersion: Oldest}
	path, err := exec.LookPath("git")
	if err != nil {
		git.Problem = "Git was not found on PATH. " + advice(runtime.GOOS)
		return git
	}
	git.Program = strings.ToValidUTF8(path, "\uFFFD")

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	printed, err := exec.CommandContext(ctx, path, "version").Output()
	if err != nil {
		git.Problem = fmt.Sprintf("%s does not run (%v). %s", git.GetProgram(), err, advice(runtime.GOOS))
		return git
	}
	git.Version = versionIn(string(printed))
	switch {
	case git.GetVersion() == "":
		git.Problem = fmt.Sprintf("%s does not say which Git it is. %s", git.GetProgram(), advice(runtime.GOOS))
	case !supported(git.GetVersion()):
		git.Problem = fmt.Sprintf("Git %s at %s is too old: Homebase needs %s or later. %s", git.GetVersion(), git.GetProgram(), Oldest, advice(runtime.GOOS))
	}
	return git
}

// versionIn reads a line such as "git version 2.39.5 (Apple Git-154)".
func versionIn(printed string) string {
	_, rest, _ := strings.Cut(printed, "git version ")
	var version string
	_, _ = fmt.Sscan(rest, &version) // It stays empty.
	return strings.ToValidUTF8(version, "\uFFFD")
}

func supported(version string) bool {
	return slices.Compare(numbers(version), numbers(Oldest)) >= 0
}

func numbers(version string) []int {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // What is missing counts as 0.
	return []int{major, minor}
}

func advice(goos string) string {
	if goos == "darwin" {
		return "Get a current one with `brew install git` or `xcode-select --install`."
	}
	return "Get a current one with your package manager; on Ubuntu, `sudo add-apt-repository ppa:git-core/ppa && sudo apt install git`."
}
