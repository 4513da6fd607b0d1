CREATE TABLE outputs (
    run_id             TEXT NOT NULL,
    command_id         TEXT NOT NULL,
    session_id         TEXT NOT NULL,
    file               TEXT NOT NULL UNIQUE, -- 32 hex digits, without the extension
    byte_length        INTEGER NOT NULL,
    generation         INTEGER NOT NULL,
    source_incomplete  INTEGER NOT NULL,
    source_byte_length INTEGER,
    ends_length        INTEGER,              -- of the .ends file, if there is one
    is_aggregate       INTEGER NOT NULL,     -- the output is its own ends
    notice             TEXT NOT NULL,
    completed_at       INTEGER,              -- Unix microseconds
    pruned             INTEGER NOT NULL,
    PRIMARY KEY (run_id, command_id)
) STRICT;
CREATE INDEX outputs_by_session ON outputs (session_id);

-- An append that has been announced and not confirmed.
CREATE TABLE pending_appends (
    file        TEXT PRIMARY KEY REFERENCES outputs (file) ON DELETE CASCADE,
    byte_offset INTEGER NOT NULL,
    byte_length INTEGER NOT NULL,
    generation  INTEGER NOT NULL,
    sha256      BLOB NOT NULL
) STRICT;

-- Files that the catalogue has let go of and that may still be on disk.
CREATE TABLE doomed_files (file TEXT PRIMARY KEY) STRICT;

-- So that a command that is still dying cannot bring its output back.
CREATE TABLE deleted_sessions (session_id TEXT PRIMARY KEY) STRICT;
