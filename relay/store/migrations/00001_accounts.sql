-- SQLite and PostgreSQL both run this. Ids and hashes are in hex, times in Unix milliseconds.

CREATE TABLE accounts (
  id         TEXT PRIMARY KEY,
  name       TEXT NOT NULL UNIQUE,
  token_hash TEXT NOT NULL UNIQUE
);

CREATE TABLE desktops (
  id           TEXT PRIMARY KEY,
  account      TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
  last_seen_at BIGINT NOT NULL
);
CREATE INDEX desktops_by_account ON desktops (account);

-- A desktop's own pass is here too, so that no hash has two holders.
CREATE TABLE passes (
  hash       TEXT PRIMARY KEY,
  desktop    TEXT NOT NULL REFERENCES desktops ON DELETE CASCADE,
  role       TEXT NOT NULL CHECK (role IN ('desktop', 'device')),
  expires_at BIGINT NOT NULL
);
CREATE INDEX passes_by_desktop ON passes (desktop);

-- The passes that were dropped or changed lately. Every node follows this.
CREATE TABLE changes (
  revision   BIGINT NOT NULL,
  hash       TEXT NOT NULL,
  changed_at BIGINT NOT NULL,
  PRIMARY KEY (revision, hash)
);
