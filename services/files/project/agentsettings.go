package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/services/files/realpath"
)

// clutter can lie in any folder, and makes no agent run anything.
var clutter = []string{".DS_Store", ".gitignore"}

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
		for _, agent := range registry.All() {
			found = append(found, settingsIn(folder, agent.ProjectSettings)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func settingsIn(folder string, settings registry.ProjectSettings) (found []string) {
	for _, name := range settings.Files {
		if path := filepath.Join(folder, name); exists(path) {
			found = append(found, path)
		}
	}
	for _, name := range settings.Folders {
		entries, _ := os.ReadDir(filepath.Join(folder, name))
		for _, entry := range entries {
			if !slices.Contains(clutter, entry.Name()) && !slices.Contains(settings.Harmless, entry.Name()) {
				found = append(found, filepath.Join(folder, name, strings.ToValidUTF8(entry.Name(), "\uFFFD")))
			}
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
