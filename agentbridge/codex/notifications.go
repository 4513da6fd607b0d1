package codex

// Every notification in Codex's schema is below, and a test holds the two together. One
// that a newer Codex adds is shown as an unknown event.

// The notifications that events.go acts on.
const (
	turnStarted        = "turn/started"
	turnCompleted      = "turn/completed"
	turnPlanUpdated    = "turn/plan/updated"
	turnFailing        = "error"
	itemStarted        = "item/started"
	itemCompleted      = "item/completed"
	messageDelta       = "item/agentMessage/delta"
	reasoningDelta     = "item/reasoning/textDelta"
	summaryDelta       = "item/reasoning/summaryTextDelta"
	summaryPartAdded   = "item/reasoning/summaryPartAdded"
	commandOutputDelta = "item/commandExecution/outputDelta"
	commandInput       = "item/commandExecution/terminalInteraction"
	hookStarted        = "hook/started"
	hookCompleted      = "hook/completed"
	requestResolved    = "serverRequest/resolved"
	threadClosed       = "thread/closed"
	tokenUsageUpdated  = "thread/tokenUsage/updated"
	rateLimitsUpdated  = "account/rateLimits/updated"
	guardianWarning    = "guardianWarning"
	strictReview       = "autoApprovalReview/strictReviewRequired"
	modelRerouted      = "model/rerouted"
	safetyBuffering    = "model/safetyBuffering/updated"
	authRecovering     = "modelProvider/authRecoveryStarted"
	authRecovered      = "modelProvider/authRecoveryCompleted"
)

// The notifications of lasting conditions, which problems.go acts on.
const (
	warning                 = "warning"
	configWarning           = "configWarning"
	deprecationNotice       = "deprecationNotice"
	mcpStatusUpdated        = "mcpServer/startupStatus/updated"
	modelVerification       = "model/verification"
	environmentConnected    = "thread/environment/connected"
	environmentDisconnected = "thread/environment/disconnected"
	goalUpdated             = "thread/goal/updated"
	goalCleared             = "thread/goal/cleared"
)

// ignored lists the notifications that we drop, under the reason.
var ignored = []string{
	// The item that completes holds the whole plan, patch or result.
	"item/plan/delta", "item/fileChange/patchUpdated", "item/mcpToolCall/progress",
	// Items have taken their place.
	"item/fileChange/outputDelta", "thread/compacted",
	// It adds up the turn's edits, each of which has a row.
	"turn/diff/updated",
	// The step stays open during the review, and a guardianWarning gives the verdict.
	"item/autoApprovalReview/started", "item/autoApprovalReview/completed",
	// The provider's untyped data, with no words for a person. A refusal fails the turn.
	"turn/moderationMetadata",

	// They repeat our own request, or what the turn's events say.
	"thread/started", "thread/status/changed", "thread/settings/updated", "thread/reverted",
	"thread/archived", "thread/unarchived",
	// Codex's own apps file and queue conversations with these. Sessions have their own.
	"thread/deleted", "thread/name/updated", "thread/readState/changed", "thread/section/changed",
	"thread/attachment/updated", "thread/project/updated", "project/changed", "thread/queue/changed",
	// We ask for skills and the account when we need them, and list no apps. A sign-in that
	// has lapsed fails the turn.
	"skills/changed", "account/updated", "account/gatewayOAuth/changed", "app/list/updated",

	// They follow requests that we never make.
	"account/login/completed", "mcpServer/oauthLogin/completed", "mcpServer/event/stream/notification",
	"command/exec/outputDelta", "process/outputDelta", "process/exited", "fs/changed",
	"fuzzyFileSearch/sessionUpdated", "fuzzyFileSearch/sessionCompleted", "thread/search/partial",
	"thread/prediction/updated", "thread/sample/textDelta", "remoteControl/status/changed",
	"externalAgentConfig/import/progress", "externalAgentConfig/import/completed",
	// They belong to voice conversations, which we never start.
	"thread/realtime/started", "thread/realtime/itemAdded", "thread/realtime/item/started",
	"thread/realtime/item/transcript/delta", "thread/realtime/item/completed", "thread/realtime/transcript/delta",
	"thread/realtime/transcript/done", "thread/realtime/outputAudio/delta", "thread/realtime/sdp",
	"thread/realtime/error", "thread/realtime/closed",
	// Only Codex for Windows sends them, and under WSL we run Codex for Linux.
	"windows/worldWritableWarning", "windowsSandbox/setupCompleted",
}
