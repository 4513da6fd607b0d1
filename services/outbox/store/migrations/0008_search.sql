-- The search index holds a message's terms, as package words makes them, in place of its
-- text. SQLite's own tokenizer takes a whole sentence of Chinese for one word.
DROP TRIGGER unspeak;
ALTER TABLE spoken RENAME TO spoken_text;
CREATE VIRTUAL TABLE spoken USING fts4 (terms, languageid="part", tokenize=simple);
INSERT INTO spoken (docid, part, terms) SELECT docid, docid / 4096, search_terms(text) FROM spoken_text;
INSERT INTO spoken (spoken) VALUES ('optimize');
DROP TABLE spoken_text;
CREATE TRIGGER unspeak AFTER DELETE ON timeline_rows BEGIN
    DELETE FROM spoken WHERE docid = old.number;
END;
