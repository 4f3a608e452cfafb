-- How each recording is, or is being, transcribed. One without a row hasn't been considered.
CREATE TABLE transcriptions (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    model TEXT NOT NULL,
    language TEXT NOT NULL,      -- 'auto' has it detected
    ungated INTEGER NOT NULL,    -- all of it is transcribed, not only where speech is heard
    planned INTEGER NOT NULL     -- what it needs has been put in speech_work
);
CREATE INDEX unplanned ON transcriptions (recording) WHERE NOT planned;

-- A row goes in the transaction that saves its words.
CREATE TABLE speech_work (
    recording INTEGER NOT NULL REFERENCES transcriptions ON DELETE CASCADE,
    part INTEGER NOT NULL,
    seconds REAL NOT NULL,
    stretches TEXT NOT NULL,     -- JSON
    PRIMARY KEY (recording, part)
);

CREATE TABLE subtitles (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    path BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL
);

-- A few sentences, either recognised in a recording or read from one file's subtitles.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER REFERENCES recordings ON DELETE CASCADE,
    file INTEGER REFERENCES subtitles ON DELETE CASCADE,
    part INTEGER NOT NULL,
    start REAL NOT NULL,
    text TEXT NOT NULL,
    words BLOB NOT NULL,         -- each word's length in the text, its time and its confidence
    vector BLOB
);
CREATE INDEX passages_in_order ON passages (recording, file, start);
CREATE INDEX passages_by_file ON passages (file) WHERE file IS NOT NULL;
CREATE INDEX unembedded_passages ON passages (id) WHERE vector IS NULL;

-- Each row runs on into the next passage, so that a phrase across their edge is found.
CREATE VIRTUAL TABLE passage_words USING fts5 (text, tokenize = 'ascii', columnsize = 0);

-- Every word that is said anywhere, with its stem and how it sounds.
CREATE TABLE spoken_words (word TEXT PRIMARY KEY, stem TEXT NOT NULL, sound TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX spoken_words_by_stem ON spoken_words (stem);
CREATE INDEX spoken_words_by_sound ON spoken_words (sound);

CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    DELETE FROM passage_words WHERE rowid = old.id;
END;
