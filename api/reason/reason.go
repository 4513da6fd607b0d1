// Code generated from api/homebase/v1/reason.proto by "make generate". DO NOT EDIT.

// Package reason names every way in which a call or a run can fail.
package reason

// A Reason is a stable word for programs, spelled as on the wire.
type Reason string

// The reasons.
const (
	// macOS has refused Homebase access to the folder.
	AccessDenied Reason = "ACCESS_DENIED"
	// macOS is asking, at the computer, whether Homebase may use the folder.
	AccessPending Reason = "ACCESS_PENDING"
	// The agent's process ended, or could not be started.
	AgentExited Reason = "AGENT_EXITED"
	// The agent failed in a way that has no reason of its own.
	AgentFailed Reason = "AGENT_FAILED"
	// agentbridge or the computer stopped during the run.
	AgentLost Reason = "AGENT_LOST"
	// The agent's program was not found.
	AgentMissing Reason = "AGENT_MISSING"
	// The agent answered a request with an error.
	AgentRefused Reason = "AGENT_REFUSED"
	// The agent is not signed in.
	AgentSignedOut Reason = "AGENT_SIGNED_OUT"
	// The agent is older than Homebase accepts.
	AgentTooOld Reason = "AGENT_TOO_OLD"
	// The agent did not answer in time.
	AgentUnresponsive Reason = "AGENT_UNRESPONSIVE"
	// A mesh already runs on this data folder.
	AlreadyRunning Reason = "ALREADY_RUNNING"
	// Another answer came first, or the request has expired.
	AnswerOverruled Reason = "ANSWER_OVERRULED"
	// The attachment id was used for a different file.
	AttachmentIDTaken Reason = "ATTACHMENT_ID_TAKEN"
	// The attachment has not been uploaded to its end.
	AttachmentIncomplete Reason = "ATTACHMENT_INCOMPLETE"
	// The session has no such attachment.
	AttachmentNotFound Reason = "ATTACHMENT_NOT_FOUND"
	// Git allows no branch of that name.
	BadBranch Reason = "BAD_BRANCH"
	// A sealed frame was damaged, changed or replayed.
	BadFrame Reason = "BAD_FRAME"
	// The branch exists, or its name collides with one that does.
	BranchTaken Reason = "BRANCH_TAKEN"
	// No slot is free, or too many calls are open.
	Busy Reason = "BUSY"
	// The caller gave up.
	Cancelled Reason = "CANCELLED"
	// The session's agent cannot do that.
	CapabilityMissing Reason = "CAPABILITY_MISSING"
	// The request conflicts with the present state.
	Conflict Reason = "CONFLICT"
	// The agent has saved no such conversation.
	ConversationNotFound Reason = "CONVERSATION_NOT_FOUND"
	// A database is damaged.
	DatabaseDamaged Reason = "DATABASE_DAMAGED"
	// A database cannot be written.
	DatabaseReadOnly Reason = "DATABASE_READ_ONLY"
	// A later version of Homebase wrote the database.
	DatabaseTooNew Reason = "DATABASE_TOO_NEW"
	// The data folder, or part of it, was removed while the mesh ran.
	DataRemoved Reason = "DATA_REMOVED"
	// A message may have reached the agent, and the user has to decide.
	DeliveryUncertain Reason = "DELIVERY_UNCERTAIN"
	// The agent asked for something, and was denied.
	Denied Reason = "DENIED"
	// The computer has no link to the relay.
	DesktopOffline Reason = "DESKTOP_OFFLINE"
	// The computer has just lost its link to the relay.
	DesktopReconnecting Reason = "DESKTOP_RECONNECTING"
	// The relay answers, but the computer does not.
	DesktopSilent Reason = "DESKTOP_SILENT"
	// There is no such folder.
	DirectoryNotFound Reason = "DIRECTORY_NOT_FOUND"
	// The folder cannot be written.
	DirectoryNotWritable Reason = "DIRECTORY_NOT_WRITABLE"
	// Something is at the path for the new worktree.
	DirectoryTaken Reason = "DIRECTORY_TAKEN"
	// The disk is full.
	DiskFull Reason = "DISK_FULL"
	// The disk has too little room for the file.
	DiskLow Reason = "DISK_LOW"
	// Converting the document takes too much time or memory.
	DocumentTooComplex Reason = "DOCUMENT_TOO_COMPLEX"
	// The message has neither text nor attachments.
	EmptyMessage Reason = "EMPTY_MESSAGE"
	// The agentbridge that the call was meant for has stopped.
	EpochEnded Reason = "EPOCH_ENDED"
	// The web page could not be fetched.
	FetchFailed Reason = "FETCH_FAILED"
	// Playing the file needs ffmpeg, which is not installed.
	FFmpegMissing Reason = "FFMPEG_MISSING"
	// The file changed while it was read.
	FileChanged Reason = "FILE_CHANGED"
	// A file is already at the destination.
	FileExists Reason = "FILE_EXISTS"
	// The file is not text.
	FileIsBinary Reason = "FILE_IS_BINARY"
	// There is no such file.
	FileNotFound Reason = "FILE_NOT_FOUND"
	// Homebase has no permission to read the file.
	FileUnreadable Reason = "FILE_UNREADABLE"
	// The caller may not do that.
	Forbidden Reason = "FORBIDDEN"
	// The Host header does not name a loopback address.
	ForeignHost Reason = "FOREIGN_HOST"
	// A page of another origin made the call.
	ForeignOrigin Reason = "FOREIGN_ORIGIN"
	// The output has been replaced since its row was read.
	GenerationGone Reason = "GENERATION_GONE"
	// Git failed, or is missing or too old.
	GitFailed Reason = "GIT_FAILED"
	// The upload does not have the hash that was announced.
	HashMismatch Reason = "HASH_MISMATCH"
	// The agent's saved history cannot be read.
	HistoryUnreadable Reason = "HISTORY_UNREADABLE"
	// The agent could not save its history.
	HistoryUnsaved Reason = "HISTORY_UNSAVED"
	// A change through a relay has no idempotency key.
	IdempotencyKeyRequired Reason = "IDEMPOTENCY_KEY_REQUIRED"
	// The idempotency key was used for a different request.
	IdempotencyKeyReused Reason = "IDEMPOTENCY_KEY_REUSED"
	// The relay's address has no TLS, and is not on loopback.
	InsecureRelay Reason = "INSECURE_RELAY"
	// An agent tried to restart the mesh that runs it.
	InsideTurn Reason = "INSIDE_TURN"
	// Something failed that should not have.
	Internal Reason = "INTERNAL"
	// The answers do not fit the questions.
	InvalidAnswers Reason = "INVALID_ANSWERS"
	// The chunk is not the upload's next one.
	InvalidChunk Reason = "INVALID_CHUNK"
	// The push endpoint is not a plain https URL.
	InvalidEndpoint Reason = "INVALID_ENDPOINT"
	// The method did not give out this page token.
	InvalidPageToken Reason = "INVALID_PAGE_TOKEN"
	// The parameters do not decode, or are out of bounds.
	InvalidParameters Reason = "INVALID_PARAMETERS"
	// The push subscription's keys are malformed.
	InvalidPushKeys Reason = "INVALID_PUSH_KEYS"
	// The search query cannot be used.
	InvalidQuery Reason = "INVALID_QUERY"
	// The send mode is unknown, or does not suit the message.
	InvalidSendMode Reason = "INVALID_SEND_MODE"
	// The address is not an http or https URL.
	InvalidURL Reason = "INVALID_URL"
	// Another program has the conversation open.
	InUseElsewhere Reason = "IN_USE_ELSEWHERE"
	// The path names a folder.
	IsAFolder Reason = "IS_A_FOLDER"
	// The pairing or sign-in link is spent, expired or wrong.
	LinkExpired Reason = "LINK_EXPIRED"
	// The command does not work with --remote.
	LocalCommand Reason = "LOCAL_COMMAND"
	// A paired device may not do that.
	LocalOnly Reason = "LOCAL_ONLY"
	// The image has too many pixels.
	MediaTooLarge Reason = "MEDIA_TOO_LARGE"
	// The image, audio or video cannot be decoded.
	MediaUnreadable Reason = "MEDIA_UNREADABLE"
	// Homebase was stopped during the run.
	MeshStopped Reason = "MESH_STOPPED"
	// The session has no such message.
	MessageNotFound Reason = "MESSAGE_NOT_FOUND"
	// That message cannot be replaced.
	MessageNotReplaceable Reason = "MESSAGE_NOT_REPLACEABLE"
	// The message has been sent or cancelled.
	MessageNotWaiting Reason = "MESSAGE_NOT_WAITING"
	// The model's provider answered with an error.
	ModelError Reason = "MODEL_ERROR"
	// The run was stopped because its permission mode was lowered.
	ModeLowered Reason = "MODE_LOWERED"
	// The run was stopped because the agent did not take its new permission mode.
	ModeRefused Reason = "MODE_REFUSED"
	// The document is nested too deeply to render.
	NestedTooDeeply Reason = "NESTED_TOO_DEEPLY"
	// The last run left no unfinished work.
	NothingToContinue Reason = "NOTHING_TO_CONTINUE"
	// The path does not name a folder.
	NotAFolder Reason = "NOT_A_FOLDER"
	// The text is not a whole pairing link.
	NotALink Reason = "NOT_A_LINK"
	// The address does not lead to a readable page.
	NotAPage Reason = "NOT_A_PAGE"
	// The project is not a Git repository.
	NotARepository Reason = "NOT_A_REPOSITORY"
	// The JSON is not a JSON-RPC request.
	NotARequest Reason = "NOT_A_REQUEST"
	// No agent can work in that folder of the worktree.
	NotASubfolder Reason = "NOT_A_SUBFOLDER"
	// The folder is not a worktree of an added project.
	NotAWorktree Reason = "NOT_A_WORKTREE"
	// What was named does not exist.
	NotFound Reason = "NOT_FOUND"
	// The file is not an HTML document.
	NotHTML Reason = "NOT_HTML"
	// The body is not JSON.
	NotJSON Reason = "NOT_JSON"
	// The computer has no relay.
	NotLinked Reason = "NOT_LINKED"
	// The file is no image, audio or video of a known kind.
	NotMedia Reason = "NOT_MEDIA"
	// The device is not paired with the computer.
	NotPaired Reason = "NOT_PAIRED"
	// The mesh is not running.
	NotRunning Reason = "NOT_RUNNING"
	// The run could not be started.
	NotStarted Reason = "NOT_STARTED"
	// The push subscription has ended.
	NotSubscribed Reason = "NOT_SUBSCRIBED"
	// No agent is installed and signed in.
	NoAgentReady Reason = "NO_AGENT_READY"
	// There is no such branch, tag or commit.
	NoBase Reason = "NO_BASE"
	// The repository has no commit to start from.
	NoCommit Reason = "NO_COMMIT"
	// The session has no conversation that the agent can open.
	NoConversation Reason = "NO_CONVERSATION"
	// A default profile, model or effort was set without a default agent.
	NoDefaultAgent Reason = "NO_DEFAULT_AGENT"
	// No line matches.
	NoMatch Reason = "NO_MATCH"
	// The last run did not end at a usage limit with a known reset.
	NoResetTime Reason = "NO_RESET_TIME"
	// The output has no such part.
	NoSuchPart Reason = "NO_SUCH_PART"
	// The offset is past the end.
	OffsetOutOfRange Reason = "OFFSET_OUT_OF_RANGE"
	// The operation id was used for a different message.
	OperationIDReused Reason = "OPERATION_ID_REUSED"
	// The device and the computer belong to different accounts at the relay.
	OtherAccount Reason = "OTHER_ACCOUNT"
	// The system service runs another copy of Homebase.
	OtherProgram Reason = "OTHER_PROGRAM"
	// The stored output is damaged.
	OutputDamaged Reason = "OUTPUT_DAMAGED"
	// There is no such output.
	OutputNotFound Reason = "OUTPUT_NOT_FOUND"
	// The output belongs to another session.
	OutputOfAnotherSession Reason = "OUTPUT_OF_ANOTHER_SESSION"
	// The output was deleted to free space.
	OutputPruned Reason = "OUTPUT_PRUNED"
	// What was printed of a live output is not exact.
	OutputReplaced Reason = "OUTPUT_REPLACED"
	// The path leads out of the worktree.
	OutsideWorktree Reason = "OUTSIDE_WORKTREE"
	// The web page is too large.
	PageTooLarge Reason = "PAGE_TOO_LARGE"
	// The pass has another holder at the relay.
	PassTaken Reason = "PASS_TAKEN"
	// The address is already in use.
	PortTaken Reason = "PORT_TAKEN"
	// The preview id is bound to another document.
	PreviewIDTaken Reason = "PREVIEW_ID_TAKEN"
	// The preview has been closed or has expired.
	PreviewNotFound Reason = "PREVIEW_NOT_FOUND"
	// The address is private or loopback, and has not been allowed.
	PrivateAddress Reason = "PRIVATE_ADDRESS"
	// A profile already has that name or folder.
	ProfileExists Reason = "PROFILE_EXISTS"
	// The profile cannot be removed.
	ProfileInUse Reason = "PROFILE_IN_USE"
	// The agent has no such profile.
	ProfileNotFound Reason = "PROFILE_NOT_FOUND"
	// The command has to be told which project it is for.
	ProjectNeeded Reason = "PROJECT_NEEDED"
	// There is no such project.
	ProjectNotFound Reason = "PROJECT_NOT_FOUND"
	// The project's old folder still holds it.
	ProjectStillThere Reason = "PROJECT_STILL_THERE"
	// One of the agent's hooks blocked the message.
	PromptBlocked Reason = "PROMPT_BLOCKED"
	// The push service cannot be reached, or is in trouble.
	PushFailed Reason = "PUSH_FAILED"
	// The push service refused the notification.
	PushRefused Reason = "PUSH_REFUSED"
	// The session's queue is at its limit.
	QueueFull Reason = "QUEUE_FULL"
	// The session's queue is held.
	QueueHeld Reason = "QUEUE_HELD"
	// A stream came faster than it was read.
	ReadTooSlowly Reason = "READ_TOO_SLOWLY"
	// A rule forbids the request.
	Rejected Reason = "REJECTED"
	// The relay, or its storage, cannot be reached.
	RelayUnreachable Reason = "RELAY_UNREACHABLE"
	// The computer has connected to the relay again.
	Replaced Reason = "REPLACED"
	// The session has no such request.
	RequestNotFound Reason = "REQUEST_NOT_FOUND"
	// The request is too large.
	RequestTooLarge Reason = "REQUEST_TOO_LARGE"
	// The request took too long to arrive.
	RequestTooSlow Reason = "REQUEST_TOO_SLOW"
	// The preview has no such file.
	ResourceNotFound Reason = "RESOURCE_NOT_FOUND"
	// The session has no such row.
	RowNotFound Reason = "ROW_NOT_FOUND"
	// The run failed.
	RunFailed Reason = "RUN_FAILED"
	// The session has a run in progress.
	RunInProgress Reason = "RUN_IN_PROGRESS"
	// The session has no such run.
	RunNotFound Reason = "RUN_NOT_FOUND"
	// The command runs in an agent's sandbox, which keeps it from the mesh.
	Sandboxed Reason = "SANDBOXED"
	// The file holds credentials or Homebase's own data.
	SecretFile Reason = "SECRET_FILE"
	// The timeline has not reached that sequence number.
	SeqAhead Reason = "SEQ_AHEAD"
	// A service did not start.
	ServiceFailed Reason = "SERVICE_FAILED"
	// systemd or launchd refused.
	ServiceManagerFailed Reason = "SERVICE_MANAGER_FAILED"
	// A service is restarting or has stopped.
	ServiceUnavailable Reason = "SERVICE_UNAVAILABLE"
	// The agent is still at work in the session.
	SessionBusy Reason = "SESSION_BUSY"
	// The session was deleted during the call.
	SessionDeleted Reason = "SESSION_DELETED"
	// There is no such session.
	SessionNotFound Reason = "SESSION_NOT_FOUND"
	// The agent would ignore a settings file that it cannot parse.
	SettingsInvalid Reason = "SETTINGS_INVALID"
	// The worktree's set-up failed or was stopped.
	SetupFailed Reason = "SETUP_FAILED"
	// There is no such set-up.
	SetupNotFound Reason = "SETUP_NOT_FOUND"
	// The agent's sign-in failed.
	SignInFailed Reason = "SIGN_IN_FAILED"
	// The path names a pipe, a socket or a device.
	SpecialFile Reason = "SPECIAL_FILE"
	// The user stopped the run.
	Stopped Reason = "STOPPED"
	// A stream was called in a batch, without an id or not over a WebSocket.
	StreamNeedsWebsocket Reason = "STREAM_NEEDS_WEBSOCKET"
	// The slash command works only in the agent's own terminal.
	TerminalOnly Reason = "TERMINAL_ONLY"
	// The text is too large to be read whole.
	TextTooLarge Reason = "TEXT_TOO_LARGE"
	// The session has no such subagent timeline.
	ThreadNotFound Reason = "THREAD_NOT_FOUND"
	// The file's URL has expired.
	TicketNotFound Reason = "TICKET_NOT_FOUND"
	// The call did not finish in time.
	Timeout Reason = "TIMEOUT"
	// The relay account has all the computers that it may have.
	TooManyDesktops Reason = "TOO_MANY_DESKTOPS"
	// The computer has all the devices that it may have.
	TooManyDevices Reason = "TOO_MANY_DEVICES"
	// The preview has all the origins that it may have.
	TooManyOrigins Reason = "TOO_MANY_ORIGINS"
	// The roster has too many passes.
	TooManyPasses Reason = "TOO_MANY_PASSES"
	// Converting the file took too long.
	TranscodeTimeout Reason = "TRANSCODE_TIMEOUT"
	// The session has no such turn.
	TurnNotFound Reason = "TURN_NOT_FOUND"
	// The token is missing or wrong.
	Unauthorized Reason = "UNAUTHORIZED"
	// The relay does not know the computer.
	UnknownDesktop Reason = "UNKNOWN_DESKTOP"
	// The relay has no account with that enrolment token.
	UnknownEnrolment Reason = "UNKNOWN_ENROLMENT"
	// There is no such method.
	UnknownMethod Reason = "UNKNOWN_METHOD"
	// The relay does not know the pass.
	UnknownPass Reason = "UNKNOWN_PASS"
	// No paired computer has that name.
	UnknownRemote Reason = "UNKNOWN_REMOTE"
	// The relay speaks another version of the protocol.
	UnknownVersion Reason = "UNKNOWN_VERSION"
	// A mesh holds the data folder, but does not answer.
	Unreachable Reason = "UNREACHABLE"
	// The account has reached a usage limit.
	UsageLimit Reason = "USAGE_LIMIT"
	// The change would end work in progress, and was not confirmed.
	WouldEndWork Reason = "WOULD_END_WORK"
)

// Temporary reports whether the same call may succeed later.
func (r Reason) Temporary() bool {
	switch r {
	case AttachmentIncomplete,
		AttachmentNotFound,
		DiskLow,
		FileChanged,
		GitFailed,
		HashMismatch,
		HistoryUnreadable,
		InUseElsewhere,
		PortTaken,
		PushFailed,
		QueueFull,
		RelayUnreachable,
		RunInProgress,
		SessionBusy:
		return true
	default:
		return false
	}
}
