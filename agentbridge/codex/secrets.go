package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

// privateEntries are the credentials and histories in either agent's folder.
var privateEntries = []string{
	"auth.json", ".credentials.json", ".claude.json", "backups", "history.jsonl", "sessions", "archived_sessions", "projects",
}

// secrets are the paths that a sandbox hides, with their links resolved.
type secrets struct {
	mesh     []string // the folders that give control of it
	profiles []string // all but the session's own
}

// findSecrets leaves out what does not exist, since on Linux the sandbox would put an
// empty file in its place.
func findSecrets(dir home.Dir, spec *pb.RunSpec) secrets {
	userHome, _ := os.UserHomeDir()
	own := configFolder(spec.GetTarget())
	made, _ := filepath.Glob(filepath.Join(dir.Profiles(), "*", "*"))
	others := existing(slices.Concat(made, spec.GetProfileDirectories(), []string{
		filepath.Join(userHome, ".codex"), os.Getenv("CODEX_HOME"),
		filepath.Join(userHome, ".claude"), filepath.Join(userHome, ".claude.json"), os.Getenv("CLAUDE_CONFIG_DIR"),
	})...)
	others = slices.DeleteFunc(others, func(path string) bool { return slices.Contains(existing(own), path) })

	// Codex may be installed in its default folder, and skills are often links into another's.
	path, _ := program.Locate()
	needed := []string{own, path, spec.GetTarget().GetWorkspace().GetDirectory(), spec.GetTarget().GetWorkspace().GetMainDirectory()}
	for _, folder := range []string{own, filepath.Join(userHome, ".agents")} {
		skills, _ := filepath.Glob(filepath.Join(folder, "skills", "*"))
		needed = append(needed, skills...)
	}
	// As a whole where that will do, so that a new profile does not reload every thread.
	if all := existing(dir.Profiles()); !holdsAny(all, existing(needed...)) {
		others = append(others, all...)
	}
	return secrets{existing(dir.Private()...), outermost(sparing(others, existing(needed...)))}
}

func configFolder(target *pb.AgentTarget) string {
	userHome, _ := os.UserHomeDir()
	return cmp.Or(target.GetProfileDirectory(), os.Getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
}

// sparing replaces each folder that holds something needed by its private entries. The
// sandbox cannot show a part of a hidden folder.
func sparing(folders, needed []string) (hidden []string) {
	for _, folder := range folders {
		if !holdsAny([]string{folder}, needed) {
			hidden = append(hidden, folder)
			continue
		}
		for _, name := range privateEntries {
			if entry := existing(filepath.Join(folder, name)); !holdsAny(entry, needed) {
				hidden = append(hidden, entry...)
			}
		}
	}
	return hidden
}

func outermost(paths []string) (kept []string) {
	slices.Sort(paths)
	for _, path := range paths {
		if !holdsAny(kept, []string{path}) {
			kept = append(kept, path)
		}
	}
	return kept
}

// hide adds the secrets to a permission profile's access, and returns it.
func (s secrets) hide(access object) object {
	for _, path := range slices.Concat(s.mesh, s.profiles) {
		access[path] = "deny"
	}
	return access
}

// within reports whether a secret lies in one of some folders.
func (s secrets) within(folders []string) bool {
	return holdsAny(existing(folders...), slices.Concat(s.mesh, s.profiles))
}

// existing resolves the links in the paths that exist, and drops the others.
func existing(paths ...string) (resolved []string) {
	for _, path := range paths {
		if linked, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(linked) {
			resolved = append(resolved, linked)
		}
	}
	return resolved
}

func holdsAny(folders, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			inside, err := filepath.Rel(folder, path)
			return err == nil && filepath.IsLocal(inside)
		})
	})
}
