package mesh

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/loginshell"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/home"
)

// shellTimeout leaves room for nvm and the like on a computer that has just booted.
const shellTimeout = 20 * time.Second

// runServiceCommand is what the service manager runs.
func (a *App) runServiceCommand() *cobra.Command {
	command := &cobra.Command{Use: "run", Hidden: true, Args: cobra.NoArgs}
	listen := command.Flags().String("listen", "", "")
	command.RunE = func(command *cobra.Command, _ []string) error {
		cli.SurviveClosedOutput()
		once, _ := os.ReadFile(a.Dir.Run(addressFile))
		mesh := supervisor.Mesh{Dir: a.Dir, Services: a.Services, Address: cmp.Or(string(once), *listen), Managed: true, Ready: func(*pb.GetStatusResponse) {}}
		environment, err := terminalEnvironment(command.Context(), os.Environ())
		if err != nil {
			mesh.EnvironmentProblem = err.Error()
		}
		os.Clearenv()
		for _, entry := range environment {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, value)
		}
		return mesh.Run(command.Context())
	}
	return command
}

func terminalEnvironment(ctx context.Context, base []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, shellTimeout)
	defer cancel()
	return loginshell.Environment(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), base)
}

// warnOfLostVariables names the agents' settings that only this terminal has.
func (a *App) warnOfLostVariables(ctx context.Context) {
	base := []string{"PATH=/usr/local/bin:/usr/bin:/bin", home.Variable + "=" + string(a.Dir)}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "LANG", "XDG_RUNTIME_DIR"} {
		base = append(base, name+"="+os.Getenv(name))
	}
	kept, _ := terminalEnvironment(ctx, base) // The mesh will report a failure.
	var lost []string
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); concernsAgents(name) && !slices.Contains(kept, entry) {
			lost = append(lost, name)
		}
	}
	if slices.Sort(lost); len(lost) > 0 {
		a.Progress().Line(view.Yellow, "This terminal has settings that your shell's start-up files do not give the service: %s. "+
			"To keep them, export them there and run %s.", view.List(lost), a.Hint("restart"))
	}
}

func concernsAgents(variable string) bool {
	family, _, _ := strings.Cut(variable, "_")
	return variable != home.Variable && slices.Contains([]string{"HOMEBASE", "CODEX", "OPENAI", "CLAUDE", "ANTHROPIC", "AWS", "GOOGLE"}, family) ||
		variable == "SSH_AUTH_SOCK" || strings.HasSuffix(strings.ToUpper(variable), "_PROXY")
}
