package child

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// usualFolders is where installers put agents. A mesh started by a service
// manager or a desktop has few of them on its PATH.
var usualFolders = []string{
	"~/.local/bin", "~/.npm-global/bin", "~/.bun/bin", "~/.volta/bin",
	"~/.local/share/pnpm", "~/.nvm/versions/node/*/bin", "/opt/homebrew/bin", "/usr/local/bin",
}

// A Program finds and runs an agent's executable.
type Program registry.Program

// Launch says how to run the program in a target. Without a worktree, it runs in the
// user's home folder.
func (p Program) Launch(target *pb.AgentTarget, args ...string) (*pb.Launch, error) {
	path, err := p.Locate()
	if err != nil {
		return nil, err
	}
	workspace := target.GetWorkspace()
	launch := &pb.Launch{Words: slices.Concat([]string{path}, args), Directory: api.WorkingDirectory(workspace), Variables: []string{pathFor(path)}}
	if wrapper := workspace.GetWrapper(); len(wrapper) > 0 {
		// A wrapper runs at the top of the worktree, wherever the agent is to work.
		if workspace.GetSubfolder() != "" {
			launch.Words = slices.Concat([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, launch.GetDirectory()}, launch.GetWords())
		}
		launch.Words = slices.Concat(wrapper, launch.GetWords())
		launch.Directory = workspace.GetDirectory()
	}
	if profile := target.GetProfileDirectory(); profile != "" {
		launch.Variables = append(launch.Variables, p.ProfileVariable+"="+profile)
	}
	if launch.GetDirectory() == "" {
		launch.Directory, err = os.UserHomeDir()
	}
	return launch, err
}

// Command prepares a run of the program. Only Launcher.Start records one as an agent's.
func (p Program) Command(ctx context.Context, target *pb.AgentTarget, args ...string) (*exec.Cmd, error) {
	launch, err := p.Launch(target, args...)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, launch.GetWords()[0], launch.GetWords()[1:]...)
	command.Dir = launch.GetDirectory()
	command.Env = append(command.Environ(), launch.GetVariables()...)
	command.WaitDelay = time.Second
	return command, nil
}

// Locate finds the program anew each time, so that installing it needs no
// restart.
func (p Program) Locate() (string, error) {
	if chosen := os.Getenv(p.Variable); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", missing("%s was not found: %s is %s, which is not a program.", p.Title, p.Variable, chosen)
		}
		return filepath.Abs(path)
	}
	if path, err := exec.LookPath(p.Name); err == nil {
		return path, nil
	}
	userHome, _ := os.UserHomeDir()
	folders := usualFolders
	if p.InstallFolder != "" {
		folders = slices.Insert(slices.Clone(folders), 1, p.InstallFolder)
	}
	for _, folder := range folders {
		matches, _ := filepath.Glob(filepath.Join(strings.Replace(folder, "~", userHome, 1), p.Name))
		for _, path := range slices.Backward(matches) {
			if _, err := exec.LookPath(path); err == nil {
				return path, nil
			}
		}
	}
	return "", missing("%s was not found on PATH (%s) or in %s. Install it with `%s`, or set %s.",
		p.Title, os.Getenv("PATH"), strings.Join(folders, ", "), p.installCommand(), p.Variable)
}

func missing(format string, args ...any) error {
	return fault.RunFailed.Because(reason.AgentMissing, format, args...)
}

// pathFor adds a program's folder to the end of PATH, because a launcher that
// starts with `env node` has its node beside it.
func pathFor(program string) string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if folder := filepath.Dir(program); !slices.Contains(folders, folder) {
		folders = append(folders, folder)
	}
	return "PATH=" + strings.Join(folders, string(filepath.ListSeparator))
}
