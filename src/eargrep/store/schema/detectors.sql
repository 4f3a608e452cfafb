-- Detectors and their examples are the user's work: nothing here refers to a file or recording row.
CREATE TABLE detectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    revision TEXT NOT NULL,      -- changes with every teaching
    settings BLOB NOT NULL,      -- these three as events/packing.py packs them
    report BLOB NOT NULL,
    model BLOB NOT NULL
);

CREATE TABLE detector_examples (
    id INTEGER PRIMARY KEY,
    detector INTEGER NOT NULL REFERENCES detectors ON DELETE CASCADE,
    path BLOB NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    positive INTEGER NOT NULL,
    digest TEXT NOT NULL,        -- of that file's audio, in hex, by which it is found once it has moved
    clip BLOB NOT NULL           -- with its own audio
);
CREATE INDEX examples_by_detector ON detector_examples (detector);

-- The pool: the recipes of key events that were chosen, for targets of each kind.
CREATE TABLE key_event_pool (
    kind TEXT NOT NULL,
    recipe TEXT NOT NULL,        -- JSON: the candidate and its kernel
    wins INTEGER NOT NULL,
    PRIMARY KEY (kind, recipe)
) WITHOUT ROWID;
