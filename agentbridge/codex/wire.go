package codex

import (
	"encoding/json"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

type object = map[string]any

// A line is a request, a notification or a reply. Codex's request ids overlap
// ours, so only the method tells them apart.
type line struct {
	ID     json.RawMessage
	Method string
	Params params
	Result json.RawMessage
	Error  *struct{ Message string }
}

// params has the fields that we read, of any method.
type params struct {
	ThreadID, TurnID, ItemID string

	Turn struct {
		ID, RootTurnID, Status string
		Error                  *turnError
	}
	Item      item
	Delta     string
	Error     turnError
	WillRetry bool
	Message   string
	Plan      json.RawMessage

	TokenUsage tokenUsage
	RateLimits rateLimits

	// Requests
	RequestID              json.RawMessage
	Kind, Reason           string
	Command, Cwd           string
	NetworkApprovalContext *struct{ Host string }
	AdditionalPermissions  any
	// ProposedExecpolicyAmendment is the rule that Codex's terminal would offer to save.
	ProposedExecpolicyAmendment []string
	GrantRoot                   string
	Permissions                 json.RawMessage
	ServerName, Mode            string
	Tool                        string
	Arguments                   json.RawMessage
	RequestedSchema             struct{ Properties object }
	Meta                        struct {
		ToolParams json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
	Questions []struct {
		ID, Question string
		IsSecret     bool
		Options      []*pb.Choice
	}
}

// threadParams is all that many methods take.
type threadParams struct {
	ThreadID string `json:"threadId"`
}

// An item is one step of a turn.
type item struct {
	Type, ID, Status string
	ClientID         string

	Text      string
	Summary   []string
	Content   []string
	Questions []struct {
		Title   string
		Options []string
	}

	Command, Cwd     string
	ExitCode         *int32
	AggregatedOutput *string

	Changes []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content json.RawMessage }
	ContentItems []struct{ Text string }
	Error        struct{ Message string }

	Query, Path string

	Prompt, AgentPath, AgentThreadID string
	ReceiverThreadIDs                []string
	Kind                             string
}

type turnError struct {
	Message, AdditionalDetails string
	CodexErrorInfo             json.RawMessage
}

type tokenUsage struct {
	Total, Last        tokens
	ModelContextWindow int64
}

type tokens struct{ InputTokens, CachedInputTokens, OutputTokens, TotalTokens int64 }

type rateLimits struct {
	LimitID            string
	Primary, Secondary *window
}

type window struct {
	WindowDurationMins int32
	UsedPercent        float64
	ResetsAt           int64
}

// A terminal is a command that is still running.
type terminal struct{ ItemID, ProcessID, Command, Cwd string }
