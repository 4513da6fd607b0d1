package confine

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/homebase/homebase/internal/home"
)

// codexHomeMarks are what lies beside Codex's auth.json once it has been
// configured, signed in or run. The name alone would not do: projects use it too.
var codexHomeMarks = []string{"config.toml", "log/codex-login.log", "installation_id", "sessions"}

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
	known := append(dir.Private(), dir.Data("token"), filepath.Join(userHome, ".claude.json"))
	for variable, usual := range map[string]string{"CODEX_HOME": ".codex", "CLAUDE_CONFIG_DIR": ".claude"} {
		usual = filepath.Join(userHome, usual)
		for _, folder := range []string{usual, cmp.Or(os.Getenv(variable), usual)} {
			for _, name := range []string{"auth.json", ".credentials.json", ".claude.json", "backups"} {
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
	if name == "auth.json" {
		folder := filepath.Dir(path)
		return under(folder, s.profiles) || slices.ContainsFunc(codexHomeMarks, func(mark string) bool {
			_, err := os.Lstat(filepath.Join(folder, mark))
			return err == nil
		})
	}
	return name == ".credentials.json" || strings.HasPrefix(name, ".claude.json")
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
