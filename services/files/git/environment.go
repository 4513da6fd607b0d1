package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// withoutFilters prepares for commands that read files' content, which a
// repository can send through programs of its choice.
func (r Repository) withoutFilters(ctx context.Context) (Repository, error) {
	if r.Trusted {
		return r, nil
	}
	names, err := r.output(ctx, "config", "--list", "--name-only", "--null")
	for name := range strings.SplitSeq(names, "\x00") {
		if strings.HasPrefix(name, "filter.") {
			r.filters = append(r.filters, name[:strings.LastIndexByte(name, '.')])
		}
	}
	return r, err
}

// NeutralEnvironment is ours, without what points Git at one repository. The mesh
// may have been started from a Git hook, which sets that for its own.
func NeutralEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG_PARAMETERS"}, name)
	})
}

func (r Repository) environment() []string {
	// The repository's own core.worktree could name any folder.
	variables := append(NeutralEnvironment(), "GIT_WORK_TREE="+r.Folder, "GIT_TERMINAL_PROMPT=0")
	variables = append(variables, "GIT_FLUSH=0") // Or check-ignore makes a write for each path.
	if r.GitDir != "" {
		variables = append(variables, "GIT_DIR="+r.GitDir)
	}
	if r.Trusted {
		return variables
	}

	// A partial clone would fetch what it lacks, through a command of its choice.
	variables = append(variables, "GIT_ALLOW_PROTOCOL=none")
	settings := [][2]string{{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}}
	for _, filter := range r.filters {
		settings = append(settings, [2]string{filter + ".clean", ""}, [2]string{filter + ".smudge", ""},
			[2]string{filter + ".process", ""}, [2]string{filter + ".required", "false"})
	}
	// Not with -c, which cannot spell a name that has "=" in it.
	for i, setting := range settings {
		variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return append(variables, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}
