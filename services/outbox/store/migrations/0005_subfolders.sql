-- The agent's working folder, relative to the session's worktree.
ALTER TABLE sessions ADD COLUMN subfolder TEXT NOT NULL DEFAULT '';
