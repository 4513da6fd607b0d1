// Code generated from api/homebase/v1 by `make generate`. DO NOT EDIT.

export interface Calls {
  "agent.list": { params: ListAgentsRequest; result: ListAgentsResponse };
  "agent.listCommands": { params: ListSlashCommandsRequest; result: ListSlashCommandsResponse };
  "attachment.begin": { params: BeginAttachmentRequest; result: BeginAttachmentResponse };
  "attachment.upload": { params: UploadAttachmentRequest; result: UploadAttachmentResponse };
  "device.invite": { params: InviteDeviceRequest; result: InviteDeviceResponse };
  "device.list": { params: ListDevicesRequest; result: ListDevicesResponse };
  "device.revoke": { params: RevokeDeviceRequest; result: RevokeDeviceResponse };
  "device.unpairSelf": { params: UnpairSelfRequest; result: UnpairSelfResponse };
  "files.find": { params: FindFilesRequest; result: FindFilesResponse };
  "files.gitDiff": { params: GetGitDiffRequest; result: GetGitDiffResponse };
  "files.gitStatus": { params: GetGitStatusRequest; result: GetGitStatusResponse };
  "files.list": { params: ListFolderRequest; result: ListFolderResponse };
  "files.readBinary": { params: ReadBinaryRequest; result: ReadBinaryResponse };
  "files.readContent": { params: ReadContentRequest; result: ReadContentResponse };
  "files.readHtmlPreviewResource": { params: ReadHtmlPreviewResourceRequest; result: ReadHtmlPreviewResourceResponse };
  "files.readMediaRendition": { params: ReadMediaRenditionRequest; result: ReadMediaRenditionResponse };
  "link.get": { params: GetLinkRequest; result: GetLinkResponse };
  "link.host": { params: HostRelayRequest; result: HostRelayResponse };
  "link.join": { params: JoinRelayRequest; result: JoinRelayResponse };
  "link.leave": { params: LeaveRelayRequest; result: LeaveRelayResponse };
  "mesh.status": { params: GetStatusRequest; result: GetStatusResponse };
  "outbox.cancel": { params: CancelMessageRequest; result: CancelMessageResponse };
  "outbox.continue": { params: ContinueWorkRequest; result: ContinueWorkResponse };
  "outbox.edit": { params: EditMessageRequest; result: EditMessageResponse };
  "outbox.list": { params: ListMessagesRequest; result: ListMessagesResponse };
  "outbox.resume": { params: ResumeQueueRequest; result: ResumeQueueResponse };
  "outbox.submit": { params: SubmitRequest; result: SubmitResponse };
  "preview.allowOrigins": { params: AllowOriginsRequest; result: AllowOriginsResponse };
  "preview.close": { params: ClosePreviewRequest; result: ClosePreviewResponse };
  "preview.get": { params: GetPreviewRequest; result: GetPreviewResponse };
  "preview.openHtml": { params: OpenHtmlRequest; result: OpenHtmlResponse };
  "preview.readWebPage": { params: ReadWebPageRequest; result: ReadWebPageResponse };
  "preview.renderMarkdown": { params: RenderMarkdownRequest; result: RenderMarkdownResponse };
  "profile.add": { params: AddProfileRequest; result: AddProfileResponse };
  "profile.list": { params: ListProfilesRequest; result: ListProfilesResponse };
  "profile.remove": { params: RemoveProfileRequest; result: RemoveProfileResponse };
  "profile.update": { params: UpdateProfileRequest; result: UpdateProfileResponse };
  "project.add": { params: AddProjectRequest; result: AddProjectResponse };
  "project.inspectGit": { params: InspectGitRequest; result: InspectGitResponse };
  "project.list": { params: ListProjectsRequest; result: ListProjectsResponse };
  "project.listAgentSettings": { params: ListAgentSettingsRequest; result: ListAgentSettingsResponse };
  "project.listFolders": { params: ListFoldersRequest; result: ListFoldersResponse };
  "project.move": { params: MoveProjectRequest; result: MoveProjectResponse };
  "project.remove": { params: RemoveProjectRequest; result: RemoveProjectResponse };
  "project.trust": { params: TrustProjectRequest; result: TrustProjectResponse };
  "project.update": { params: UpdateProjectRequest; result: UpdateProjectResponse };
  "push.get": { params: GetPushRequest; result: GetPushResponse };
  "push.subscribe": { params: SubscribeRequest; result: SubscribeResponse };
  "push.test": { params: TestPushRequest; result: TestPushResponse };
  "push.unsubscribe": { params: UnsubscribeRequest; result: UnsubscribeResponse };
  "run.chatCommandOutputRead": { params: ReadOutputRequest; result: ReadOutputResponse };
  "run.chatCommandOutputSearch": { params: SearchOutputRequest; result: SearchOutputResponse };
  "run.interrupt": { params: InterruptRequest; result: InterruptResponse };
  "run.respond": { params: RespondRequest; result: RespondResponse };
  "run.stopBackground": { params: StopBackgroundRequest; result: StopBackgroundResponse };
  "session.create": { params: CreateSessionRequest; result: CreateSessionResponse };
  "session.delete": { params: DeleteSessionRequest; result: DeleteSessionResponse };
  "session.export": { params: ExportSessionRequest; result: ExportSessionResponse };
  "session.get": { params: GetSessionRequest; result: GetSessionResponse };
  "session.handOver": { params: HandOverRequest; result: HandOverResponse };
  "session.import": { params: ImportSessionRequest; result: ImportSessionResponse };
  "session.list": { params: ListSessionsRequest; result: ListSessionsResponse };
  "session.listImportable": { params: ListImportableRequest; result: ListImportableResponse };
  "session.scanWorktrees": { params: ScanWorktreesRequest; result: ScanWorktreesResponse };
  "session.search": { params: SearchSessionsRequest; result: SearchSessionsResponse };
  "session.searchOutput": { params: SearchCommandsRequest; result: SearchCommandsResponse };
  "session.start": { params: StartSessionRequest; result: StartSessionResponse };
  "session.takeBack": { params: TakeBackRequest; result: TakeBackResponse };
  "session.update": { params: UpdateSessionRequest; result: UpdateSessionResponse };
  "storage.get": { params: GetStorageRequest; result: GetStorageResponse };
  "storage.prune": { params: PruneStorageRequest; result: PruneStorageResponse };
  "timeline.getRow": { params: GetRowRequest; result: GetRowResponse };
  "timeline.list": { params: ListRowsRequest; result: ListRowsResponse };
  "timeline.listThreads": { params: ListThreadsRequest; result: ListThreadsResponse };
  "turn.edits": { params: ListEditsRequest; result: ListEditsResponse };
  "turn.list": { params: ListTurnsRequest; result: ListTurnsResponse };
  "usage.list": { params: ListLimitReadingsRequest; result: ListLimitReadingsResponse };
  "worktree.create": { params: CreateWorktreeRequest; result: CreateWorktreeResponse };
  "worktree.list": { params: ListWorktreesRequest; result: ListWorktreesResponse };
  "worktree.stopSetup": { params: StopSetupRequest; result: StopSetupResponse };
}

export interface Streams {
  "device.watch": { params: WatchDevicesRequest; result: WatchDevicesResponse };
  "files.watch": { params: WatchFilesRequest; result: WatchFilesResponse };
  "outbox.track": { params: TrackMessageRequest; result: TrackMessageResponse };
  "outbox.watch": { params: WatchQueueRequest; result: WatchQueueResponse };
  "preview.watch": { params: WatchPreviewRequest; result: WatchPreviewResponse };
  "session.attend": { params: AttendSessionRequest; result: AttendSessionResponse };
  "session.watch": { params: WatchSessionsRequest; result: WatchSessionsResponse };
  "timeline.watch": { params: WatchRowsRequest; result: WatchRowsResponse };
  "turn.wait": { params: WaitForTurnsRequest; result: WaitForTurnsResponse };
  "turn.watch": { params: WatchTurnRequest; result: WatchTurnResponse };
  "worktree.watchSetup": { params: WatchSetupRequest; result: WatchSetupResponse };
}

export interface AddProfileRequest {
  agent: Agent;
  name: string;
  directory: string;
}

export interface AddProfileResponse {
  profile: Profile | null;
}

export interface AddProjectRequest {
  directory: string;
  trusted: boolean;
}

export interface AddProjectResponse {
  project: Project | null;
  worktree: Worktree | null;
  subfolder: string;
}

export type Agent =
  | "AGENT_UNSPECIFIED"
  | "AGENT_CODEX"
  | "AGENT_CLAUDE";

export interface AgentMessage {
  text: string;
}

export interface AgentStatus {
  agent: Agent;
  program: string;
  version: string;
  problem: string;
  models: Model[];
  capabilities: Capability[];
  profile: string;
  signedIn: boolean;
  signIn: Launch | null;
  testedVersion: string;
  payer: string;
  credentialVariable: string;
  preferEnvironment: boolean;
  problemReason: string;
}

export interface AllowOriginsRequest {
  previewId: string;
  origins: string[];
}

export interface AllowOriginsResponse {
}

export type AnswerType =
  | "ANSWER_TYPE_UNSPECIFIED"
  | "ANSWER_TYPE_TEXT"
  | "ANSWER_TYPE_EMAIL"
  | "ANSWER_TYPE_URI"
  | "ANSWER_TYPE_DATE"
  | "ANSWER_TYPE_DATE_TIME"
  | "ANSWER_TYPE_NUMBER"
  | "ANSWER_TYPE_INTEGER"
  | "ANSWER_TYPE_BOOLEAN"
  | "ANSWER_TYPE_CHOICE";

export interface Artifact {
  runId: string;
  commandId: string;
  byteLength: number;
  generation: number;
  complete: boolean;
  sourceIncomplete: boolean;
  sourceByteLength: number | null;
  hasEnds: boolean;
}

export interface Attachment {
  id: string;
  name: string;
  byteCount: number;
  mimeType: string;
  path: string;
}

export interface AttendSessionRequest {
  appSessionId: string;
}

export interface AttendSessionResponse {
}

export interface BeginAttachmentRequest {
  appSessionId: string;
  attachmentId: string;
  name: string;
  byteCount: number;
  sha256: string;
}

export interface BeginAttachmentResponse {
  nextOffset: number | null;
}

export interface CancelMessageRequest {
  appSessionId: string;
  messageId: string;
}

export interface CancelMessageResponse {
}

export type Capability =
  | "CAPABILITY_UNSPECIFIED"
  | "CAPABILITY_ATTACHMENTS"
  | "CAPABILITY_STEER"
  | "CAPABILITY_REPLACE_MESSAGE"
  | "CAPABILITY_SPEED_MODE"
  | "CAPABILITY_SWITCH_MODE";

export interface Choice {
  label: string;
  description: string;
  value: string;
}

export interface ClosePreviewRequest {
  previewId: string;
}

export interface ClosePreviewResponse {
}

export interface Command {
  commandLine: string;
  exitCode: number | null;
  directory: string;
  commandOutput: CommandOutput | null;
  outputNotice: string;
  advice: string;
}

export interface CommandMatches {
  rowId: string;
  threadId: string;
  commandLine: string;
  commandOutput: CommandOutput | null;
  matches: Match[];
  gap: OutputGap;
  notice: string;
}

export interface CommandOutput {
  artifact?: Artifact;
  protocolOutput?: ProtocolOutput;
}

export interface ContextUse {
  tokenCount: number;
  windowTokenCount: number;
}

export interface ContinueWorkRequest {
  appSessionId: string;
  atReset: boolean;
  ignoreLimit: boolean;
}

export interface ContinueWorkResponse {
  receipt: Receipt | null;
  resumesAt: string | null;
}

export interface Conversation {
  agent: Agent;
  threadId: string;
  title: string;
  profile: string;
  updatedAt: string | null;
  subfolder: string;
}

export interface CreateSessionRequest {
  projectDirectory: string;
  agent: Agent;
  permissionMode: PermissionMode;
  model: string;
  title: string;
  reasoningEffort: string;
  profile: string;
  subfolder: string;
}

export interface CreateSessionResponse {
  session: Session | null;
}

export interface CreateWorktreeRequest {
  projectDirectory: string;
  branch: string;
  base: string;
  directory: string;
}

export interface CreateWorktreeResponse {
  directory: string;
  commit: string;
  setupId: string;
}

export type Decision =
  | "DECISION_UNSPECIFIED"
  | "DECISION_ALLOW"
  | "DECISION_ALLOW_ALWAYS"
  | "DECISION_DENY"
  | "DECISION_CANCEL";

export interface DeleteSessionRequest {
  appSessionId: string;
}

export interface DeleteSessionResponse {
}

export interface Device {
  id: string;
  name: string;
  pairedAt: string | null;
  lastSeenAt: string | null;
  connected: boolean;
  invitationId: string;
}

export type DiffScope =
  | "DIFF_SCOPE_UNSPECIFIED"
  | "DIFF_SCOPE_WORKING_TREE"
  | "DIFF_SCOPE_BRANCH";

export interface Document {
  path: string;
  title: string;
}

export interface EditMessageRequest {
  appSessionId: string;
  messageId: string;
  text: string;
}

export interface EditMessageResponse {
  message: Message | null;
}

export interface Elicitation {
  server: string;
  message: string;
  url: string;
  host: string;
}

export type EntryKind =
  | "ENTRY_KIND_UNSPECIFIED"
  | "ENTRY_KIND_FOLDER"
  | "ENTRY_KIND_FILE"
  | "ENTRY_KIND_OTHER";

export interface ExportSessionRequest {
  appSessionId: string;
  threadId: string;
  pageToken: string;
}

export interface ExportSessionResponse {
  markdown: string;
  nextPageToken: string;
}

export interface FileChange {
  files: FileDiff[];
  commandOutput: CommandOutput | null;
  outputNotice: string;
}

export type FileChangeKind =
  | "FILE_CHANGE_KIND_UNSPECIFIED"
  | "FILE_CHANGE_KIND_ADD"
  | "FILE_CHANGE_KIND_UPDATE"
  | "FILE_CHANGE_KIND_DELETE";

export interface FileDiff {
  path: string;
  kind: FileChangeKind;
  diff: string;
  truncated: boolean;
  movedTo: string;
  binary: boolean;
  lossy: boolean;
}

export interface FindFilesRequest {
  projectDirectory: string;
  query: string;
  limit: number;
}

export interface FindFilesResponse {
  paths: string[];
  line: number;
}

export interface Folder {
  name: string;
  isRepository: boolean;
}

export interface FolderEntry {
  name: string;
  kind: EntryKind;
  byteCount: number;
  modifiedAt: string | null;
  symlink: boolean;
}

export interface GetGitDiffRequest {
  projectDirectory: string;
  path: string;
  scope: DiffScope;
  base: string;
  decodeAs: string;
}

export interface GetGitDiffResponse {
  files: FileDiff[];
  truncated: boolean;
  base: string;
}

export interface GetGitStatusRequest {
  projectDirectory: string;
}

export interface GetGitStatusResponse {
  branch: string;
  upstream: string;
  aheadCount: number;
  behindCount: number;
  changes: GitChange[];
  truncated: boolean;
}

export interface GetLinkRequest {
}

export interface GetLinkResponse {
  link: Link | null;
}

export interface GetPreviewRequest {
  previewId: string;
}

export interface GetPreviewResponse {
  blockedOrigins: string[];
  allowedOrigins: string[];
}

export interface GetPushRequest {
}

export interface GetPushResponse {
  publicKey: string;
  endpoints: string[];
}

export interface GetRowRequest {
  appSessionId: string;
  rowId: string;
}

export interface GetRowResponse {
  row: Row | null;
  threadId: string;
  seq: number;
}

export interface GetSessionRequest {
  appSessionId: string;
}

export interface GetSessionResponse {
  session: Session | null;
}

export interface GetStatusRequest {
  brief: boolean;
}

export interface GetStatusResponse {
  url: string;
  services: ServiceStatus[];
  pid: number;
  version: string;
  buildId: string;
  managed: boolean;
  environmentProblem: string;
}

export interface GetStorageRequest {
}

export interface GetStorageResponse {
  outputCount: number;
  usedBytes: number;
  freeBytes: number;
  maxOutputBytes: number;
  minFreeBytes: number;
}

export interface GitChange {
  path: string;
  kind: FileChangeKind;
  movedFrom: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  conflicted: boolean;
}

export interface GitProgram {
  program: string;
  version: string;
  oldestVersion: string;
  problem: string;
}

export interface HandOverRequest {
  appSessionId: string;
}

export interface HandOverResponse {
  launch: Launch | null;
}

export interface Heading {
  level: number;
  text: string;
  anchor: string;
}

export type HoldKind =
  | "HOLD_KIND_UNSPECIFIED"
  | "HOLD_KIND_RUN_UNFINISHED"
  | "HOLD_KIND_UNDELIVERED"
  | "HOLD_KIND_USAGE_LIMIT"
  | "HOLD_KIND_BACK_FROM_TERMINAL"
  | "HOLD_KIND_PROJECT_REMOVED"
  | "HOLD_KIND_BLOCKED"
  | "HOLD_KIND_IN_TERMINAL"
  | "HOLD_KIND_MOVED"
  | "HOLD_KIND_SETUP"
  | "HOLD_KIND_SETUP_FAILED";

export interface HostRelayRequest {
  url: string;
  listen: string;
}

export interface HostRelayResponse {
  link: Link | null;
}

export interface ImportSessionRequest {
  projectDirectory: string;
  agent: Agent;
  threadId: string;
  profile: string;
  subfolder: string;
}

export interface ImportSessionResponse {
  session: Session | null;
}

export interface InspectGitRequest {
}

export interface InspectGitResponse {
  git: GitProgram | null;
}

export interface InterruptRequest {
  appSessionId: string;
  runId: string;
}

export interface InterruptResponse {
}

export interface InviteDeviceRequest {
}

export interface InviteDeviceResponse {
  link: string;
  expiresAt: string | null;
  invitationId: string;
}

export interface JoinRelayRequest {
  url: string;
  enrolmentToken: string;
  pageUrl: string;
}

export interface JoinRelayResponse {
  link: Link | null;
}

export interface Launch {
  words: string[];
  variables: string[];
  directory: string;
}

export interface LeaveRelayRequest {
}

export interface LeaveRelayResponse {
}

export interface LimitReading {
  agent: Agent;
  profile: string;
  window: string;
  windowMinutes: number;
  usedPercent: number;
  resetsAt: string | null;
  readAt: string | null;
}

export interface Link {
  state: LinkState;
  relayUrl: string;
  pageUrl: string;
  hostedAddress: string;
  problem: string;
  computerName: string;
}

export type LinkState =
  | "LINK_STATE_UNSPECIFIED"
  | "LINK_STATE_OFF"
  | "LINK_STATE_DOWN"
  | "LINK_STATE_UP";

export interface ListAgentSettingsRequest {
  projectDirectory: string;
  subfolder: string;
}

export interface ListAgentSettingsResponse {
  paths: string[];
}

export interface ListAgentsRequest {
  agent: Agent;
  profile: string | null;
}

export interface ListAgentsResponse {
  agents: AgentStatus[];
}

export interface ListDevicesRequest {
}

export interface ListDevicesResponse {
  devices: Device[];
}

export interface ListEditsRequest {
  appSessionId: string;
  turnId: string;
}

export interface ListEditsResponse {
  files: FileDiff[];
}

export interface ListFolderRequest {
  projectDirectory: string;
  path: string;
  allowExternalFile: boolean;
  pageSize: number;
  pageToken: string;
}

export interface ListFolderResponse {
  entries: FolderEntry[];
  nextPageToken: string;
}

export interface ListFoldersRequest {
  directory: string;
}

export interface ListFoldersResponse {
  directory: string;
  parent: string;
  folders: Folder[];
  truncated: boolean;
}

export interface ListImportableRequest {
  projectDirectory: string;
  subfolder: string;
}

export interface ListImportableResponse {
  conversations: Conversation[];
  problems: string[];
}

export interface ListLimitReadingsRequest {
  since: string | null;
  latest: boolean;
  pageSize: number;
  pageToken: string;
}

export interface ListLimitReadingsResponse {
  readings: LimitReading[];
  nextPageToken: string;
}

export interface ListMessagesRequest {
  appSessionId: string;
}

export interface ListMessagesResponse {
  messages: Message[];
}

export interface ListProfilesRequest {
}

export interface ListProfilesResponse {
  profiles: Profile[];
}

export interface ListProjectsRequest {
}

export interface ListProjectsResponse {
  projects: Project[];
}

export interface ListRowsRequest {
  appSessionId: string;
  threadId: string;
  pageSize: number;
  pageToken: string;
  fromPosition: number;
}

export interface ListRowsResponse {
  rows: Row[];
  nextPageToken: string;
  seq: number;
}

export interface ListSessionsRequest {
  idPrefix: string;
  pageSize: number;
  pageToken: string;
  archived: boolean;
}

export interface ListSessionsResponse {
  sessions: Session[];
  nextPageToken: string;
}

export interface ListSlashCommandsRequest {
  projectDirectory: string;
  agent: Agent;
  profile: string;
  subfolder: string;
}

export interface ListSlashCommandsResponse {
  commands: SlashCommand[];
}

export interface ListThreadsRequest {
  appSessionId: string;
}

export interface ListThreadsResponse {
  rows: Row[];
}

export interface ListTurnsRequest {
  appSessionId: string;
  pageSize: number;
  pageToken: string;
}

export interface ListTurnsResponse {
  turns: Turn[];
  nextPageToken: string;
}

export interface ListWorktreesRequest {
  projectDirectory: string;
}

export interface ListWorktreesResponse {
  worktrees: Worktree[];
  setups: Setup[];
}

export interface Match {
  offset: number;
  lineNumber: number;
  text: string;
  truncated: boolean;
  byteLength: number;
  index: number;
}

export interface Message {
  id: string;
  text: string;
  state: MessageState;
  reason: string;
  runId: string;
  speedMode: SpeedMode;
  createdAt: string | null;
  attachments: Attachment[];
  sendMode: SendMode;
  replaceMessageId: string;
  turnId: string;
}

export type MessageState =
  | "MESSAGE_STATE_UNSPECIFIED"
  | "MESSAGE_STATE_QUEUED"
  | "MESSAGE_STATE_DISPATCHING"
  | "MESSAGE_STATE_FAILED"
  | "MESSAGE_STATE_UNCERTAIN"
  | "MESSAGE_STATE_DELIVERED"
  | "MESSAGE_STATE_CANCELLED"
  | "MESSAGE_STATE_BLOCKED";

export interface Model {
  id: string;
  displayName: string;
  reasoningEfforts: string[];
}

export interface MoveProjectRequest {
  oldDirectory: string;
  newDirectory: string;
}

export interface MoveProjectResponse {
  project: Project | null;
}

export interface Notice {
  text: string;
}

export interface Notification {
  text: string;
}

export interface OpenHtmlRequest {
  previewId: string;
  projectDirectory: string;
  path: string;
  theme: Record<string, string>;
}

export interface OpenHtmlResponse {
  url: string;
}

export type OutputGap =
  | "OUTPUT_GAP_UNSPECIFIED"
  | "OUTPUT_GAP_RUNNING"
  | "OUTPUT_GAP_INCOMPLETE"
  | "OUTPUT_GAP_PRUNED"
  | "OUTPUT_GAP_UNREADABLE";

export type OutputPart =
  | "OUTPUT_PART_UNSPECIFIED"
  | "OUTPUT_PART_ENDS";

export type PermissionMode =
  | "PERMISSION_MODE_UNSPECIFIED"
  | "PERMISSION_MODE_ASK"
  | "PERMISSION_MODE_PLAN"
  | "PERMISSION_MODE_ACCEPT_EDITS"
  | "PERMISSION_MODE_FULL"
  | "PERMISSION_MODE_AGENT_DEFAULT";

export interface Plan {
  text: string;
}

export interface Profile {
  agent: Agent;
  name: string;
  directory: string;
  preferEnvironment: boolean;
}

export interface Project {
  id: string;
  directory: string;
  worktrees: Worktree[];
  trust: Trust;
  settings: ProjectSettings | null;
  problem: string;
  missing: boolean;
}

export interface ProjectSettings {
  defaults: SessionDefaults | null;
  setupCommand: string;
  wrapper: string[];
}

export interface ProtocolOutput {
  threadId: string;
  turnId: string;
  itemId: string;
  updatedAtOrdinal: number;
  byteLength: number;
  capturedComplete: boolean;
}

export interface PruneStorageRequest {
  before: string | null;
}

export interface PruneStorageResponse {
}

export interface Question {
  id: string;
  text: string;
  choices: Choice[];
  multiple: boolean;
  secret: boolean;
  type: AnswerType;
  description: string;
  optional: boolean;
  defaultAnswer: string;
  minimum: number | null;
  maximum: number | null;
  hint: string;
}

export interface Questionnaire {
  questions: Question[];
  elicitation: Elicitation | null;
}

export interface ReadBinaryRequest {
  projectDirectory: string;
  path: string;
  offset: number;
  allowExternalFile: boolean;
  contentVersion: string;
}

export interface ReadBinaryResponse {
  offset: number;
  nextOffset: number | null;
  dataBase64: string;
  byteCount: number;
  contentVersion: string;
  modifiedAt: string | null;
  mimeType: string;
}

export interface ReadContentRequest {
  projectDirectory: string;
  path: string;
  encoding: string;
  allowExternalFile: boolean;
  decodeAs: string;
}

export interface ReadContentResponse {
  content: string;
  contentVersion: string;
  encoding: string;
  byteOrderMark: boolean;
  lossy: boolean;
  exact: boolean;
}

export interface ReadHtmlPreviewResourceRequest {
  previewId: string;
  path: string;
  offset: number;
  contentVersion: string;
}

export interface ReadHtmlPreviewResourceResponse {
  offset: number;
  nextOffset: number | null;
  dataBase64: string;
  byteCount: number;
  contentVersion: string;
  modifiedAt: string | null;
  mimeType: string;
  path: string;
}

export interface ReadMediaRenditionRequest {
  projectDirectory: string;
  path: string;
  offset: number;
  allowExternalFile: boolean;
  contentVersion: string;
  transcode: boolean;
  fullSize: boolean;
}

export interface ReadMediaRenditionResponse {
  offset: number;
  nextOffset: number | null;
  dataBase64: string;
  byteCount: number;
  contentVersion: string;
  modifiedAt: string | null;
  mimeType: string;
  originalByteCount: number;
}

export interface ReadOutputRequest {
  appSessionId: string;
  commandOutput: CommandOutput | null;
  offset: number;
  length: number;
  part: OutputPart;
}

export interface ReadOutputResponse {
  offset: number;
  nextOffset: number | null;
  dataBase64: string;
  availableBytes: number;
  complete: boolean;
}

export interface ReadWebPageRequest {
  url: string;
  html: string | null;
  allowPrivateAddress: boolean;
  stayOnHost: boolean;
}

export interface ReadWebPageResponse {
  title: string;
  markdown: string;
  url: string;
  movedTo: string;
}

export type Reason =
  | "ACCESS_DENIED"
  | "ACCESS_PENDING"
  | "AGENT_EXITED"
  | "AGENT_FAILED"
  | "AGENT_LOST"
  | "AGENT_MISSING"
  | "AGENT_REFUSED"
  | "AGENT_SIGNED_OUT"
  | "AGENT_TOO_OLD"
  | "AGENT_UNRESPONSIVE"
  | "ALREADY_RUNNING"
  | "ANSWER_OVERRULED"
  | "ATTACHMENT_ID_TAKEN"
  | "ATTACHMENT_INCOMPLETE"
  | "ATTACHMENT_NOT_FOUND"
  | "BAD_BRANCH"
  | "BAD_FRAME"
  | "BRANCH_TAKEN"
  | "BUSY"
  | "CANCELLED"
  | "CAPABILITY_MISSING"
  | "CONFLICT"
  | "CONVERSATION_NOT_FOUND"
  | "DATABASE_DAMAGED"
  | "DATABASE_READ_ONLY"
  | "DATABASE_TOO_NEW"
  | "DATA_REMOVED"
  | "DELIVERY_UNCERTAIN"
  | "DENIED"
  | "DESKTOP_OFFLINE"
  | "DESKTOP_RECONNECTING"
  | "DESKTOP_SILENT"
  | "DIRECTORY_NOT_FOUND"
  | "DIRECTORY_NOT_WRITABLE"
  | "DIRECTORY_TAKEN"
  | "DISK_FULL"
  | "DISK_LOW"
  | "DOCUMENT_TOO_COMPLEX"
  | "EMPTY_MESSAGE"
  | "EPOCH_ENDED"
  | "FETCH_FAILED"
  | "FFMPEG_MISSING"
  | "FILE_CHANGED"
  | "FILE_EXISTS"
  | "FILE_IS_BINARY"
  | "FILE_NOT_FOUND"
  | "FILE_UNREADABLE"
  | "FORBIDDEN"
  | "FOREIGN_HOST"
  | "FOREIGN_ORIGIN"
  | "GENERATION_GONE"
  | "GIT_FAILED"
  | "HASH_MISMATCH"
  | "HISTORY_UNREADABLE"
  | "HISTORY_UNSAVED"
  | "IDEMPOTENCY_KEY_REQUIRED"
  | "IDEMPOTENCY_KEY_REUSED"
  | "INSECURE_RELAY"
  | "INSIDE_TURN"
  | "INTERNAL"
  | "INVALID_ANSWERS"
  | "INVALID_CHUNK"
  | "INVALID_ENDPOINT"
  | "INVALID_PAGE_TOKEN"
  | "INVALID_PARAMETERS"
  | "INVALID_PUSH_KEYS"
  | "INVALID_QUERY"
  | "INVALID_SEND_MODE"
  | "INVALID_URL"
  | "IN_USE_ELSEWHERE"
  | "IS_A_FOLDER"
  | "LINK_EXPIRED"
  | "LOCAL_COMMAND"
  | "LOCAL_ONLY"
  | "MEDIA_TOO_LARGE"
  | "MEDIA_UNREADABLE"
  | "MESH_STOPPED"
  | "MESSAGE_NOT_FOUND"
  | "MESSAGE_NOT_REPLACEABLE"
  | "MESSAGE_NOT_WAITING"
  | "MODEL_ERROR"
  | "MODE_LOWERED"
  | "MODE_REFUSED"
  | "NESTED_TOO_DEEPLY"
  | "NOTHING_TO_CONTINUE"
  | "NOT_A_FOLDER"
  | "NOT_A_LINK"
  | "NOT_A_PAGE"
  | "NOT_A_REPOSITORY"
  | "NOT_A_REQUEST"
  | "NOT_A_SUBFOLDER"
  | "NOT_A_WORKTREE"
  | "NOT_FOUND"
  | "NOT_HTML"
  | "NOT_JSON"
  | "NOT_LINKED"
  | "NOT_MEDIA"
  | "NOT_PAIRED"
  | "NOT_RUNNING"
  | "NOT_STARTED"
  | "NOT_SUBSCRIBED"
  | "NO_AGENT_READY"
  | "NO_BASE"
  | "NO_COMMIT"
  | "NO_CONVERSATION"
  | "NO_DEFAULT_AGENT"
  | "NO_MATCH"
  | "NO_RESET_TIME"
  | "NO_SUCH_PART"
  | "OFFSET_OUT_OF_RANGE"
  | "OPERATION_ID_REUSED"
  | "OTHER_ACCOUNT"
  | "OTHER_PROGRAM"
  | "OUTPUT_DAMAGED"
  | "OUTPUT_NOT_FOUND"
  | "OUTPUT_OF_ANOTHER_SESSION"
  | "OUTPUT_PRUNED"
  | "OUTPUT_REPLACED"
  | "OUTSIDE_WORKTREE"
  | "PAGE_TOO_LARGE"
  | "PASS_TAKEN"
  | "PORT_TAKEN"
  | "PREVIEW_ID_TAKEN"
  | "PREVIEW_NOT_FOUND"
  | "PRIVATE_ADDRESS"
  | "PROFILE_EXISTS"
  | "PROFILE_IN_USE"
  | "PROFILE_NOT_FOUND"
  | "PROJECT_NEEDED"
  | "PROJECT_NOT_FOUND"
  | "PROJECT_STILL_THERE"
  | "PROMPT_BLOCKED"
  | "PUSH_FAILED"
  | "PUSH_REFUSED"
  | "QUEUE_FULL"
  | "QUEUE_HELD"
  | "READ_TOO_SLOWLY"
  | "REJECTED"
  | "RELAY_UNREACHABLE"
  | "REPLACED"
  | "REQUEST_NOT_FOUND"
  | "REQUEST_TOO_LARGE"
  | "REQUEST_TOO_SLOW"
  | "RESOURCE_NOT_FOUND"
  | "ROW_NOT_FOUND"
  | "RUN_FAILED"
  | "RUN_IN_PROGRESS"
  | "RUN_NOT_FOUND"
  | "SANDBOXED"
  | "SECRET_FILE"
  | "SEQ_AHEAD"
  | "SERVICE_FAILED"
  | "SERVICE_MANAGER_FAILED"
  | "SERVICE_UNAVAILABLE"
  | "SESSION_BUSY"
  | "SESSION_DELETED"
  | "SESSION_NOT_FOUND"
  | "SETTINGS_INVALID"
  | "SETUP_FAILED"
  | "SETUP_NOT_FOUND"
  | "SIGN_IN_FAILED"
  | "SPECIAL_FILE"
  | "STOPPED"
  | "STREAM_NEEDS_WEBSOCKET"
  | "TERMINAL_ONLY"
  | "TEXT_TOO_LARGE"
  | "THREAD_NOT_FOUND"
  | "TICKET_NOT_FOUND"
  | "TIMEOUT"
  | "TOO_MANY_DESKTOPS"
  | "TOO_MANY_DEVICES"
  | "TOO_MANY_ORIGINS"
  | "TOO_MANY_PASSES"
  | "TRANSCODE_TIMEOUT"
  | "TURN_NOT_FOUND"
  | "UNAUTHORIZED"
  | "UNKNOWN_DESKTOP"
  | "UNKNOWN_ENROLMENT"
  | "UNKNOWN_METHOD"
  | "UNKNOWN_PASS"
  | "UNKNOWN_REMOTE"
  | "UNKNOWN_VERSION"
  | "UNREACHABLE"
  | "USAGE_LIMIT"
  | "WOULD_END_WORK";

export interface Reasoning {
  text: string;
}

export interface Receipt {
  messageId: string;
}

export interface RemoveProfileRequest {
  agent: Agent;
  name: string;
}

export interface RemoveProfileResponse {
}

export interface RemoveProjectRequest {
  directory: string;
}

export interface RemoveProjectResponse {
}

export interface RenderMarkdownRequest {
  projectDirectory: string;
  path: string;
  markdown: string | null;
}

export interface RenderMarkdownResponse {
  html: string;
  headings: Heading[];
}

export interface Request {
  id: string;
  reason: string;
  alwaysRules: string[];
  decision: Decision;
  answers: Record<string, string>;
  threadId: string;
  command?: Command;
  fileChange?: FileChange;
  toolCall?: ToolCall;
  questionnaire?: Questionnaire;
  plan?: Plan;
}

export interface RespondRequest {
  appSessionId: string;
  requestId: string;
  decision: Decision;
  answers: Record<string, string>;
}

export interface RespondResponse {
  decision: Decision;
  answers: Record<string, string>;
  expired: boolean;
  overruled: boolean;
}

export interface ResumeQueueRequest {
  appSessionId: string;
  resendUncertain: boolean;
  atReset: boolean;
}

export interface ResumeQueueResponse {
}

export interface RevokeDeviceRequest {
  deviceId: string;
}

export interface RevokeDeviceResponse {
}

export interface Row {
  id: string;
  position: number;
  seq: number;
  runId: string;
  state: RowState;
  createdAt: string | null;
  userMessage?: UserMessage;
  agentMessage?: AgentMessage;
  reasoning?: Reasoning;
  command?: Command;
  fileChange?: FileChange;
  toolCall?: ToolCall;
  request?: Request;
  notice?: Notice;
  runEnd?: RunEnd;
  unknownEvent?: UnknownEvent;
  subagent?: Subagent;
  document?: Document;
  notification?: Notification;
}

export interface RowAppend {
  rowId: string;
  text: string;
}

export interface RowRemoval {
  rowId: string;
}

export type RowState =
  | "ROW_STATE_UNSPECIFIED"
  | "ROW_STATE_OPEN"
  | "ROW_STATE_BACKGROUND"
  | "ROW_STATE_COMPLETED"
  | "ROW_STATE_FAILED"
  | "ROW_STATE_DENIED"
  | "ROW_STATE_INTERRUPTED";

export interface Run {
  id: string;
  messageId: string;
  startedAt: string | null;
  retrying: string;
}

export interface RunEnd {
  outcome: RunOutcome;
  reason: string;
  message: string;
  resetsAt: string | null;
  usage: TokenUsage | null;
  context: ContextUse | null;
  rateLimited: boolean;
  continuable: boolean;
}

export type RunOutcome =
  | "RUN_OUTCOME_UNSPECIFIED"
  | "RUN_OUTCOME_SUCCEEDED"
  | "RUN_OUTCOME_FAILED"
  | "RUN_OUTCOME_INTERRUPTED"
  | "RUN_OUTCOME_USAGE_LIMIT";

export interface ScanWorktreesRequest {
  projectDirectory: string;
}

export interface ScanWorktreesResponse {
}

export interface SearchCommandsRequest {
  appSessionId: string;
  threadId: string;
  query: string;
  regex: boolean;
  ignoreCase: boolean;
  part: OutputPart;
  pageSize: number;
  pageToken: string;
}

export interface SearchCommandsResponse {
  commands: CommandMatches[];
  nextPageToken: string;
}

export interface SearchHit {
  appSessionId: string;
  sessionTitle: string;
  threadId: string;
  rowId: string;
  position: number;
  excerpt: string;
  createdAt: string | null;
  matches: string[];
}

export interface SearchOutputRequest {
  appSessionId: string;
  commandOutput: CommandOutput | null;
  query: string;
  regex: boolean;
  ignoreCase: boolean;
  part: OutputPart;
  pageSize: number;
  pageToken: string;
  firstIndex: number;
}

export interface SearchOutputResponse {
  matches: Match[];
  nextPageToken: string;
  resumeToken: string;
  matchCount: number;
}

export interface SearchSessionsRequest {
  query: string;
  pageSize: number;
  pageToken: string;
  sessionsPageToken: string;
}

export interface SearchSessionsResponse {
  hits: SearchHit[];
  nextPageToken: string;
  sessions: Session[];
  nextSessionsPageToken: string;
}

export type SendMode =
  | "SEND_MODE_UNSPECIFIED"
  | "SEND_MODE_QUEUE"
  | "SEND_MODE_STEER";

export interface ServiceStatus {
  name: string;
  pid: number;
  socket: string;
  healthy: boolean;
  restarts: number;
}

export interface Session {
  id: string;
  projectId: string;
  projectDirectory: string;
  agent: Agent;
  title: string;
  state: SessionState;
  activeRun: Run | null;
  queueHeld: boolean;
  holdReason: string;
  pendingRequests: Request[];
  permissionMode: PermissionMode;
  model: string;
  reasoningEffort: string;
  capabilities: Capability[];
  allowedRules: string[];
  agentThreadId: string;
  lastRunEnd: RunEnd | null;
  createdAt: string | null;
  activeAt: string | null;
  backgroundRunIds: string[];
  profile: string;
  archived: boolean;
  usage: TokenUsage | null;
  context: ContextUse | null;
  resumesAt: string | null;
  handedOver: boolean;
  notification: string;
  queuedCount: number;
  lastRunEndedAt: string | null;
  notifiedAt: string | null;
  modeNotice: string;
  subfolder: string;
  holdKind: HoldKind;
  setupId: string;
}

export interface SessionDefaults {
  agent: Agent;
  profile: string;
  model: string;
  reasoningEffort: string;
  permissionMode: PermissionMode;
}

export type SessionState =
  | "SESSION_STATE_UNSPECIFIED"
  | "SESSION_STATE_IDLE"
  | "SESSION_STATE_RUNNING"
  | "SESSION_STATE_WAITING";

export interface Setup {
  id: string;
  directory: string;
  state: SetupState;
  message: string;
}

export type SetupState =
  | "SETUP_STATE_UNSPECIFIED"
  | "SETUP_STATE_RUNNING"
  | "SETUP_STATE_SUCCEEDED"
  | "SETUP_STATE_FAILED"
  | "SETUP_STATE_STOPPED"
  | "SETUP_STATE_SKIPPED";

export interface SlashCommand {
  name: string;
  description: string;
  argumentHint: string;
  aliases: string[];
  terminalOnly: boolean;
}

export type SpeedMode =
  | "SPEED_MODE_UNSPECIFIED"
  | "SPEED_MODE_FAST";

export interface StartSessionRequest {
  session: CreateSessionRequest | null;
  branch: string;
  base: string;
  reuseWorktree: boolean;
  text: string;
  speedMode: SpeedMode;
}

export interface StartSessionResponse {
  session: Session | null;
  receipt: Receipt | null;
  commit: string;
  notices: string[];
}

export interface StopBackgroundRequest {
  appSessionId: string;
  runId: string;
}

export interface StopBackgroundResponse {
}

export interface StopSetupRequest {
  setupId: string;
}

export interface StopSetupResponse {
  setup: Setup | null;
}

export interface Subagent {
  threadId: string;
  title: string;
  prompt: string;
  result: string;
}

export interface SubmitRequest {
  appSessionId: string;
  operationId: string;
  text: string;
  attachmentIds: string[];
  sendMode: SendMode;
  replaceMessageId: string;
  speedMode: SpeedMode;
  ignoreLimit: boolean;
}

export interface SubmitResponse {
  receipt: Receipt | null;
}

export interface SubscribeRequest {
  endpoint: string;
  p256dh: string;
  auth: string;
  allowPrivateAddress: boolean;
}

export interface SubscribeResponse {
}

export interface TakeBackRequest {
  appSessionId: string;
}

export interface TakeBackResponse {
  session: Session | null;
}

export interface TestPushRequest {
  endpoint: string;
}

export interface TestPushResponse {
}

export interface TokenUsage {
  inputTokenCount: number;
  cachedTokenCount: number;
  outputTokenCount: number;
}

export interface ToolCall {
  name: string;
  input: string;
  result: string;
  truncated: boolean;
  commandOutput: CommandOutput | null;
  outputNotice: string;
  imagePath: string;
}

export interface TrackMessageRequest {
  appSessionId: string;
  messageId: string;
}

export interface TrackMessageResponse {
  message: Message | null;
  holdReason: string;
  holdKind: HoldKind;
}

export type Trust =
  | "TRUST_UNSPECIFIED"
  | "TRUST_GRANTED"
  | "TRUST_REFUSED";

export interface TrustProjectRequest {
  projectId: string;
  trusted: boolean;
}

export interface TrustProjectResponse {
  project: Project | null;
}

export interface Turn {
  id: string;
  state: TurnState;
  messageId: string;
  runIds: string[];
  position: number;
  startedAt: string | null;
  endedAt: string | null;
  end: RunEnd | null;
  usage: TokenUsage | null;
  denied: boolean;
}

export type TurnState =
  | "TURN_STATE_UNSPECIFIED"
  | "TURN_STATE_PREPARING"
  | "TURN_STATE_RUNNING"
  | "TURN_STATE_FINALIZING"
  | "TURN_STATE_SUCCEEDED"
  | "TURN_STATE_FAILED"
  | "TURN_STATE_INTERRUPTED"
  | "TURN_STATE_USAGE_LIMIT";

export interface UnknownEvent {
  name: string;
  detail: string;
}

export interface UnpairSelfRequest {
}

export interface UnpairSelfResponse {
}

export interface UnsubscribeRequest {
  endpoint: string;
}

export interface UnsubscribeResponse {
}

export interface UpdateProfileRequest {
  agent: Agent;
  name: string;
  preferEnvironment: boolean | null;
}

export interface UpdateProfileResponse {
  profile: Profile | null;
}

export interface UpdateProjectRequest {
  projectId: string;
  agent: Agent | null;
  profile: string | null;
  model: string | null;
  reasoningEffort: string | null;
  permissionMode: PermissionMode | null;
  setupCommand: string | null;
  wrapper: Wrapper | null;
}

export interface UpdateProjectResponse {
  project: Project | null;
}

export interface UpdateSessionRequest {
  appSessionId: string;
  permissionMode: PermissionMode | null;
  model: string | null;
  title: string | null;
  reasoningEffort: string | null;
  archived: boolean | null;
  keepWork: boolean;
}

export interface UpdateSessionResponse {
  session: Session | null;
}

export interface UploadAttachmentRequest {
  appSessionId: string;
  attachmentId: string;
  offset: number;
  dataBase64: string;
}

export interface UploadAttachmentResponse {
  nextOffset: number | null;
}

export interface UserMessage {
  text: string;
  messageId: string;
  attachments: Attachment[];
  steered: boolean;
}

export interface WaitForTurnsRequest {
  appSessionId: string;
}

export interface WaitForTurnsResponse {
  session: Session | null;
  turn: Turn | null;
  ended: boolean;
}

export interface WatchDevicesRequest {
}

export interface WatchDevicesResponse {
  link: Link | null;
  devices: Device[];
}

export interface WatchFilesRequest {
  projectDirectory: string;
  paths: string[];
  allowExternalFile: boolean;
}

export interface WatchFilesResponse {
  path: string;
  contentVersion: string;
}

export interface WatchPreviewRequest {
  previewId: string;
}

export interface WatchPreviewResponse {
}

export interface WatchQueueRequest {
  appSessionId: string;
}

export interface WatchQueueResponse {
  messageIds: string[];
  messages: Message[];
}

export interface WatchRowsRequest {
  appSessionId: string;
  threadId: string;
  afterSeq: number;
}

export interface WatchRowsResponse {
  seq: number;
  upsert?: Row;
  append?: RowAppend;
  remove?: RowRemoval;
}

export interface WatchSessionsRequest {
}

export interface WatchSessionsResponse {
  upsert?: Session;
  deleted?: string;
  caughtUp?: boolean;
}

export interface WatchSetupRequest {
  setupId: string;
  offset: number;
}

export interface WatchSetupResponse {
  offset: number;
  dataBase64: string;
  ended: Setup | null;
}

export interface WatchTurnRequest {
  appSessionId: string;
  turnId: string;
  afterSeq: number;
}

export interface WatchTurnResponse {
  change?: WatchRowsResponse;
  turn?: Turn;
}

export interface Worktree {
  directory: string;
  branch: string;
  agentSettings: string[];
}

export interface Wrapper {
  words: string[];
}

export interface AgentDescriptor {
  id: Agent;
  name: string;
  title: string;
  modes: PermissionMode[];
  windowAffixes: string;
}

export const agents: readonly [AgentDescriptor, ...AgentDescriptor[]] = [
  { id: "AGENT_CLAUDE", name: "claude", title: "Claude Code", modes: ["PERMISSION_MODE_ASK", "PERMISSION_MODE_PLAN", "PERMISSION_MODE_ACCEPT_EDITS", "PERMISSION_MODE_FULL", "PERMISSION_MODE_AGENT_DEFAULT"], windowAffixes: "^(five_hour|seven_day)_?" },
  { id: "AGENT_CODEX", name: "codex", title: "Codex", modes: ["PERMISSION_MODE_ASK", "PERMISSION_MODE_PLAN", "PERMISSION_MODE_ACCEPT_EDITS", "PERMISSION_MODE_FULL", "PERMISSION_MODE_AGENT_DEFAULT"], windowAffixes: "^codex/|/?(primary|secondary)$" },
];
