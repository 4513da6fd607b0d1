package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// lineOf returns a notification about the turn "u" of the thread "t".
func lineOf(method, params string) string {
	return fmt.Sprintf(`{"method":%q,"params":{"threadId":"t","turnId":"u"%s}}`, method, strings.TrimSuffix(","+params, ","))
}

var (
	startLine = lineOf(turnStarted, `"turn":{"id":"u"}`)
	endLine   = lineOf(turnCompleted, `"turn":{"id":"u","status":"completed"}`)
)

// A player feeds lines to a server whose thread "t" a turn has claimed.
type player struct {
	*testing.T
	process *child.Process
}

func newPlayer(t *testing.T) player { return player{t, agenttest.ExitedProcess(t)} }

// play returns the rows that the lines lead to, and the turn's error.
func (p player) play(lines ...string) (rows []*pb.Row, err error) {
	host := new(agenttest.Host)
	s := newServer(p.process, tools.New(host), home.Dir(p.TempDir()))
	close(s.ready)
	t := newTurn(&pb.RunSpec{MessageId: "m"}, host.NewRun("session", "run"))
	t.kind = messageTurn
	s.register(t)
	s.tryClaim(t, "t")
	for _, line := range lines {
		s.handle([]byte(line))
	}
	s.read()
	for _, event := range host.Check(p.T, t.ended) {
		if row := event.GetUpsert(); row != nil {
			rows = append(rows, row)
		}
	}
	return rows, t.err
}

// knows reports whether a line in a turn leads to no unknown event.
func (p player) knows(line string) bool {
	rows, _ := p.play(startLine, line)
	return !slices.ContainsFunc(rows, func(row *pb.Row) bool { return row.GetUnknownEvent() != nil })
}

// A union is a schema whose variants one property tells apart.
type union struct {
	OneOf []struct {
		Properties struct{ Method, Type struct{ Enum []string } }
	}
	Definitions struct{ ThreadItem *union }
}

func (u union) names() (names []string) {
	for _, variant := range u.OneOf {
		names = slices.Concat(names, variant.Properties.Method.Enum, variant.Properties.Type.Enum)
	}
	return names
}

func TestAccountsForAllOfCodexsSchema(t *testing.T) {
	world, err := rig.NewWorld(t.Context(), "", nil)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, world.Close()) })
	generate := world.Command(t.Context(), world.Env[registry.Codex.Variable], "app-server", "generate-json-schema", "--experimental", "--out", world.Project)
	expect.NoError(t, generate.Run())
	read := func(name string) (schema union) {
		text, err := os.ReadFile(filepath.Join(world.Project, name+".json"))
		expect.NoError(t, err)
		expect.NoError(t, json.Unmarshal(text, &schema))
		return schema
	}
	notifications, p := read("ServerNotification"), newPlayer(t)
	unknown := func(names []string, line func(name string) string) []string {
		// The made-up name proves that an unknown one would be found.
		return slices.DeleteFunc(append(names, "novel"), func(name string) bool { return p.knows(line(name)) })
	}

	notify := func(method string) string { return lineOf(method, `"item":{"type":"plan"}`) }
	expect.Equal(t, "unknown notifications", unknown(notifications.names(), notify), []string{"novel"})
	for _, method := range ignored {
		expect.Equal(t, "the schema has "+method, slices.Contains(notifications.names(), method), true)
	}

	items := notifications.Definitions.ThreadItem.names()
	expect.Contains(t, "items", strings.Join(items, " "), "commandExecution")
	completed := func(kind string) string {
		return lineOf(itemCompleted, fmt.Sprintf(`"item":{"id":"i","type":%q}`, kind))
	}
	expect.Equal(t, "unknown items", unknown(items, completed), []string{"novel"})

	request := func(method string) string { return `{"id":1,` + lineOf(method, "")[1:] }
	expect.Equal(t, "requests that are refused, and shown as unknown", unknown(read("ServerRequest").names(), request), []string{
		"account/chatgptAuthTokens/refresh", // only for a client that holds the tokens itself
		"attestation/generate",              // only for one that offers it in its handshake
		"applyPatchApproval",                // only for turns that the old API starts
		"execCommandApproval",               // likewise
		"novel",
	})
}

func TestNotices(t *testing.T) {
	mcp := func(status string) string { return lineOf(mcpStatusUpdated, `"name":"db","status":"`+status+`"`) }
	hook := func(event, status, kind string) string {
		return lineOf(hookCompleted, fmt.Sprintf(`"run":{"eventName":%q,"status":%q,"sourcePath":"/h","entries":[{"kind":%q,"text":"Why"}]}`, event, status, kind))
	}
	const mcpFailed, hookFailed = `The MCP server "db" failed to start.`, "A Stop hook in /h failed: Why"
	for name, c := range map[string]struct{ lines, want []string }{
		"a warning before, in and after a turn": {
			[]string{lineOf(warning, `"message":"A"`), startLine, lineOf(warning, `"message":"A"`), endLine, lineOf(warning, `"message":"B"`)},
			[]string{"A", "B"},
		},
		"a warning without a thread": {[]string{startLine, `{"method":"warning","params":{"message":"A"}}`}, []string{"A"}},
		"a warning's details and file": {
			[]string{`{"method":"configWarning","params":{"summary":"A","details":"B","path":"/c"}}`}, []string{"A\nB\n/c"},
		},
		"trust that each thread is given": {
			[]string{`{"method":"configWarning","params":{"summary":"Hooks are disabled until the project is trusted"}}`}, nil,
		},
		"a subagent's warning before it is named": {
			[]string{
				startLine, `{"method":"warning","params":{"threadId":"sub","message":"A"}}`,
				`{"method":"turn/started","params":{"threadId":"sub","turn":{"id":"v"}}}`,
				lineOf(itemCompleted, `"item":{"type":"subAgentActivity","kind":"started","agentThreadId":"sub"}`),
			},
			[]string{"A"},
		},
		"an MCP server that stays broken": {[]string{mcp("failed"), mcp("starting"), mcp("cancelled"), mcp("failed")}, []string{mcpFailed}},
		"one that breaks again":           {[]string{mcp("failed"), mcp("ready"), mcp("failed")}, []string{mcpFailed, mcpFailed}},
		"a lost environment": {
			[]string{lineOf(environmentConnected, `"environmentId":"box"`), lineOf(environmentDisconnected, `"environmentId":"box"`)},
			[]string{`Codex has lost its connection to the environment "box".`},
		},
		"a goal": {
			[]string{lineOf(goalCleared, ""), lineOf(goalUpdated, `"goal":{"objective":"Ship","status":"paused","tokensUsed":1}`), lineOf(goalUpdated, `"goal":{"objective":"Ship","status":"paused"}`)},
			[]string{"Codex's goal is paused: Ship"},
		},
		"a verification": {
			[]string{lineOf(modelVerification, `"verifications":["trustedAccessForCyber"]`)},
			[]string{"The model's provider asks you to verify your account for this work: trustedAccessForCyber"},
		},
		"a rerouted model": {
			[]string{startLine, lineOf(modelRerouted, `"fromModel":"large","toModel":"small","reason":"highRiskCyberActivity"`)},
			[]string{"The provider sent this turn to small instead of large (highRiskCyberActivity)."},
		},
		"a reply that is held back": {
			[]string{startLine, lineOf(safetyBuffering, `"showBufferingUi":false`), lineOf(safetyBuffering, `"showBufferingUi":true`)},
			[]string{"The provider holds the reply back while it runs extra safety checks."},
		},
		"a sign-in that is renewed": {[]string{startLine, lineOf(authRecovering, `"message":"A"`), lineOf(authRecovered, `"message":"B"`)}, []string{"A", "B"}},
		"a hook's context":          {[]string{startLine, hook("postToolUse", "completed", "context")}, nil},
		"a hook that stops":         {[]string{startLine, hook("postToolUse", "stopped", "stop")}, []string{"A PostToolUse hook stopped the turn: Why"}},
		"a hook that fails again": {
			[]string{startLine, hook("stop", "failed", "error"), hook("stop", "failed", "error"), hook("stop", "completed", "context"), hook("stop", "failed", "error")},
			[]string{hookFailed, hookFailed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows, _ := newPlayer(t).play(c.lines...)
			var notices []string
			for _, row := range rows {
				if notice := row.GetNotice(); notice != nil {
					notices = append(notices, notice.GetText())
				}
			}
			expect.Equal(t, "notices", notices, c.want)
		})
	}
}

func TestAHookAtTheSessionsStartCanBlockItsMessage(t *testing.T) {
	stopped := lineOf(hookCompleted, `"run":{"eventName":"sessionStart","status":"stopped","entries":[{"kind":"stop","text":"No"}]}`)
	_, err := newPlayer(t).play(startLine, stopped, endLine)
	expect.Equal(t, "the run's error", err, agent.Blocked("No"))
}

func TestShowsWhatTheAgentTypesIntoACommand(t *testing.T) {
	rows, _ := newPlayer(t).play(startLine, lineOf(commandInput, `"stdin":""`), lineOf(commandInput, `"stdin":"yes\n"`))
	expect.Equal(t, "rows", len(rows), 1)
	expect.Equal(t, "the call", rows[0].GetToolCall(), &pb.ToolCall{Name: "write_stdin", Input: `{"input":"yes\n"}`})
}

func TestShowsAnUnknownNotificationWithoutAThread(t *testing.T) {
	expect.Equal(t, "it is known", newPlayer(t).knows(`{"method":"novel","params":{}}`), false)
}

func TestASparseUpdateKeepsTheResetTime(t *testing.T) {
	soon, late := time.Now().Unix()+100, time.Now().Unix()+200
	update := func(limit, kind string, percent int, resetsAt int64) string {
		return lineOf(rateLimitsUpdated, fmt.Sprintf(`"rateLimits":{"limitId":%q,%q:{"usedPercent":%d,"resetsAt":%d}}`, limit, kind, percent, resetsAt))
	}
	full := update("codex", "primary", 100, soon)
	failed := lineOf(turnCompleted, `"turn":{"id":"u","status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}`)
	for name, c := range map[string]struct {
		updates []string
		want    int64
	}{
		"another limit":              {[]string{full, update("spark", "primary", 5, late)}, soon},
		"another window":             {[]string{full, update("codex", "secondary", 5, late)}, soon},
		"no window":                  {[]string{full, lineOf(rateLimitsUpdated, `"rateLimits":{}`)}, soon},
		"no reset time":              {[]string{full, update("codex", "primary", 100, 0)}, soon},
		"both windows used up":       {[]string{update("codex", "secondary", 100, late), full}, late},
		"another model's limit":      {[]string{update("spark", "primary", 100, late), full}, soon},
		"a limit that has lifted":    {[]string{full, update("codex", "primary", 5, late)}, 0},
		"a reset time that has gone": {[]string{update("codex", "primary", 100, 1), update("codex", "primary", 100, 0)}, 0},
	} {
		_, err := newPlayer(t).play(slices.Concat([]string{startLine}, c.updates, []string{failed})...)
		expect.Equal[error](t, name, err, &agent.UsageLimitError{ResetsAt: c.want})
	}
}

func TestOnlyFastChoosesATierThatCostsMore(t *testing.T) {
	for own, want := range map[string]string{"": standardTier, "fast": standardTier, "priority": standardTier, "flex": flexTier} {
		expect.Equal(t, "off with "+own, chooseTier(&pb.RunSpec{}, config{ServiceTier: own}), want)
		expect.Equal(t, "on with "+own, chooseTier(&pb.RunSpec{SpeedMode: pb.SpeedMode_SPEED_MODE_FAST}, config{ServiceTier: own}), fastTier)
	}
}

func TestAFailedTurnKeepsItsExplanation(t *testing.T) {
	failed := decode[turnError](t, `{"message":"No.","additionalDetails":"No.","misalignment":{"detailedExplanation":"This is why."}}`)
	expect.Equal(t, "the error", failed.classify(0), agent.ModelError("No. This is why."))
}
