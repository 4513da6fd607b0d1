package rules_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

const module = "github.com/homebase/homebase/"

var services = []string{"services/outbox", "services/artifacts", "services/files", "agentbridge", "preview", "gateway"}

type goPackage struct {
	ImportPath, Doc string
	Imports         []string
}

func list(t *testing.T) (packages []goPackage) {
	command := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Doc,Imports", "./...")
	command.Dir = rig.Repository()
	output, err := command.Output()
	expect.NoError(t, err)
	for decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(string(output), module, ""))); decoder.More(); {
		var p goPackage
		expect.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
	}
	return packages
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// forbidden returns why one package may not import another, if it may not.
func forbidden(importer, imported string) string {
	if importer == "test/bench/articles" {
		return "" // It scores one function of a service.
	}
	if imported == "agentbridge/registry" {
		return "" // It is plain data, and imports nothing but the protos.
	}
	if under(importer, "test/inprocess", "test/fake") && (under(imported, services...) || under(imported, "relay")) {
		return "" // They start the services as main does.
	}
	for _, service := range services {
		if under(imported, service) && !under(importer, service) && (importer != "cli/homebase" || imported != service) {
			return "a service is reached through its API; only main starts it"
		}
	}
	switch {
	case under(imported, "agentbridge/codex", "agentbridge/claude") && importer != "agentbridge" && !under(imported, importer):
		return "only agentbridge itself chooses an adapter"
	case under(imported, "relay") && !under(importer, "relay") && importer != "cli/relayadmin" && importer != "cli/homebase":
		return "a relay is reached through its protocol; only its command and main start one"
	case under(imported, "github.com/jackc") && importer != "relay/postgres", under(imported, "github.com/gomodule/redigo") && importer != "relay/cluster":
		return "PostgreSQL and Redis stay behind their adapters"
	case under(imported, "cli") && !under(importer, "cli"):
		return "nothing builds on the command line"
	case under(importer, "client") && under(imported, "github.com/spf13"):
		return "the client is shared with programs that have no command line"
	case importer == "agentbridge/registry" && imported != "api/homebase/v1" && (strings.Contains(imported, ".") || under(imported, "api", "internal", "agentbridge")):
		return "everything may import the registry, so it stays plain data"
	case under(imported, "test") && !under(importer, "test"):
		return "the scripted model and the rig are not shipped"
	case under(importer, "api") && under(imported, "internal"):
		return "the API stands alone"
	case imported == "github.com/mattn/go-sqlite3" && !under(importer, "internal/sqlite", "test/bench"):
		return "databases are opened in one place, with full sync"
	default:
		return ""
	}
}

func TestImports(t *testing.T) {
	packages := list(t)
	for _, service := range services {
		if !slices.ContainsFunc(packages, func(p goPackage) bool { return p.ImportPath == service }) {
			t.Errorf("%s is not a package, so its rules check nothing", service)
		}
	}
	for _, p := range packages {
		for _, imported := range p.Imports {
			if why := forbidden(p.ImportPath, imported); why != "" {
				t.Errorf("%s imports %s: %s", p.ImportPath, imported, why)
			}
		}
		if p.Doc == "" && p.ImportPath != "api/homebase/v1" {
			t.Errorf("%s has no package comment", p.ImportPath)
		}
	}
}

func TestPublicMethodsAreFullyDeclared(t *testing.T) {
	var names []string
	for _, method := range api.Public() {
		name := method.Public.GetName()
		if slices.Contains(names, name) || method.Process == "" || method.Public.GetReach() == pb.Reach_REACH_UNSPECIFIED {
			t.Errorf("%s needs a name of its own, a process and a reach", method.FullName())
		}
		if weight := method.Public.GetWeight(); weight == pb.Weight_WEIGHT_UNSPECIFIED || (weight == pb.Weight_WEIGHT_STREAM) != method.IsStreamingServer() {
			t.Errorf("%s has the weight %s", name, weight)
		}
		names = append(names, name)
	}
}
