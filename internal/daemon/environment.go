package daemon

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/internal/daemon/loginshell"
	"github.com/homebase/homebase/internal/home"
)

// shellTimeout leaves room for nvm and the like on a computer that has just booted.
const shellTimeout = 20 * time.Second

func shellEnvironment(ctx context.Context, base []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, shellTimeout)
	defer cancel()
	return loginshell.Environment(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), base)
}

// adoptShellEnvironment takes as much as it has learned, even if it fails.
func adoptShellEnvironment(ctx context.Context) error {
	environment, err := shellEnvironment(ctx, os.Environ())
	os.Clearenv()
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	return err
}

// LostVariables names the agents' settings that this process has, and the service will not.
func (d Daemon) LostVariables(ctx context.Context) (lost []string) {
	base := []string{"PATH=/usr/local/bin:/usr/bin:/bin", home.Variable + "=" + string(d.Dir)}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "LANG", "XDG_RUNTIME_DIR"} {
		base = append(base, name+"="+os.Getenv(name))
	}
	kept, _ := shellEnvironment(ctx, base) // The mesh will report a failure.
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if concernsAgents(name) && !slices.Contains(kept, entry) {
			lost = append(lost, name)
		}
	}
	slices.Sort(lost)
	return lost
}

func concernsAgents(variable string) bool {
	families := registry.Collect(func(a *registry.Agent) []string { return a.VariableFamilies })
	switch family, _, _ := strings.Cut(variable, "_"); {
	case family == "HOMEBASE":
		return variable != home.Variable
	case variable == "SSH_AUTH_SOCK", strings.HasSuffix(strings.ToUpper(variable), "_PROXY"):
		return true
	default:
		return slices.Contains(families, family)
	}
}
