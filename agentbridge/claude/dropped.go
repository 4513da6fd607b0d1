package claude

// dropped lists the types, system subtypes and control requests that we know and do not
// show. Any other that we do not handle is shown as an unknown event.
var dropped = []string{
	// A sign of life, or progress of something whose open row shows that it is at work.
	"keep_alive", "thinking_tokens", "task_progress",
	// A hook matters by its outcome, which hook_response gives with all that it printed.
	"hook_started", "hook_progress",
	// A task's end comes as task_notification, and its move to the background as the result
	// of its call.
	"task_updated",
	// Results and requests say the same.
	"session_state_changed",
	// It sums up calls that have rows of their own.
	"tool_use_summary",
	// Memory is context for the model, like the project's instructions, and no step.
	"memory_recall",
	// The composer's list of commands is asked for afresh.
	"commands_changed",

	// These come only to a host that asks: for suggestions, side questions or a copy of the
	// transcript, or by registering hooks or dialogs. The last two are refused.
	"prompt_suggestion", "control_request_progress", "mirror_error", "hook_callback", "request_user_dialog",
	// These come only from Claude's cloud and remote-control workers.
	"files_persisted", "worker_shutting_down",
}
