CREATE TABLE projects (
    id        TEXT PRIMARY KEY,
    directory TEXT NOT NULL UNIQUE,
    trust     INTEGER NOT NULL, -- homebase.v1.Trust
    settings  BLOB              -- homebase.v1.ProjectSettings
) STRICT;

CREATE TABLE setups (
    id         TEXT PRIMARY KEY,
    directory  TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    state      INTEGER NOT NULL DEFAULT 0, -- homebase.v1.SetupState; 0 until the checkout is done
    message    TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE setup_output (
    setup_id   TEXT NOT NULL REFERENCES setups ON DELETE CASCADE,
    end_offset INTEGER NOT NULL,
    data       BLOB NOT NULL,
    PRIMARY KEY (setup_id, end_offset)
) STRICT;

CREATE TABLE idempotency_keys (
    key        TEXT PRIMARY KEY,
    digest     BLOB NOT NULL,
    response   BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
