-- +goose Up
CREATE TABLE projects (
    id        TEXT PRIMARY KEY,
    directory TEXT NOT NULL UNIQUE,
    trust     INTEGER NOT NULL -- homebase.v1.Trust
) STRICT;

CREATE TABLE idempotency_keys (
    key        TEXT PRIMARY KEY,
    digest     BLOB NOT NULL,
    response   BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
