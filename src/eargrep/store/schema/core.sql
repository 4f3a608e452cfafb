CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Paths are stored as the system's bytes, since not every name is valid Unicode.
CREATE TABLE roots (path BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE mounts (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- One row per distinct audio: copies share it, and a moved or retagged file keeps it.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    rate INTEGER NOT NULL,
    channels INTEGER NOT NULL,
    duration REAL NOT NULL,
    part_count INTEGER,          -- known once the end has been decoded
    analysed INTEGER NOT NULL DEFAULT 0,  -- all parts have features
    sequence INTEGER UNIQUE,     -- its place in the vector index, once all parts have windows
    orphaned INTEGER NOT NULL DEFAULT 0,  -- its last file has gone
    seek_points BLOB NOT NULL
);
CREATE INDEX orphans ON recordings (id) WHERE orphaned;

CREATE TABLE parts (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    part INTEGER NOT NULL,
    duration REAL NOT NULL,
    levels BLOB NOT NULL,
    cells BLOB NOT NULL,
    wavelets BLOB NOT NULL,
    frames BLOB NOT NULL,
    PRIMARY KEY (recording, part)
);

CREATE TABLE windows (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    part INTEGER NOT NULL,
    spans BLOB NOT NULL,
    acoustics BLOB NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (recording, part)
);

-- What names and tags say about a sound, once per wording.
CREATE TABLE meanings (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL UNIQUE, vector BLOB);
CREATE INDEX unembedded ON meanings (id) WHERE vector IS NULL;

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,   -- nanoseconds; -1 has the file read again
    recording INTEGER REFERENCES recordings,
    meaning INTEGER REFERENCES meanings,
    offline INTEGER NOT NULL DEFAULT 0,
    problem TEXT,                -- why it has no audio; '' for a file that was never meant to
    folded_path TEXT NOT NULL
);
CREATE INDEX files_by_recording ON files (recording, meaning, offline);
CREATE INDEX files_by_meaning ON files (meaning) WHERE meaning IS NOT NULL;

CREATE TABLE details (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    folders TEXT NOT NULL,       -- JSON: the folder names from its root down
    tags TEXT NOT NULL,          -- JSON
    catalogue TEXT NOT NULL,     -- JSON
    recorded_at TEXT
);

CREATE TABLE markers (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX markers_by_file ON markers (file);

-- Full-text tables hold words that are split, folded and stemmed already.
CREATE VIRTUAL TABLE file_words USING fts5 (name, folders, tags, tokenize = 'ascii', columnsize = 0);
CREATE VIRTUAL TABLE marker_words USING fts5 (text, tokenize = 'ascii', columnsize = 0);

CREATE TRIGGER file_deleted AFTER DELETE ON files BEGIN
    DELETE FROM file_words WHERE rowid = old.id;
END;
CREATE TRIGGER marker_deleted AFTER DELETE ON markers BEGIN
    DELETE FROM marker_words WHERE rowid = old.id;
END;

-- Where audio lay until lately, for the day that it turns up under another name, or that place is forgotten.
CREATE TABLE departures (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    path BLOB NOT NULL,
    modified INTEGER NOT NULL,
    catalogue TEXT NOT NULL,     -- JSON
    left_at REAL NOT NULL,
    PRIMARY KEY (recording, path)
);
