package codex

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/payer"
)

// Codex reports a lasting problem when its process starts, when it loads a thread or just
// before a turn, so often with no turn in progress, and often more than once.

// untrustedProject is in the warning of a server that a wrapper starts in a project. It
// does not apply, since each thread is told whether to trust its project.
const untrustedProject = "until the project is trusted"

// A problem is the present state of one topic. It has no texts once all is well.
type problem struct {
	topic string
	texts []string
	file  string // that caused it, if Codex says
}

// A startupProblem is reported once for all the sessions that a server will have.
type startupProblem struct {
	problem
	stamp string // of its file, which may be corrected while the server runs
}

// problemParams has the parameters of all the notifications that problemIn reads.
type problemParams struct {
	Message                string
	Summary, Details, Path string
	Name, Status, Error    string
	Verifications          []string
	EnvironmentID          string
	Goal                   struct{ Objective, Status string }
}

var goalStates = map[string]string{
	"active": "Codex works towards a goal, and starts turns for it by itself", "complete": "Codex has reached its goal",
	"paused": "Codex's goal is paused", "blocked": "Codex's goal is blocked",
	"usageLimited": "Codex's goal has met a usage limit", "budgetLimited": "Codex's goal has used up its budget",
}

// problemIn returns the problem that a notification reports, if it is of that kind.
func problemIn(m *message) (_ problem, found bool) {
	switch m.Method {
	case warning, configWarning, deprecationNotice:
		return paramsOf[problemParams](m).warning(), true
	case mcpStatusUpdated:
		return paramsOf[problemParams](m).mcpStatus(), true
	case modelVerification:
		needs := paramsOf[problemParams](m).Verifications
		text := "The model's provider asks you to verify your account for this work: " + strings.Join(needs, ", ")
		return problemIf(len(needs) > 0, "verification", text), true
	case environmentConnected, environmentDisconnected:
		id := paramsOf[problemParams](m).EnvironmentID
		text := fmt.Sprintf("Codex has lost its connection to the environment %q.", id)
		return problemIf(m.Method == environmentDisconnected, "environment/"+id, text), true
	case goalUpdated, goalCleared:
		goal := paramsOf[problemParams](m).Goal
		text := cmp.Or(goalStates[goal.Status], "Codex's goal is "+goal.Status) + ": " + goal.Objective
		return problemIf(m.Method == goalUpdated, "goal", text), true
	default:
		return problem{}, false
	}
}

func problemIf(present bool, topic, text string) problem {
	if !present {
		return problem{topic: topic}
	}
	return problem{topic: topic, texts: []string{text}}
}

// warning makes a topic of each text, since Codex never says that one has ceased to apply.
func (p problemParams) warning() problem {
	text := strings.TrimSpace(cmp.Or(p.Message, p.Summary) + "\n" + p.Details)
	if !strings.Contains(text, p.Path) {
		text += "\n" + p.Path
	}
	warned := problemIf(text != "" && !strings.Contains(text, untrustedProject), text, text)
	warned.file = p.Path
	return warned
}

func (p problemParams) mcpStatus() problem {
	if p.Status != "failed" && p.Status != "ready" {
		return problem{} // Whether it works is not known yet.
	}
	text := cmp.Or(p.Error, fmt.Sprintf("The MCP server %q failed to start.", p.Name)) // Codex's error names the server.
	return problemIf(p.Status == "failed", "mcp/"+p.Name, text)
}

// tell uses the session's own timeline, since each subagent meets the same problems.
func (p problem) tell(run *agent.Run) { run.Root().Problems(p.topic, p.texts...) }

// register makes a turn hear of the problems that name no thread, until unregister.
func (s *server) register(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.registered[t] = true
	for _, p := range s.startupProblems {
		if p.stamp == s.stampOf(p.problem) {
			p.tell(t.run)
		}
	}
}

func (s *server) unregister(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.registered, t)
}

func (s *server) stampOf(p problem) string { return payer.Stamp(cmp.Or(p.file, s.configFile)) }

// The methods below need server.mu held.

func (s *server) reportProblem(threadID string, p problem) {
	if threadID != "" {
		s.untold[threadID] = append(s.untold[threadID], p)
		s.tellProblems(threadID)
		return
	}
	turns := s.audience()
	for _, t := range turns {
		p.tell(t.run)
	}
	if len(turns) == 0 {
		s.startupProblems = slices.DeleteFunc(s.startupProblems, func(old startupProblem) bool { return old.topic == p.topic })
		s.startupProblems = append(s.startupProblems, startupProblem{p, s.stampOf(p)})
	}
}

// audience returns the turns that a notification without a thread is about. Loading a
// thread brings those of its project, which are not for the turns that already run.
func (s *server) audience() []*turn {
	all := slices.Collect(maps.Keys(s.registered))
	starting := slices.DeleteFunc(slices.Clone(all), func(t *turn) bool { return t.id != "" })
	if len(starting) > 0 {
		return starting
	}
	return all
}

// tellProblems reports a thread's untold problems, if it has a run to report through.
func (s *server) tellProblems(threadID string) {
	th := s.threads[threadID]
	if th == nil {
		return
	}
	t := th.latest
	if th.turn != nil && th.turn.run != nil {
		t = th.turn
	}
	if t == nil {
		return
	}
	for _, p := range s.untold[threadID] {
		p.tell(t.run)
	}
	delete(s.untold, threadID)
}
