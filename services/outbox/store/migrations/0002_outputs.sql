-- +goose Up
-- Rows whose output may still grow. When its epoch ends, each is abandoned, and
-- stays here until the artifacts service has completed its output.
CREATE TABLE open_outputs (
    row_id    TEXT PRIMARY KEY REFERENCES timeline_rows ON DELETE CASCADE,
    abandoned INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Sessions whose agent and output have not been confirmed gone.
CREATE TABLE deleted_sessions (id TEXT PRIMARY KEY) STRICT;

CREATE INDEX messages_by_session ON messages (session_id);
CREATE INDEX runs_by_session ON runs (session_id);
