-- +goose Up
-- Enums hold the numbers in api/homebase/v1, and times are Unix microseconds.

CREATE TABLE sessions (
    id               TEXT PRIMARY KEY,
    project_id       TEXT NOT NULL,
    directory        TEXT NOT NULL,
    agent            INTEGER NOT NULL,
    capabilities     TEXT NOT NULL,
    title            TEXT NOT NULL,
    permission_mode  INTEGER NOT NULL,
    model            TEXT NOT NULL,
    reasoning_effort TEXT NOT NULL,
    allowed_rules    TEXT NOT NULL DEFAULT '[]',
    agent_thread_id  TEXT NOT NULL DEFAULT '',
    has_history      INTEGER NOT NULL DEFAULT 0,
    hold_reason      TEXT NOT NULL DEFAULT '', -- empty unless the queue is held
    last_run_end     BLOB,                     -- RunEnd
    seq              INTEGER NOT NULL DEFAULT 0,
    created_at       INTEGER NOT NULL,
    active_at        INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_activity ON sessions (active_at, id);

CREATE TABLE messages (
    position     INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    session_id   TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    operation_id TEXT NOT NULL UNIQUE,
    digest       BLOB NOT NULL, -- of the request as first submitted
    request_id   TEXT NOT NULL,
    speed_mode   INTEGER NOT NULL,
    state        INTEGER NOT NULL,
    undelivered  INTEGER AS (state NOT IN (5, 6)), -- neither delivered nor cancelled
    reason       TEXT NOT NULL DEFAULT '',
    run_id       TEXT NOT NULL DEFAULT '',
    attempts     INTEGER NOT NULL DEFAULT 0,
    created_at   INTEGER NOT NULL,
    text         TEXT NOT NULL
) STRICT;
CREATE INDEX messages_undelivered ON messages (session_id, position) WHERE undelivered;

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    turn       BLOB -- Turn, until its message is delivered or the run ends
) STRICT;
CREATE INDEX runs_open ON runs (session_id, started_at) WHERE ended_at IS NULL;

-- The rows and their appends together are the log that watchers follow. An
-- upsert moves its row to the end of that log and deletes the row's appends.
CREATE TABLE timeline_rows (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    thread_id  TEXT NOT NULL,
    position   INTEGER NOT NULL,
    seq        INTEGER NOT NULL, -- of the latest upsert or of the removal
    unfinished INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    body       BLOB              -- Row; NULL once removed
) STRICT;
CREATE INDEX timeline_rows_by_position ON timeline_rows (session_id, thread_id, position);
CREATE INDEX timeline_rows_by_seq ON timeline_rows (session_id, thread_id, seq);
CREATE INDEX timeline_rows_unfinished ON timeline_rows (session_id, position) WHERE unfinished;

CREATE TABLE timeline_appends (
    session_id TEXT NOT NULL,
    thread_id  TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    row_id     TEXT NOT NULL REFERENCES timeline_rows ON DELETE CASCADE,
    text       TEXT NOT NULL,
    PRIMARY KEY (session_id, thread_id, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX timeline_appends_by_row ON timeline_appends (row_id, seq);

-- One row: how far agentbridge's events are stored. Every open run belongs to
-- this epoch.
CREATE TABLE bridge_cursor (
    epoch   TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    stored  INTEGER NOT NULL
) STRICT;
INSERT INTO bridge_cursor VALUES ('', '', 0);

CREATE TABLE idempotency_keys (
    key        TEXT PRIMARY KEY,
    digest     BLOB NOT NULL,
    response   BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
