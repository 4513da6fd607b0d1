CREATE TABLE attachments (
    id         TEXT PRIMARY KEY,
    session_id TEXT NOT NULL,
    name       TEXT NOT NULL,
    byte_count INTEGER NOT NULL,
    sha256     TEXT NOT NULL,
    mime_type  TEXT NOT NULL DEFAULT '', -- empty until the file is whole
    pinned     INTEGER NOT NULL DEFAULT 0,
    begun_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX attachments_by_session ON attachments (session_id);
