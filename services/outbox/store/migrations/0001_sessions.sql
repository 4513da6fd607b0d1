-- Enums hold the numbers in api/homebase/v1, and times are Unix microseconds.

-- An agent's default profile has the empty name, and no row.
CREATE TABLE profiles (
    agent     INTEGER NOT NULL,
    name      TEXT NOT NULL,
    directory TEXT NOT NULL,
    PRIMARY KEY (agent, name)
) STRICT;

CREATE TABLE limit_readings (
    number         INTEGER PRIMARY KEY,
    agent          INTEGER NOT NULL,
    profile        TEXT NOT NULL,
    window         TEXT NOT NULL,
    window_minutes INTEGER NOT NULL,
    used_percent   REAL NOT NULL,
    resets_at      INTEGER,
    read_at        INTEGER NOT NULL
) STRICT;
CREATE INDEX limit_readings_by_window ON limit_readings (agent, profile, window);

CREATE TABLE sessions (
    id               TEXT PRIMARY KEY,
    project_id       TEXT NOT NULL,
    directory        TEXT NOT NULL,
    agent            INTEGER NOT NULL,
    profile          TEXT NOT NULL,
    capabilities     TEXT NOT NULL,
    title            TEXT NOT NULL,
    permission_mode  INTEGER NOT NULL,
    model            TEXT NOT NULL,
    reasoning_effort TEXT NOT NULL,
    allowed_rules    TEXT NOT NULL DEFAULT '[]',
    agent_thread_id  TEXT NOT NULL DEFAULT '',
    has_history      INTEGER NOT NULL DEFAULT 0,
    bound_seq        INTEGER NOT NULL DEFAULT 0, -- earlier rows are of earlier conversations
    needs_sync       INTEGER NOT NULL DEFAULT 0, -- a terminal may have added to the conversation
    handed_over      INTEGER NOT NULL DEFAULT 0,
    hold_reason      TEXT NOT NULL DEFAULT '',   -- empty unless the queue is held
    resumes_at       INTEGER,
    archived         INTEGER NOT NULL DEFAULT 0,
    notification     TEXT NOT NULL DEFAULT '',
    last_run_end     BLOB,                       -- RunEnd
    usage            BLOB,                       -- TokenUsage
    context          BLOB,                       -- ContextUse
    seq              INTEGER NOT NULL DEFAULT 0,
    created_at       INTEGER NOT NULL,
    active_at        INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_activity ON sessions (active_at, id);
CREATE INDEX sessions_by_worktree ON sessions (project_id, directory);
CREATE INDEX sessions_resuming ON sessions (resumes_at) WHERE resumes_at IS NOT NULL;

-- The agents' own ids for a session's conversations, and for the subagents in
-- those that were imported.
CREATE TABLE agent_threads (
    id           TEXT NOT NULL,
    session_id   TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    PRIMARY KEY (id, session_id)
) STRICT;
CREATE INDEX agent_threads_by_session ON agent_threads (session_id);

-- Sessions whose agent and output have not been confirmed gone.
CREATE TABLE deleted_sessions (id TEXT PRIMARY KEY) STRICT;

CREATE TABLE messages (
    position     INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    session_id   TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    operation_id TEXT NOT NULL UNIQUE,
    digest       BLOB NOT NULL, -- of the request as first submitted
    request_id   TEXT NOT NULL,
    send_mode    INTEGER NOT NULL,
    speed_mode   INTEGER NOT NULL,
    replaces     TEXT NOT NULL, -- a message's id, or empty
    state        INTEGER NOT NULL,
    undelivered  INTEGER AS (state NOT IN (5, 6)), -- neither delivered nor cancelled
    reason       TEXT NOT NULL DEFAULT '',
    run_id       TEXT NOT NULL DEFAULT '',
    attempts     INTEGER NOT NULL DEFAULT 0,
    created_at   INTEGER NOT NULL,
    attachments  BLOB,          -- AttachmentList
    turn         BLOB,          -- Turn, while it is dispatching
    text         TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_session ON messages (session_id);
CREATE INDEX messages_undelivered ON messages (session_id, position) WHERE undelivered;

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER
) STRICT;
CREATE INDEX runs_by_session ON runs (session_id);
CREATE INDEX runs_open ON runs (session_id, started_at) WHERE ended_at IS NULL;

-- The rows and their appends together are the log that watchers follow. An
-- upsert moves its row to the end of that log and deletes the row's appends.
CREATE TABLE timeline_rows (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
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
    row_id     TEXT NOT NULL REFERENCES timeline_rows (id) ON DELETE CASCADE,
    text       TEXT NOT NULL,
    PRIMARY KEY (session_id, thread_id, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX timeline_appends_by_row ON timeline_appends (row_id, seq);

-- The timelines of subagents.
CREATE TABLE threads (
    session_id TEXT NOT NULL,
    id         TEXT NOT NULL,
    row_id     TEXT NOT NULL REFERENCES timeline_rows (id) ON DELETE CASCADE,
    PRIMARY KEY (session_id, id)
) STRICT;
CREATE INDEX threads_by_row ON threads (row_id);

-- Rows whose output may still grow. When its epoch ends, each is abandoned, and
-- stays here until the artifacts service has completed its output.
CREATE TABLE open_outputs (
    row_id    TEXT PRIMARY KEY REFERENCES timeline_rows (id) ON DELETE CASCADE,
    abandoned INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Finished messages. A docid is its row's number.
CREATE VIRTUAL TABLE spoken USING fts4 (text, tokenize=unicode61 "remove_diacritics=2");
CREATE TRIGGER unspeak AFTER DELETE ON timeline_rows BEGIN
    DELETE FROM spoken WHERE docid = old.number;
END;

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
