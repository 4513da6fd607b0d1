-- The mode under which the agent's run or background work goes on.
ALTER TABLE sessions ADD COLUMN working_mode INTEGER NOT NULL DEFAULT 0;

-- The position from which the agent could not save its history, and the message
-- that was last sent with a recap of it.
ALTER TABLE sessions ADD COLUMN unsaved_from INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN recapped_in TEXT NOT NULL DEFAULT '';

-- The profiles, default ones too, for which the user has chosen the environment's key.
CREATE TABLE environment_profiles (
    agent INTEGER NOT NULL,
    name  TEXT NOT NULL,
    PRIMARY KEY (agent, name)
) STRICT;
