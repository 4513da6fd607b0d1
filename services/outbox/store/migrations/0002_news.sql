ALTER TABLE sessions ADD COLUMN last_run_ended_at INTEGER;
ALTER TABLE sessions ADD COLUMN notified_at INTEGER;
