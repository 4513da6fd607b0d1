-- The hold is for later messages too, and so outlasts an empty queue.
ALTER TABLE sessions ADD COLUMN hold_lasts INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET hold_lasts = 1 WHERE hold_reason GLOB 'The worktree * is gone, so this session has moved to *';

-- Any other hold on an empty queue was for messages that have been cancelled.
UPDATE sessions SET hold_reason = ''
WHERE hold_reason != '' AND NOT hold_lasts AND NOT handed_over AND resumes_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id AND undelivered);

-- The model that a usage limit in last_run_end is known to hold for. NULL once the
-- user has chosen to try regardless.
ALTER TABLE sessions ADD COLUMN limited_model TEXT;
UPDATE sessions SET limited_model = model;
