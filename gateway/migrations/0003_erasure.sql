-- The session that a call is about: '' for none, and NULL in claims from before this column.
ALTER TABLE claims ADD COLUMN session_id TEXT;

-- So that a call that is still under way cannot store a deleted session's words.
CREATE TABLE deleted_sessions (id TEXT PRIMARY KEY, deleted_at INTEGER NOT NULL) STRICT;

-- The file is rewritten, since its free space holds expired claims.
PRAGMA user_version = 0;
