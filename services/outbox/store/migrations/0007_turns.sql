-- A hold has a kind, which replaces the two flags.
ALTER TABLE sessions ADD COLUMN hold_kind INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN setup_id TEXT NOT NULL DEFAULT '';
UPDATE sessions SET hold_kind = CASE
    WHEN handed_over THEN 6
    WHEN hold_lasts THEN 7
    WHEN resumes_at IS NOT NULL THEN 3
    WHEN hold_reason GLOB 'The conversation was in a terminal *' THEN 4
    WHEN hold_reason GLOB 'The project was removed *' THEN 5
    WHEN EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id AND undelivered AND state IN (3, 4)) THEN 2
    ELSE 1 END
WHERE hold_reason != '';
ALTER TABLE sessions DROP COLUMN handed_over;
ALTER TABLE sessions DROP COLUMN hold_lasts;

-- They follow from the agent.
ALTER TABLE sessions DROP COLUMN capabilities;

-- The RunSpec with which a message has left, while it is dispatching.
ALTER TABLE messages RENAME COLUMN turn TO spec;

CREATE TABLE turns (
    number     INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id         TEXT NOT NULL,
    open       INTEGER NOT NULL,
    body       BLOB NOT NULL, -- Turn
    UNIQUE (session_id, id)
) STRICT;
CREATE INDEX turns_by_session ON turns (session_id);
CREATE INDEX turns_open ON turns (session_id) WHERE open;
ALTER TABLE runs ADD COLUMN turn_id TEXT NOT NULL DEFAULT '';

-- SQL cannot decode rows, so package turn works this list off before outbox serves.
CREATE TABLE sessions_without_turns (id TEXT PRIMARY KEY) STRICT;
INSERT INTO sessions_without_turns SELECT id FROM sessions;
