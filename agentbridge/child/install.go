package child

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

func (p Program) installCommand() string { return "npm install -g " + p.Package }

// upgradeCommand returns the command of whatever installed the program at a path. Another
// installer would add a second copy, and leave this one in use.
func (p Program) upgradeCommand(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	folders := strings.Split(filepath.Dir(target), string(filepath.Separator))
	latest := p.Package + "@latest"
	brewed := slices.IndexFunc(folders, func(folder string) bool { return folder == "Caskroom" || folder == "Cellar" })
	switch {
	case slices.Contains(folders, ".bun"):
		return "bun add -g " + latest
	case slices.Contains(folders, "pnpm"):
		return "pnpm add -g " + latest
	case slices.Contains(folders, ".volta"):
		return "volta install " + latest
	case slices.Contains(folders, "node_modules") && !slices.Contains(folders, p.Folder): // There, it installed itself.
		return "npm install -g " + latest
	case brewed >= 0 && brewed+1 < len(folders):
		return shellquote.Join("brew", "upgrade", folders[brewed+1])
	default:
		return p.Name + " update"
	}
}
