package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/services/files/realpath"
)

// harmless names what an agent's folder may hold without making it run anything.
var harmless = []string{"CLAUDE.md", "worktrees", ".DS_Store", ".gitignore"}

// agentSettings finds what could make an agent run the project's commands in a
// folder. It errs towards asking: skills and subagents can carry hooks too,
// and agents also read from the main worktree and from the folders above.
func agentSettings(directory, main string) (found []string) {
	userHome, _ := os.UserHomeDir()
	userHome, _ = realpath.Resolve(userHome)

	for _, folder := range append(withAncestors(directory), main) {
		if folder == userHome {
			continue // The user's own.
		}
		if path := filepath.Join(folder, ".mcp.json"); exists(path) {
			found = append(found, path)
		}
		for _, agentFolder := range []string{".claude", ".codex"} {
			entries, _ := os.ReadDir(filepath.Join(folder, agentFolder))
			for _, entry := range entries {
				if !slices.Contains(harmless, entry.Name()) {
					found = append(found, filepath.Join(folder, agentFolder, strings.ToValidUTF8(entry.Name(), "\uFFFD")))
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
