-- The search index in parts of 4,096 row numbers, so that erasing a message rewrites one
-- part. A docid is still its row's number.
DROP TRIGGER unspeak;
ALTER TABLE spoken RENAME TO spoken_whole;
CREATE VIRTUAL TABLE spoken USING fts4 (text, languageid="part", tokenize=unicode61 "remove_diacritics=2");
INSERT INTO spoken (docid, part, text) SELECT docid, docid / 4096, text FROM spoken_whole;
INSERT INTO spoken (spoken) VALUES ('optimize');
DROP TABLE spoken_whole;
CREATE TRIGGER unspeak AFTER DELETE ON timeline_rows BEGIN
    DELETE FROM spoken WHERE docid = old.number;
END;

-- The file is rewritten, since its free space holds old copies of rows.
PRAGMA user_version = 0;
