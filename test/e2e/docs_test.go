package e2e_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

func TestTheAPIExamplesWork(t *testing.T) {
	m := harness.New(t)
	harness.Optional(t, "jq")
	harness.Optional(t, "uuidgen")
	grpcurl, err := rig.Tool("bin/grpcurl")
	expect.NoError(t, err)
	m.Env["PATH"] += ":" + filepath.Dir(grpcurl)
	m.Write("app.zip", "an archive")
	_, err = m.World.Up(m.Ctx)
	expect.NoError(t, err)
	m.Connect()

	var script strings.Builder
	script.WriteString(`curl() { echo "$@" >>arguments; command curl "$@"; }` + "\n")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(m.Read(filepath.Join(rig.Repository(), "docs", "api.md")), -1) {
		script.WriteString(block[1] + "echo ---\n")
	}
	result := m.Run(m.Command(m.Ctx, "bash", "-euo", "pipefail", "-c", script.String()+`echo "$id"`))
	expect.Equal(t, "status and errors", []any{result.Status, result.Stderr}, []any{0, ""})
	expect.Lacks(t, "output", result.Stdout, `"error"`)
	expect.Lacks(t, "curl's arguments", m.Read("arguments"), strings.TrimSpace(m.MustCLI("token")))
	printed := strings.Split(result.Stdout, "---\n")
	want := [][]string{
		{"homebase.v1.SessionService\n", "{}"},
		{`"project":`, `"receipt":`, `"rows":`},
		{`"title":"Explain this project"`},
		{`"url":"/tickets/`, `"byteCount":10`},
	}
	expect.Equal(t, "examples", len(printed)-1, len(want))
	for i, parts := range want {
		expect.Contains(t, "an example's output", printed[i], parts...)
	}
	m.Session(strings.Trim(printed[len(want)], "\"\n")).AwaitSuccess()
}
