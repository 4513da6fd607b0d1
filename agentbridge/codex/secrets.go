package codex

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

// secrets are the paths that a sandbox hides, with their links resolved: the folders that
// give control of the mesh, and every profile but the session's own.
type secrets []string

// findSecrets leaves out what does not exist, since on Linux the sandbox would put an
// empty file in its place.
func findSecrets(dir home.Dir, spec *pb.RunSpec) secrets {
	userHome, _ := os.UserHomeDir()
	own := registry.Codex.ConfigFolder(spec.GetTarget())
	others, _ := filepath.Glob(filepath.Join(dir.Profiles(), "*", "*"))
	for _, a := range registry.All() {
		others = append(others, a.Folders()...)
		for _, name := range a.Credentials.HomeFiles {
			others = append(others, filepath.Join(userHome, name))
		}
	}
	others = existing(slices.Concat(others, spec.GetProfileDirectories())...)
	others = slices.DeleteFunc(others, func(path string) bool { return slices.Contains(existing(own), path) })

	// Codex may be installed in its default folder, and skills are often links into another's.
	path, _ := program.Locate()
	needed := []string{own, path, spec.GetTarget().GetWorkspace().GetDirectory(), spec.GetTarget().GetWorkspace().GetMainDirectory()}
	for _, folder := range []string{own, filepath.Join(userHome, ".agents")} {
		skills, _ := filepath.Glob(filepath.Join(folder, "skills", "*"))
		needed = append(needed, skills...)
	}
	needed = existing(needed...)
	// As a whole where that will do, so that a new profile does not reload every thread.
	if all := existing(dir.Profiles()); !containsAny(all, needed) {
		others = append(others, all...)
	}
	return slices.Concat(existing(dir.Private()...), outermost(hideAround(others, needed)))
}

// hideAround replaces each folder that holds something needed by its credentials and
// histories. The sandbox cannot show a part of a hidden folder.
func hideAround(folders, needed []string) (hidden []string) {
	privateEntries := registry.Collect(func(a *registry.Agent) []string { return slices.Concat(a.Credentials.Files, a.HistoryFiles) })
	for _, folder := range folders {
		if !containsAny([]string{folder}, needed) {
			hidden = append(hidden, folder)
			continue
		}
		for _, name := range privateEntries {
			if entry := existing(filepath.Join(folder, name)); !containsAny(entry, needed) {
				hidden = append(hidden, entry...)
			}
		}
	}
	return hidden
}

func outermost(paths []string) (kept []string) {
	slices.Sort(paths)
	for _, path := range paths {
		if !containsAny(kept, []string{path}) {
			kept = append(kept, path)
		}
	}
	return kept
}

// hide adds the secrets to a permission profile's access, and returns it.
func (s secrets) hide(access table) table {
	for _, path := range s {
		access[path] = "deny"
	}
	return access
}

// within reports whether a secret lies in one of some folders.
func (s secrets) within(folders []string) bool { return containsAny(existing(folders...), s) }

// existing resolves the links in the paths that exist, and drops the others.
func existing(paths ...string) (resolved []string) {
	for _, path := range paths {
		if linked, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(linked) {
			resolved = append(resolved, linked)
		}
	}
	return resolved
}

func containsAny(folders, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			inside, err := filepath.Rel(folder, path)
			return err == nil && filepath.IsLocal(inside)
		})
	})
}
