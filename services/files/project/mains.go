package project

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// mainWorktrees remembers the folders that Git has called a main worktree, since asking
// again would be the longest step between a message and its agent. Only a repository's
// configuration can make it bare or move its checkout.
type mainWorktrees struct {
	configs sync.Map // fs.FileInfo, by folder
}

// survey may leave out the branch and the other worktrees.
func (m *mainWorktrees) survey(ctx context.Context, directory string) (*place, error) {
	config, err := os.Lstat(filepath.Join(directory, ".git", "config"))
	if err != nil || !git.IsWorktree(directory) || realpath.Partial(directory) != directory {
		return survey(ctx, directory)
	}
	if known, ok := m.configs.Load(directory); ok && unchanged(known.(fs.FileInfo), config) {
		p := alone(directory)
		p.findAgentSettings()
		return p, nil
	}
	p, err := survey(ctx, directory)
	if err == nil && p.main == directory && p.current.GetDirectory() == directory {
		m.configs.Store(directory, config)
	}
	return p, err
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
