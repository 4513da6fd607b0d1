-- The file is rewritten, since its free space holds old copies of titles and names.
PRAGMA user_version = 0;
