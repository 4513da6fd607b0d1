package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

const turnRounds = 5

// runTurn returns when the turn has ended and its output is stored.
func runTurn(ctx context.Context, world *rig.World, agent, command string) (sessionID string, err error) {
	prompt := world.Model.Script(model.Step{Command: command})
	output, err := world.Homebase(ctx, "run", "--json", "--permission-mode=full", "--agent", agent, prompt).Output()
	var result struct{ SessionID string }
	err = errors.Join(err, json.Unmarshal(output, &result))
	return result.SessionID, err
}

// measureTurns compares a turn that prints 50 MiB with the same turn when a
// client drives the agent itself and throws all output away.
func measureTurns(ctx context.Context, world *rig.World) (figures []figure, err error) {
	if _, err := world.Up(ctx); err != nil {
		return nil, err
	}
	if err := writeLog(world, 50<<20); err != nil {
		return nil, err
	}
	// Without the pause, Codex would stream nothing.
	const command = "sleep 0.3; cat log"

	codex, err := drive(world.Command(ctx, world.Env["HOMEBASE_CODEX_BIN"], "app-server"))
	if err != nil {
		return nil, err
	}
	defer codex.close()
	if _, err := codex.exchange(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"bench","version":"1"}}}`, `{"id":1,`); err != nil {
		return nil, err
	}
	direct := map[string]func(prompt string) error{
		"codex":  func(prompt string) error { return codexTurn(codex, world.Project, prompt) },
		"claude": func(prompt string) error { return claudeTurn(ctx, world, prompt) },
	}
	for _, agent := range []string{"codex", "claude"} {
		ours, base, err := compare(turnRounds,
			func() error { _, err := runTurn(ctx, world, agent, command); return err },
			func() error { return direct[agent](world.Model.Script(model.Step{Command: command})) })
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{agent + " turn that prints 50 MiB", "ms", ours, base, "the agent driven directly", moreBy(1000, "ms")})
	}
	return figures, nil
}

func codexTurn(codex *driver, folder, prompt string) error {
	started, err := codex.exchange(fmt.Sprintf(
		`{"id":2,"method":"thread/start","params":{"cwd":%q,"approvalPolicy":"never","sandbox":"danger-full-access"}}`, folder), `{"id":2,`)
	if err != nil {
		return err
	}
	var reply struct {
		Result struct{ Thread struct{ ID string } }
	}
	if err := json.Unmarshal(started, &reply); err != nil {
		return err
	}
	_, err = codex.exchange(fmt.Sprintf(
		`{"id":3,"method":"turn/start","params":{"threadId":%q,"input":[{"type":"text","text":%q}]}}`, reply.Result.Thread.ID, prompt), `"turn/completed"`)
	return err
}

func claudeTurn(ctx context.Context, world *rig.World, prompt string) error {
	arguments := strings.Fields("--print --input-format=stream-json --output-format=stream-json --verbose --allowedTools=Bash")
	claude, err := drive(world.Command(ctx, world.Env["HOMEBASE_CLAUDE_BIN"], arguments...))
	if err != nil {
		return err
	}
	defer func() { go claude.close() }() // Homebase does not wait for the exit either.
	_, err = claude.exchange(fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%q}}`, prompt), `"type":"result"`)
	return err
}
