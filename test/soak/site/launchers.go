package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/test/rig"
)

// launcher stands before each agent. It prints without a newline, as a shell that sets the
// window's title does, and drops Codex's stops while a file exists, noting each there.
const launcher = `#!/bin/bash
printf '\033]0;title\007'
exec %q "$@" < <(while IFS= read -r line; do
	if [[ $line == *'"method":"turn/interrupt"'* && -e %[2]q ]]; then echo dropped >> %[2]q; else printf '%%s\n' "$line"; fi
done)
`

func (s *Site) addLaunchers() error {
	s.agents = map[string]string{}
	for _, agent := range registry.All() {
		name, variable := agent.Name, agent.Variable
		path := filepath.Join(s.Root, "launchers", name)
		if err := rig.WriteFile(path, fmt.Sprintf(launcher, s.Env[variable], s.droppedStops())); err != nil {
			return err
		}
		s.agents[name], s.Env[variable] = s.Env[variable], path
	}
	return nil
}

// FindAgent returns the processes of "codex" or "claude".
func (s *Site) FindAgent(name string) []int { return s.Find(s.agents[name] + " ") }

func (s *Site) droppedStops() string { return filepath.Join(s.Root, "dropped-stops") }

// DropStops keeps every stop from reaching Codex, until end is called. That fails if there
// was none.
func (s *Site) DropStops() (end func() error, err error) {
	end = func() error {
		dropped, err := os.ReadFile(s.droppedStops())
		if err == nil && len(dropped) == 0 {
			err = errors.New("no stop was sent to Codex")
		}
		return errors.Join(err, os.Remove(s.droppedStops()))
	}
	return end, rig.WriteFile(s.droppedStops(), "")
}
