package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/version"
	"github.com/homebase/homebase/test/expect"
)

func TestChooseProject(t *testing.T) {
	several := []string{"/code/app", "/code/shop", "/old/shop"}
	for _, c := range []struct {
		folders             []string
		name, want, refusal string
	}{
		{folders: []string{"/code/app"}, want: "/code/app"},
		{folders: several, name: "app", want: "/code/app"},
		{folders: several, refusal: "Choose a project on home"},
		{folders: several, name: "shop", refusal: "/code/shop\n  /old/shop"},
		{folders: []string{"/code/app"}, name: "shop", refusal: "Choose a project on home"},
		{refusal: "home has no project yet"},
	} {
		folder, err := chooseProject(c.folders, c.name, "home")
		expect.Equal(t, "folder", folder, c.want)
		expect.Equal(t, "refused", fault.Has(err, reason.ProjectNeeded), c.refusal != "")
		expect.Contains(t, "refusal", fmt.Sprint(err), c.refusal)
	}
}

func TestParagraphs(t *testing.T) {
	for want, parts := range map[string][]string{
		"":               {"", ""},
		"diff":           {"", "diff", ""},
		"Review\n\ndiff": {"Review", "diff", ""},
		"a\n\nb\n\nc":    {"a", "b", "c"},
	} {
		expect.Equal(t, "text", paragraphs(parts...), want)
	}
}

func TestEnumFlag(t *testing.T) {
	for name, want := range map[string]pb.PermissionMode{
		"ask":          pb.PermissionMode_PERMISSION_MODE_ASK,
		"accept-edits": pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS,
		"ASK":          pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED,
		"unspecified":  pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED,
		"":             pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED,
	} {
		var mode pb.PermissionMode
		err := EnumFlag[pb.PermissionMode]{&mode}.Set(name)
		expect.Equal(t, name, mode, want)
		expect.Equal(t, name+" is refused", err != nil, want == pb.PermissionMode_PERMISSION_MODE_UNSPECIFIED)
	}
}

func TestAgentsAreNamedByTheirCapabilities(t *testing.T) {
	const fast = pb.Capability_CAPABILITY_SPEED_MODE
	for _, agent := range registry.All() {
		expect.Contains(t, "all", AgentTitles("or"), agent.Title)
		expect.Contains(t, "choices", AgentChoices(), "--agent "+agent.Name)
		expect.Equal(t, agent.Title+" is fast", strings.Contains(AgentTitles("and", fast), agent.Title), slices.Contains(agent.Capabilities, fast))
	}
}

func TestOutdated(t *testing.T) {
	e := NewEnv(new(cobra.Command))
	e.Self = "hb"
	advice := ". `hb restart` switches to " + version.Name() + " once the running turns have ended."
	for _, c := range []struct{ buildID, version, want string }{
		{version.BuildID(), version.Name(), ""},
		{"other", version.Name(), "The mesh is running an older or different build" + advice},
		{"other", "v1.0.0", "The mesh is running an older or different version, v1.0.0" + advice},
		{"", "", ""},
	} {
		expect.Equal(t, "notice", e.Outdated(&pb.GetStatusResponse{BuildId: c.buildID, Version: c.version}), c.want)
	}
}

// capture returns a screen, and a function that returns what it has been given.
func capture(t *testing.T) (*view.Screen, func() string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	expect.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return view.NewScreen(file), func() string {
		written, err := os.ReadFile(file.Name())
		expect.NoError(t, err)
		return string(written)
	}
}

func TestShowTable(t *testing.T) {
	heading := []string{"ID", "NAME"}
	for _, c := range []struct {
		json              bool
		table             [][]string
		ifEmpty, out, err string
	}{
		{table: [][]string{heading, {"3f2a", "a\nb"}}, ifEmpty: "None.", out: "ID    NAME\n3f2a  a b\n"},
		{table: [][]string{heading}, ifEmpty: "None.", err: "None.\n"},
		{table: [][]string{heading}, out: "ID  NAME\n"},
		{json: true, table: [][]string{heading}, ifEmpty: "None.", out: `{"items":[]}` + "\n"},
	} {
		stdout, out := capture(t)
		stderr, remarks := capture(t)
		console := Console{Out: stdout, Err: stderr, JSON: c.json}
		expect.NoError(t, console.ShowTable(view.Fields{"items": []string(nil)}, c.table, c.ifEmpty))
		expect.Equal(t, "output", out(), c.out)
		expect.Equal(t, "remarks", remarks(), c.err)
	}
}
