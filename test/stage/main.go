// Stage runs a world for a browser test, until its standard input closes. It prints one
// line of JSON that describes the world, with a URL through which to script its model
// and start relays.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	world, err := rig.NewWorld(ctx, filepath.Join(rig.Repository(), "bin", "homebase"), nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	routes, relays := (&prompter{model: world.Model}).routes(), &relays{world: world}
	defer relays.close()
	relays.route(ctx, routes)
	control := httptest.NewServer(routes)
	defer control.Close()

	err = json.NewEncoder(os.Stdout).Encode(map[string]any{
		"binary": world.Binary, "env": world.Env, "home": world.Home, "project": world.Project, "control": control.URL,
	})
	if err == nil {
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	return err
}

// A prompter gives the model its scripts.
type prompter struct {
	model *model.Server
	gates sync.Map // chan struct{}, by name
}

func (p *prompter) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /script", p.script)
	routes.HandleFunc("POST /open/{gate}", func(_ http.ResponseWriter, r *http.Request) { close(p.gate(r.PathValue("gate"))) })
	routes.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(p.model.Requests()) })
	return routes
}

func (p *prompter) script(w http.ResponseWriter, r *http.Request) {
	var gated []struct {
		model.Step
		// Gate stands for Hold.
		Gate string
	}
	if err := json.NewDecoder(r.Body).Decode(&gated); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var steps []model.Step
	for _, step := range gated {
		if step.Gate != "" {
			step.Hold = p.gate(step.Gate)
		}
		steps = append(steps, step.Step)
	}
	_, _ = io.WriteString(w, p.model.Script(steps...))
}

func (p *prompter) gate(name string) chan struct{} {
	gate, _ := p.gates.LoadOrStore(name, make(chan struct{}))
	return gate.(chan struct{})
}
