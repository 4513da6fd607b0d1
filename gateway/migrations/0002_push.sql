
-- The VAPID key, once a browser has asked for it.
CREATE TABLE push_key (
    only        INTEGER PRIMARY KEY CHECK (only = 1),
    private_key TEXT NOT NULL,
    public_key  TEXT NOT NULL
) STRICT;

-- A subscription belongs to a device or, on this computer, to an era of sign-ins.
CREATE TABLE push_subscriptions (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    device        TEXT REFERENCES devices ON DELETE CASCADE,
    era           TEXT NOT NULL,
    endpoint      TEXT NOT NULL,
    p256dh        TEXT NOT NULL,
    auth          TEXT NOT NULL,
    allow_private INTEGER NOT NULL,
    created_at    INTEGER NOT NULL
) STRICT;

CREATE UNIQUE INDEX push_subscriptions_by_owner ON push_subscriptions (coalesce(device, ''), endpoint);

-- The notices that a subscription is done with: sent, seen or given up.
CREATE TABLE push_settled (
    subscription INTEGER NOT NULL REFERENCES push_subscriptions ON DELETE CASCADE,
    notice       TEXT NOT NULL,
    settled_at   INTEGER NOT NULL,
    PRIMARY KEY (subscription, notice)
) STRICT, WITHOUT ROWID;
