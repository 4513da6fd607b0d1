// Package rig runs the real Homebase and the real agents in a world of their
// own: a scratch home, an environment built from nothing, and a scripted model.
// Nothing of this computer's agents, sign-ins or variables gets in.
package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/test/model"
)

// AgentsVariable names the folder under .tools that has the agents, if it is not "agents".
const AgentsVariable = "RIG_AGENTS"

// A World is a user's computer, in a temporary folder.
type World struct {
	Root, Home, Project string
	Binary              string
	Model               *model.Server
	// Env is the whole environment. Changes reach the next process that starts.
	Env map[string]string
}

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false
features.plugins = false
features.default_mode_request_user_input = true
suppress_unstable_features_warning = true
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "%s/v1"
model_providers.scripted.wire_api = "responses"
model_providers.scripted.request_max_retries = 0
model_providers.scripted.stream_max_retries = 1
`

// NewWorld makes a world with Homebase, the agents and one Git repository. Call Close.
func NewWorld(ctx context.Context, binary string, director model.Director) (*World, error) {
	agents := cmp.Or(os.Getenv(AgentsVariable), "agents")
	codex, codexErr := Tool(agents + "/node_modules/@openai/codex-*/vendor/*/bin/codex")
	claude, claudeErr := Tool(agents + "/node_modules/@anthropic-ai/claude-code-*/claude")
	if err := errors.Join(codexErr, claudeErr); err != nil {
		return nil, err
	}
	w, err := NewBareWorld(ctx, director)
	if err != nil {
		return nil, err
	}
	w.Binary = binary
	// Without a bubblewrap on its path, Codex begins each session with a warning.
	resources := filepath.Join(codex, "..", "..", "codex-resources")
	maps.Copy(w.Env, map[string]string{
		"PATH":   filepath.Dir(binary) + ":" + w.Env["PATH"] + ":" + resources,
		"GORACE": "atexit_sleep_ms=0 log_path=" + w.raceLog(),

		registry.Codex.Variable: codex, registry.Claude.Variable: claude,

		"ANTHROPIC_BASE_URL": w.Model.URL, "CLAUDE_CODE_OAUTH_TOKEN": "scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "1",
		// Whatever an agent still tries to reach ends at the model, which refuses it.
		"HTTPS_PROXY": w.Model.URL, "HTTP_PROXY": w.Model.URL, "NO_PROXY": "127.0.0.1,localhost",
	})
	if err := WriteFile(w.CodexConfig(), fmt.Sprintf(codexConfig, w.Model.URL)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// NewBareWorld is NewWorld with neither Homebase's binary nor an agent.
func NewBareWorld(ctx context.Context, director model.Director) (*World, error) {
	root, err := os.MkdirTemp("", "hb")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	w := &World{Root: root, Project: filepath.Join(root, "project"), Model: model.Start(director)}
	w.Env, err = NewEnvironment(root)
	if err == nil {
		w.Home = w.Env["HOME"]
		err = errors.Join(os.Mkdir(w.Project, 0o700), w.Command(ctx, "git", "init", "--quiet", "--initial-branch=main").Run())
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// NewEnvironment makes a home and a folder for temporary files under root, and returns
// a whole environment that leads nowhere else.
func NewEnvironment(root string) (map[string]string, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	noBus := "unix:path=" + filepath.Join(root, "no-bus")
	env := map[string]string{
		"HOME": filepath.Join(root, "home"), "TMPDIR": filepath.Join(root, "tmp"), home.Variable: filepath.Join(root, "data"),
		"LANG": "C.UTF-8", "SHELL": "/bin/bash", "PATH": "/usr/bin:/bin:" + filepath.Dir(git),
		"DBUS_SYSTEM_BUS_ADDRESS": noBus, "DBUS_SESSION_BUS_ADDRESS": noBus,
		"HOMEBASE_MIN_FREE": "0", // So that nothing depends on this computer's disk.
	}
	return env, errors.Join(os.Mkdir(env["HOME"], 0o700), os.Mkdir(env["TMPDIR"], 0o700))
}

// Dir returns Homebase's data folder.
func (w *World) Dir() home.Dir { return home.Dir(w.Env[home.Variable]) }

// CodexConfig returns the path of the user's Codex configuration. It has only
// dotted keys, so more can be appended.
func (w *World) CodexConfig() string { return filepath.Join(w.Home, ".codex", "config.toml") }

// Command prepares a program to run in the project, in this world.
func (w *World) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = w.Project
	for name, value := range w.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// Homebase prepares the homebase command.
func (w *World) Homebase(ctx context.Context, args ...string) *exec.Cmd {
	return w.Command(ctx, w.Binary, args...)
}

// Up starts the mesh in the background, and returns once it is healthy.
func (w *World) Up(ctx context.Context) (*pb.GetStatusResponse, error) {
	output, err := w.Homebase(ctx, "up", "--detach", "--json", "--listen=127.0.0.1:0").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("homebase up: %w: %s", err, output)
	}
	status := new(pb.GetStatusResponse)
	return status, jsoncodec.Unmarshal(output, status)
}

// Running reports whether the mesh is running or starting.
func (w *World) Running(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", w.Dir().Socket("supervisor"))
	return err == nil && conn.Close() == nil
}

// Close stops the mesh and the model, and removes the world.
func (w *World) Close() error {
	if w.Running(context.Background()) {
		down := w.Homebase(context.Background(), "down")
		down.Dir = w.Root // The project may have moved.
		_ = down.Run()
	}
	w.Model.Close()
	return os.RemoveAll(w.Root)
}

// WriteFile writes a file and the folders above it.
func WriteFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o700)
}

// Repository returns the root of the checkout.
func Repository() string {
	folder, _ := os.Getwd() // Without one, no tool is found, and Tool says so.
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "test", "rig")); err == nil {
			break
		}
	}
	return folder
}

// Tool finds a program that the Makefile has installed under .tools.
func Tool(pattern string) (string, error) {
	matches, _ := filepath.Glob(filepath.Join(Repository(), ".tools", pattern))
	if len(matches) == 0 {
		return "", fmt.Errorf("no .tools/%s; `make tools` installs it", pattern)
	}
	return matches[0], nil
}
