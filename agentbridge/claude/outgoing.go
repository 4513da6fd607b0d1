package claude

import "encoding/json"

// A controlMessage carries a request of ours, or our response to one of Claude's.
type controlMessage struct {
	Type      string           `json:"type"`
	RequestID string           `json:"request_id,omitempty"`
	Request   *ownRequest      `json:"request,omitempty"`
	Response  *controlResponse `json:"response,omitempty"`
}

// An ownRequest is a control request that we send. Its subtype says which fields it has.
type ownRequest struct {
	Subtype string `json:"subtype"`

	MCPServers   []string `json:"sdkMcpServers,omitempty"`         // initialize
	StopsTasks   bool     `json:"perTaskStopAffordance,omitempty"` // initialize
	Model        string   `json:"model,omitempty"`                 // set_model
	Mode         string   `json:"mode,omitempty"`                  // set_permission_mode
	Settings     any      `json:"settings,omitempty"`              // apply_flag_settings
	CancelQueued bool     `json:"cancel_queued,omitempty"`         // interrupt
	TaskID       string   `json:"task_id,omitempty"`               // stop_task
}

// In these settings, null takes back what was applied before.
type (
	effortSettings struct {
		Effort *string `json:"effortLevel"`
	}
	ruleSettings struct {
		Permissions *allowRules     `json:"permissions"`
		Hooks       json.RawMessage `json:"hooks,omitempty"`
	}
)

type allowRules struct {
	Allow []string `json:"allow"`
}

type controlResponse struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Response  any    `json:"response,omitempty"`
	Error     string `json:"error,omitempty"`
}

// A permissionResult answers can_use_tool.
type permissionResult struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitempty"`
	// UpdatedInput is the tool's own input, whatever that is, with our additions.
	UpdatedInput       map[string]any     `json:"updatedInput,omitempty"`
	UpdatedPermissions []permissionUpdate `json:"updatedPermissions,omitempty"`
}

type permissionUpdate struct {
	Type        string `json:"type"`
	Destination string `json:"destination"`
	Mode        string `json:"mode,omitempty"`     // setMode
	Behavior    string `json:"behavior,omitempty"` // addRules
	Rules       []rule `json:"rules,omitempty"`    // addRules
}

type userMessage struct {
	Type            string  `json:"type"`
	UUID            string  `json:"uuid"`
	ParentToolUseID *string `json:"parent_tool_use_id"`
	Message         struct {
		Role    string        `json:"role"`
		Content []promptBlock `json:"content"`
	} `json:"message"`
	Priority string `json:"priority,omitempty"`
	// Literal has Claude take the text as it is.
	Literal bool `json:"client_composed,omitempty"`
}

type promptBlock struct {
	Type   string       `json:"type"`
	Text   string       `json:"text,omitempty"`
	Source *imageSource `json:"source,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}
