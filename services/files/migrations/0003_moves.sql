-- A removed project keeps its row, so that adding it again finds its sessions.
ALTER TABLE projects ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- Where projects were before they moved. A project that moves to the folder of another
-- joins that one, and former_id is the id that its sessions may still have.
CREATE TABLE former_places (
    former_id  TEXT NOT NULL,
    directory  TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects,
    PRIMARY KEY (former_id, directory)
) STRICT;
