
-- One row, while this computer has a relay.
CREATE TABLE link (
    only           INTEGER PRIMARY KEY CHECK (only = 1),
    private_key    BLOB NOT NULL,
    pass           TEXT NOT NULL,
    relay_url      TEXT NOT NULL,
    page_url       TEXT NOT NULL,
    hosted_address TEXT NOT NULL
) STRICT;

CREATE TABLE invitations (
    id          TEXT PRIMARY KEY,
    secret_hash BLOB NOT NULL UNIQUE,
    pass_hash   BLOB NOT NULL,
    expires_at  INTEGER NOT NULL,
    spent       INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE devices (
    id            TEXT PRIMARY KEY,
    public_key    BLOB NOT NULL UNIQUE,
    pass_hash     BLOB NOT NULL,
    name          TEXT NOT NULL,
    invitation_id TEXT NOT NULL,
    paired_at     INTEGER NOT NULL,
    last_seen_at  INTEGER NOT NULL
) STRICT;

-- The device is '' for a caller on this computer. A claim with neither a
-- response nor a failure is open.
CREATE TABLE claims (
    device     TEXT NOT NULL,
    key        TEXT NOT NULL,
    digest     BLOB NOT NULL,
    response   BLOB,
    failure    BLOB,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (device, key)
) STRICT;

CREATE INDEX claims_by_age ON claims (created_at);

CREATE TABLE idempotency_keys (
    key        TEXT PRIMARY KEY,
    digest     BLOB NOT NULL,
    response   BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
