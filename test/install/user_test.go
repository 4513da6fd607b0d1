//go:build install

package install_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// nobody is who the user is when the tests run as root.
const nobody = 65534

// tools holds a copy of the agents, because the checkout may be closed to that user.
var tools string

func TestMain(m *testing.M) {
	var err error
	if tools, err = os.MkdirTemp("", "hb"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(tools)
	copying := exec.CommandContext(context.Background(), "sh", "-c", `cp -R .tools/agents "$0" && chmod -R a+rX "$0"`, tools)
	copying.Dir = rig.Repository()
	if output, err := copying.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("copy the agents: %v\n%s", err, output))
	}
	m.Run()
}

// A user has a world, and no Homebase until a test installs one in ~/.local.
type user struct {
	*rig.World
	t      *testing.T
	prefix string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	world, err := rig.NewWorld(t.Context(), "/usr/bin/homebase", nil)
	expect.NoError(t, err)
	u := &user{world, t, filepath.Join(world.Home, ".local")}
	u.Binary = filepath.Join(u.prefix, "bin", "homebase")
	u.Env["PATH"] = filepath.Dir(u.Binary) + ":" + u.Env["PATH"]
	delete(u.Env, "HOMEBASE_HOME")
	for _, variable := range []string{"HOMEBASE_CODEX_BIN", "HOMEBASE_CLAUDE_BIN"} {
		u.Env[variable] = strings.Replace(u.Env[variable], filepath.Join(rig.Repository(), ".tools"), tools, 1)
	}
	t.Cleanup(func() {
		_ = u.command(context.Background(), "homebase down").Run()
		expect.Eventually(t, "every process to exit", func() bool { return len(u.Processes()) == 0 })
		u.Model.Close()
		expect.NoError(t, os.RemoveAll(u.Root))
	})
	return u
}

// inCheckout runs a program as whoever runs the tests.
func inCheckout(t *testing.T, environment []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = rig.Repository(), append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func (u *user) command(ctx context.Context, script string) *exec.Cmd {
	command := u.Command(ctx, "bash", "-ec", script)
	if os.Getuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// own gives the user what root has put in the world.
func (u *user) own() {
	if os.Getuid() == 0 {
		inCheckout(u.t, nil, "chown", "-Rh", fmt.Sprint(nobody), u.Root)
	}
}

func (u *user) run(format string, args ...any) string {
	u.t.Helper()
	script := fmt.Sprintf(format, args...)
	output, err := u.command(u.t.Context(), script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// works checks the version, the web client, and a turn of each agent.
func (u *user) works(version string) {
	u.t.Helper()
	expect.Equal(u.t, "the user is root", u.run("id -u") == "0\n", false)
	expect.Equal(u.t, "version", u.run("homebase --version"), "homebase version "+version+"\n")
	page := u.run(`homebase status >/dev/null || homebase up --detach --no-open --listen 127.0.0.1:0
		curl -fsS --compressed "$(homebase status --json | jq -r .url)"`)
	expect.Contains(u.t, "the web client", page, "<title>Homebase")
	for _, agent := range []string{"codex", "claude"} {
		prompt := u.Model.Script(model.Step{Text: "Hello from " + agent})
		expect.Contains(u.t, "a turn", u.run("homebase run --agent %s %q", agent, prompt), "Hello from "+agent)
	}
}

// hasManual checks the man pages, and has each shell complete through its own file.
func (u *user) hasManual(share, zshFolder string) {
	u.t.Helper()
	expect.Contains(u.t, "man", u.run("man -M %s/man homebase-service-install", share), "--listen", "login shell")
	expect.Contains(u.t, "bash", u.run(`source /usr/share/bash-completion/bash_completion; source %s/bash-completion/completions/homebase
		COMP_WORDS=(homebase rest) COMP_CWORD=1 COMP_LINE='homebase rest' COMP_POINT=13; __start_homebase 2>/dev/null || true; echo "${COMPREPLY[@]}"`, share), "restart")
	expect.Contains(u.t, "fish", u.run(`fish --no-config -c 'source %s/fish/vendor_completions.d/homebase.fish; complete -C "homebase rest"'`, share), "restart")
	expect.Contains(u.t, "zsh", u.run(`zsh -fc 'fpath+=%s/zsh/%s; autoload compinit; compinit -uD; echo $_comps[homebase]'`, share, zshFolder), "_homebase")
}
