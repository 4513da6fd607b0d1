package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/internal/home"
)

// Secrets are the files and folders that no caller may read. Any folder can be an
// agent's, so credentials are also known by their names.
type Secrets struct {
	// known are compared by identity, so that no other name for one gets past.
	known    []string
	profiles string
}

// SecretsOf returns Homebase's own, and the agents' credentials.
func SecretsOf(dir home.Dir) Secrets {
	userHome, _ := os.UserHomeDir()
	// The token by itself too, since it may be linked from elsewhere.
	known := append(dir.Private(), dir.Data("token"))
	// Every agent's names in every agent's folder, since two may be given the same one.
	names := registry.Collect(func(agent *registry.Agent) []string { return agent.Credentials.Files })
	for _, agent := range registry.All() {
		for _, name := range agent.Credentials.HomeFiles {
			known = append(known, filepath.Join(userHome, name))
		}
		for _, folder := range agent.Folders() {
			for _, name := range names {
				known = append(known, filepath.Join(folder, name))
			}
		}
	}
	slices.Sort(known)
	return Secrets{slices.Compact(known), dir.Profiles()}
}

// Hold reports whether a clean, absolute path is a secret's. It need not exist,
// since Git remembers files that are gone.
func (s Secrets) Hold(path string) bool {
	return s.named(path) || slices.Contains(s.known, path) || under(path, s.known...)
}

func (s Secrets) named(path string) bool {
	name := folded(filepath.Base(path))
	for _, agent := range registry.All() {
		credentials := agent.Credentials
		for _, pattern := range credentials.Patterns {
			if matches, _ := filepath.Match(pattern, name); matches {
				return true
			}
		}
		if len(credentials.FolderMarks) > 0 && slices.Contains(credentials.Files, name) && s.isConfigFolder(filepath.Dir(path), credentials.FolderMarks) {
			return true
		}
	}
	return false
}

func (s Secrets) isConfigFolder(folder string, marks []string) bool {
	return under(folder, s.profiles) || slices.ContainsFunc(marks, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(folder, mark))
		return err == nil
	})
}

// folded spells alike the names that a Mac's disk takes for one. That goes beyond
// lower case: a long s matches an s, and HFS+ skips invisible formatting characters.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
}

// under reports whether a path, or a folder above it, is one of the targets.
func under(path string, targets ...string) bool {
	var infos []fs.FileInfo
	for _, target := range targets {
		if info, err := os.Stat(target); err == nil {
			infos = append(infos, info)
		}
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(infos, func(target fs.FileInfo) bool { return os.SameFile(target, info) }) {
			return true
		}
	}
	return false
}
