-- What a checkout needs, so that one that a crash cut short can be finished.
-- The branch is empty once an attempt has ended, however it went.
ALTER TABLE setups ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE setups ADD COLUMN branch TEXT NOT NULL DEFAULT '';
ALTER TABLE setups ADD COLUMN start_commit TEXT NOT NULL DEFAULT '';
