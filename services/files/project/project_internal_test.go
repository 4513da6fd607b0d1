package project

import (
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/realpath"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

const (
	codex, claude = pb.Agent_AGENT_CODEX, pb.Agent_AGENT_CLAUDE
	plan          = pb.PermissionMode_PERMISSION_MODE_PLAN
)

func codexSettings() *pb.ProjectSettings {
	return &pb.ProjectSettings{
		Defaults:     &pb.SessionDefaults{Agent: codex, Model: "big", PermissionMode: plan},
		SetupCommand: "make", Wrapper: []string{"nix", "run"},
	}
}

// codexSettingsBut returns codexSettings after a change.
func codexSettingsBut(change func(*pb.ProjectSettings)) *pb.ProjectSettings {
	settings := codexSettings()
	change(settings)
	return settings
}

func toClaude(s *pb.ProjectSettings) {
	s.Defaults = &pb.SessionDefaults{Agent: claude, PermissionMode: plan}
}

func TestUpdatedSettings(t *testing.T) {
	for name, c := range map[string]struct {
		request *pb.UpdateProjectRequest
		want    *pb.ProjectSettings
		reason  string
	}{
		"nothing":          {request: new(pb.UpdateProjectRequest), want: codexSettings()},
		"the same agent":   {request: &pb.UpdateProjectRequest{Agent: new(codex)}, want: codexSettings()},
		"another agent":    {request: &pb.UpdateProjectRequest{Agent: new(claude)}, want: codexSettingsBut(toClaude)},
		"no command":       {request: &pb.UpdateProjectRequest{SetupCommand: new("")}, want: codexSettingsBut(func(s *pb.ProjectSettings) { s.SetupCommand = "" })},
		"no wrapper":       {request: &pb.UpdateProjectRequest{Wrapper: new(pb.Wrapper)}, want: codexSettingsBut(func(s *pb.ProjectSettings) { s.Wrapper = nil })},
		"no agent's model": {request: &pb.UpdateProjectRequest{Agent: new(pb.Agent), Model: new("big")}, reason: "NO_DEFAULT_AGENT"},
	} {
		got, err := updatedSettings(codexSettings(), c.request)
		expect.Equal(t, name, got, c.want)
		expect.Equal(t, name+": reason", expect.Reason(nil, err), c.reason)
	}
}

func TestJoinSettings(t *testing.T) {
	for name, c := range map[string]struct{ newer, want *pb.ProjectSettings }{
		"none":          {nil, codexSettings()},
		"empty":         {new(pb.ProjectSettings), codexSettings()},
		"another agent": {&pb.ProjectSettings{Defaults: &pb.SessionDefaults{Agent: claude}}, codexSettingsBut(toClaude)},
		"the same agent": {
			&pb.ProjectSettings{Defaults: &pb.SessionDefaults{Agent: codex, Profile: "work"}},
			codexSettingsBut(func(s *pb.ProjectSettings) { s.Defaults.Profile = "work" }),
		},
		"another wrapper": {
			&pb.ProjectSettings{Wrapper: []string{"direnv"}},
			codexSettingsBut(func(s *pb.ProjectSettings) { s.Wrapper = []string{"direnv"} }),
		},
	} {
		expect.Equal(t, name, joinSettings(c.newer, codexSettings()), c.want)
	}
	expect.Equal(t, "no older ones", joinSettings(codexSettings(), nil), codexSettings())
}

func TestFindMoved(t *testing.T) {
	moved := &location{main: "/new/site"}
	for _, directory := range []string{"/new/site", "/new/site/inner", "/new/beside", "/new/site.worktrees/fix/a", "/far/away"} {
		moved.worktrees = append(moved.worktrees, &pb.Worktree{Directory: directory})
	}
	for before, want := range map[string]string{
		"/old/app":                 "/new/site",
		"/old/app/inner":           "/new/site/inner",
		"/old/beside":              "/new/beside",
		"/old/app.worktrees/fix/a": "/new/site.worktrees/fix/a",
		"/far/away":                "/far/away",
		"/old/app.worktrees/gone":  "",
	} {
		expect.Equal(t, before, findMoved(moved, []string{"/old/app"}, before), want)
	}
}

func TestResolveSubfolder(t *testing.T) {
	worktree := realpath.Partial(t.TempDir())
	for _, file := range []string{"web/src/a.ts", ".git/HEAD", "vendor/lib/.git/HEAD", "vendor/lib/src/a.go"} {
		expect.NoError(t, rig.WriteFile(filepath.Join(worktree, file), ""))
	}
	expect.NoError(t, os.Symlink("web/src", filepath.Join(worktree, "in")))
	expect.NoError(t, os.Symlink(t.TempDir(), filepath.Join(worktree, "out")))
	for given, want := range map[string]string{".": "", "web/": "web", "in": "web/src", "vendor": "vendor"} {
		got, err := resolveSubfolder(worktree, given)
		expect.NoError(t, err)
		expect.Equal(t, given, got, want)
	}
	for _, given := range []string{"..", worktree, "missing", "web/src/a.ts", "out", ".git", "vendor/lib/src"} {
		expect.Equal(t, given, expect.Reason(resolveSubfolder(worktree, given)), "NOT_A_SUBFOLDER")
	}
}
