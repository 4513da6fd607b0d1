package registry

import pb "github.com/homebase/homebase/api/homebase/v1"

var everyMode = []pb.PermissionMode{
	pb.PermissionMode_PERMISSION_MODE_ASK,
	pb.PermissionMode_PERMISSION_MODE_PLAN,
	pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS,
	pb.PermissionMode_PERMISSION_MODE_FULL,
	pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT,
}

// Codex is OpenAI's agent.
var Codex = &Agent{
	ID: pb.Agent_AGENT_CODEX,
	Program: Program{
		Name:            "codex",
		Title:           "Codex",
		Variable:        "HOMEBASE_CODEX_BIN",
		Package:         "@openai/codex",
		Tested:          "0.177.4",
		Oldest:          "0.177.3",
		ProfileVariable: "CODEX_HOME",
		Folder:          ".codex",
		ExitsAtEOF:      true,
	},
	Capabilities: []pb.Capability{
		pb.Capability_CAPABILITY_ATTACHMENTS,
		pb.Capability_CAPABILITY_STEER,
		pb.Capability_CAPABILITY_REPLACE_MESSAGE,
		pb.Capability_CAPABILITY_SPEED_MODE,
	},
	Modes:           everyMode,
	ProjectSettings: ProjectSettings{Folders: []string{".codex"}, Harmless: []string{"CLAUDE.md", "worktrees"}},
	Credentials: Credentials{
		Files: []string{"auth.json"},
		// One of these is there once Codex has been configured, signed in or run.
		FolderMarks: []string{"config.toml", "log/codex-login.log", "installation_id", "sessions"},
		// A token, and those of a workload identity. Neither app-server nor the terminal
		// interface ever pays with OPENAI_API_KEY or CODEX_API_KEY.
		Variables: []string{"CODEX_ACCESS_TOKEN", "OPENAI_FEDERATION_RULE_ID", "OPENAI_IDENTITY_TOKEN_FILE", "OPENAI_IDENTITY_TOKEN_SOURCE"},
	},
	HistoryFiles:     []string{"history.jsonl", "sessions", "archived_sessions"},
	VariableFamilies: []string{"CODEX", "OPENAI"},
	SandboxVariables: []string{"CODEX_THREAD_ID", "CODEX_SANDBOX"},
	WindowAffixes:    `^codex/|/?(primary|secondary)$`,
}

// Claude is Anthropic's agent.
var Claude = &Agent{
	ID: pb.Agent_AGENT_CLAUDE,
	Program: Program{
		Name:            "claude",
		Title:           "Claude Code",
		Variable:        "HOMEBASE_CLAUDE_BIN",
		Package:         "@anthropic-ai/claude-code",
		InstallFolder:   "~/.claude/local",
		Tested:          "2.1.358",
		Oldest:          "2.1.334",
		ProfileVariable: "CLAUDE_CONFIG_DIR",
		Folder:          ".claude",
	},
	Capabilities: []pb.Capability{
		pb.Capability_CAPABILITY_ATTACHMENTS,
		pb.Capability_CAPABILITY_STEER,
		pb.Capability_CAPABILITY_SWITCH_MODE,
	},
	Modes:           everyMode,
	ProjectSettings: ProjectSettings{Files: []string{".mcp.json"}, Folders: []string{".claude"}, Harmless: []string{"CLAUDE.md", "worktrees"}},
	Credentials: Credentials{
		Files:     []string{".credentials.json", ".claude.json", "backups"},
		HomeFiles: []string{".claude.json"},
		Patterns:  []string{".credentials.json", ".claude.json*"},
		// Without a terminal, Claude uses these unasked, even a key that the user has rejected.
		Variables: []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
	},
	HistoryFiles:     []string{"history.jsonl", "sessions", "projects"},
	VariableFamilies: []string{"CLAUDE", "ANTHROPIC", "AWS", "GOOGLE"},
	SandboxVariables: []string{"SANDBOX_RUNTIME"},
	WindowAffixes:    `^(five_hour|seven_day)_?`,
}
