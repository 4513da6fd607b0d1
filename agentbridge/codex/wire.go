package codex

import (
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/tools"
)

// What we send. A field without omitempty is sent even when it is empty, since to
// Codex an empty value and an absent one can differ.

type none struct{}

// A request is a notification if it has no id.
type request struct {
	ID     string `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

type response struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result,omitempty"`
	Error  *rpcError       `json:"error,omitempty"`
}

type initializeParams struct {
	ClientInfo   clientInfo      `json:"clientInfo"`
	Capabilities map[string]bool `json:"capabilities"`
}

type clientInfo struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Version string `json:"version"`
}

type configParams struct {
	Cwd *string `json:"cwd,omitempty"` // adds the project's configuration
}

type modelListParams struct {
	IncludeHidden bool `json:"includeHidden,omitempty"`
}

type skillsParams struct {
	Cwds        []string `json:"cwds"`
	ForceReload bool     `json:"forceReload"`
}

type threadRef struct {
	ThreadID string `json:"threadId"`
}

// threadSettings are what a thread is loaded with.
type threadSettings struct {
	Cwd               string `json:"cwd"`
	Model             string `json:"model,omitempty"`
	ApprovalPolicy    any    `json:"approvalPolicy"` // a word, or the user's own object
	ApprovalsReviewer string `json:"approvalsReviewer"`
	Sandbox           string `json:"sandbox,omitempty"`
	Permissions       string `json:"permissions,omitempty"` // a profile, in place of Sandbox
	Config            table  `json:"config"`                // overrides, by dotted key

	advice string // for a command that the sandbox has stopped
}

type threadLoadParams struct {
	threadSettings
	DynamicTools []dynamicTool `json:"dynamicTools,omitempty"` // of a start
	ThreadID     string        `json:"threadId,omitempty"`     // of a resume
	ExcludeTurns bool          `json:"excludeTurns,omitempty"` // of a resume
}

type dynamicTool struct {
	Type string `json:"type"`
	tools.Tool
}

type toolResult struct {
	Success      bool            `json:"success"`
	ContentItems []tools.Content `json:"contentItems"`
}

type threadUpdateParams struct {
	ThreadID      string          `json:"threadId"`
	SandboxPolicy json.RawMessage `json:"sandboxPolicy,omitempty"`
	turnOptions
}

// turnOptions stay with a thread, so they also hold for its subagents and for the turns that
// Codex begins.
type turnOptions struct {
	ServiceTier string `json:"serviceTier,omitempty"`
	Summary     string `json:"summary,omitempty"`
}

type threadRevertParams struct {
	ThreadID     string `json:"threadId"`
	BeforeTurnID string `json:"beforeTurnId"`
}

type threadListParams struct {
	Cwd            []string `json:"cwd"`
	SortKey        string   `json:"sortKey"`
	SourceKinds    []string `json:"sourceKinds"`
	ModelProviders []string `json:"modelProviders"` // all if empty, and the present one if null
	Limit          int      `json:"limit"`
	Cursor         string   `json:"cursor,omitempty"`
}

type historyParams struct {
	ThreadID      string `json:"threadId"`
	SortDirection string `json:"sortDirection,omitempty"`
	ItemsView     string `json:"itemsView,omitempty"`
	Limit         int    `json:"limit,omitempty"`
	Cursor        string `json:"cursor,omitempty"`
}

type itemsReadParams struct {
	ThreadID string   `json:"threadId"`
	TurnID   string   `json:"turnId"`
	ItemIDs  []string `json:"itemIds"`
}

type userMessage struct {
	ThreadID string      `json:"threadId"`
	ClientID string      `json:"clientUserMessageId"`
	Input    []userInput `json:"input"`
}

type userInput struct {
	Type string  `json:"type"`
	Text *string `json:"text,omitempty"`
	Name string  `json:"name,omitempty"`
	Path string  `json:"path,omitempty"`
}

type turnStartParams struct {
	userMessage
	CollaborationMode collaborationMode `json:"collaborationMode"`
	turnOptions
}

type collaborationMode struct {
	Mode     string `json:"mode"`
	Settings struct {
		Model  string  `json:"model"`
		Effort *string `json:"reasoning_effort"`
	} `json:"settings"`
}

type reviewStartParams struct {
	ThreadID string `json:"threadId"`
	Target   struct {
		Type         string `json:"type"`
		Instructions string `json:"instructions,omitempty"`
	} `json:"target"`
}

type turnSteerParams struct {
	userMessage
	ExpectedTurnID string `json:"expectedTurnId"`
}

type turnInterruptParams struct {
	ThreadID string `json:"threadId"`
	TurnID   string `json:"turnId"`
}

type terminateParams struct {
	ThreadID  string `json:"threadId"`
	ProcessID string `json:"processId"`
}

// What we read, with only the fields that we use. Names match whatever their case.

// A message is a request, a notification or a response. Codex's request ids overlap
// ours, so only the method tells them apart.
type message struct {
	ID     json.RawMessage
	Method string
	Params notification
	Result json.RawMessage
	Error  *rpcError

	raw []byte
}

// A notification has the parameters of all that a turn sends, so that a line, which may be
// megabytes long, is decoded once.
type notification struct {
	ThreadID, TurnID, ItemID string

	Turn struct {
		ID, RootTurnID, Status string
		Error                  *turnError
	}
	Item            item
	Delta, Message  string
	Error           turnError
	WillRetry       bool
	Plan, RequestID json.RawMessage
	TokenUsage      tokenUsage
	RateLimits      rateLimits
	Run             hookRun

	Explanation, Stdin         string
	FromModel, ToModel, Reason string
	ShowBufferingUI            bool
}

type toolCall struct {
	Tool      string
	Arguments json.RawMessage
}

type page[T any] struct {
	Data       []T
	NextCursor string
}

type accountState struct {
	Account            *struct{ Type, Email, PlanType string }
	RequiresOpenaiAuth bool
}

type modelInfo struct {
	Model, DisplayName        string
	SupportedReasoningEfforts []struct{ ReasoningEffort string }
	ServiceTiers              []serviceTier
}

type serviceTier struct{ ID string }

type loadedThread struct {
	Thread         struct{ ID string }
	Model          string
	ApprovalPolicy any
	Sandbox        json.RawMessage // given back whole
}

// A terminal is a command that is still running.
type terminal struct{ ItemID, ProcessID, Command, Cwd string }
