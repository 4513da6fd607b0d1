package claude

import (
	"encoding/json"

	"github.com/homebase/homebase/agentbridge/tools"
)

// A line is anything that Claude prints, with the fields that we read. Type and Subtype
// say which group of them is set.
type line struct {
	Type, Subtype string
	UUID          string
	// Set on what a subagent says.
	ParentToolUseID  string   `json:"parent_tool_use_id"`
	AgentID          string   `json:"agent_id"`
	UserMessageUUIDs []string `json:"user_message_uuids"`

	// control_request, control_cancel_request and control_response
	RequestID string `json:"request_id"`
	Request   controlRequest
	Response  struct {
		Subtype, Error string
		RequestID      string `json:"request_id"`
		Response       json.RawMessage
	}

	// command_lifecycle
	CommandUUID string `json:"command_uuid"`
	State       string

	// stream_event
	Event struct {
		Type  string
		Delta struct{ Text, Thinking string }
	}
	AbandonedBlocks *struct{} `json:"abandoned_blocks"`
	ThinkingDisplay string    `json:"thinking_display"`

	// assistant and user
	Message struct {
		Content   []json.RawMessage
		ID, Model string
		Usage     usage
	}
	LocalCommandOutcome struct{ Kind string } `json:"local_command_outcome"`
	Error               string
	Aborted             bool
	ToolUseResult       toolOutcome `json:"tool_use_result"`
	Supersedes          []string
	Narration           []int `json:"narration_block_indexes"`

	// result
	IsError      bool `json:"is_error"`
	Result       string
	Turns        int `json:"num_turns"`
	Errors       []string
	Usage        usage
	ModelUsage   modelUsage
	LocalCommand json.RawMessage `json:"local_command"`

	// rate_limit_event
	RateLimit rateLimit `json:"rate_limit_info"`

	// tool_progress
	SubagentRetry struct {
		retry
		AgentID string `json:"agent_id"`
	} `json:"subagent_retry"`

	// active_goal
	Goal struct {
		LastReason string `json:"last_reason"`
	} `json:"value"`

	// system
	retry
	hookRun
	TaskID              string `json:"task_id"`
	ToolUseID           string `json:"tool_use_id"`
	TaskType            string `json:"task_type"`
	Description, Prompt string
	IsBackgrounded      bool `json:"is_backgrounded"`
	Status              string
	Summary             string
	Content             string
	Lost                []string
	Tasks               []struct {
		ID      string `json:"task_id"`
		Ambient bool
	}
	Compaction struct {
		TokensAfter int64 `json:"post_tokens"`
	} `json:"compact_metadata"`
	CompactResult       string         `json:"compact_result"`
	CompactError        string         `json:"compact_error"`
	Servers             []serverStatus `json:"mcp_servers"`
	PluginErrors        []pluginError  `json:"plugin_errors"`
	PromptOutcome       *promptOutcome `json:"prompt_submit_outcome"`
	Halts               bool           `json:"prevent_continuation"`
	Retracted           []string       `json:"retracted_message_uuids"`
	Level, Name         string
	Key, Text, Priority string
}

// A retry is a request to the model that Claude is about to repeat.
type retry struct {
	Attempt     int
	MaxRetries  int       `json:"max_retries"`
	ErrorStatus int       `json:"error_status"`
	UsageLimit  *struct{} `json:"usage_limit"`
}

type usage struct {
	Input        int64 `json:"input_tokens"`
	CacheWritten int64 `json:"cache_creation_input_tokens"`
	CacheRead    int64 `json:"cache_read_input_tokens"`
	Output       int64 `json:"output_tokens"`
}

// A rateLimit may lack any field but its status, which says nothing about that field.
type rateLimit struct {
	Status, RateLimitType string
	limitWindow           // of that type
	UnifiedWindows        map[string]limitWindow
	IsUsingOverage        *bool
}

type limitWindow struct {
	Utilization *float64 // from 0 to 1
	ResetsAt    int64
}

// A block is one part of a message's content.
type block struct {
	Type, Text, Thinking string

	// tool_use
	ID, Name string
	Input    json.RawMessage

	// tool_result
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   json.RawMessage
}

// A toolOutcome is the structured side of a tool's result.
type toolOutcome struct {
	Type                string
	BackgroundTaskID    string
	Stdout              string
	PersistedOutputPath string
	PersistedOutputSize int64
	// Set when a command's status was not zero but is no failure, as for grep.
	ReturnCodeInterpretation string
	StructuredPatch          []struct {
		OldStart, OldLines, NewStart, NewLines int
		Lines                                  []string
	}
}

type controlRequest struct {
	Subtype    string
	ToolName   string `json:"tool_name"`
	ToolUseID  string `json:"tool_use_id"`
	Input      json.RawMessage
	Message    tools.Request
	Reason     string `json:"decision_reason"`
	ReasonType string `json:"decision_reason_type"`
	NoAlways   bool   `json:"suppress_always_allow_rule"`
	// Approvable is set for a safety check that need not be answered by a person.
	Approvable bool `json:"classifier_approvable"`
	// Each of these says that a person must answer.
	AskRule       *struct{} `json:"matched_ask_rule"`
	NeedsUser     bool      `json:"requires_user_interaction"`
	DefaultToNo   bool      `json:"default_to_no"`
	AutoUnchecked bool      `json:"auto_mode_unchecked"`

	Suggestions []permissionUpdate `json:"permission_suggestions"`
}

type rule struct {
	ToolName    string `json:"toolName"`
	RuleContent string `json:"ruleContent,omitempty"`
}

// A greeting is the reply to initialize.
type greeting struct {
	Version        string `json:"claude_code_version"`
	PermissionMode string `json:"current_permission_mode"`
	Account        account
	Commands       []struct {
		Name, Description, ArgumentHint string
		Aliases                         []string
	}
	Models []struct {
		Value, DisplayName string
		Efforts            []string `json:"supportedEffortLevels"`
	}
}

// An account says how Claude signs its requests.
type account struct {
	TokenSource, APIKeySource, APIProvider string
	SubscriptionType, Email                string
}

// settings is the reply to get_settings.
type settings struct {
	Effective struct {
		Permissions struct {
			Deny, Ask                                 []string
			DefaultMode, DisableBypassPermissionsMode string
		}
		Env struct {
			BaseURL    string `json:"ANTHROPIC_BASE_URL"`
			TempFolder string `json:"CLAUDE_CODE_TMPDIR"`
		}
	}
	// Errors names the files that Claude has skipped.
	Errors []struct{ File, Path, Message string }
}
