-- What `learn` made of the user's catalogue. The setting `learned_from` is its path.
CREATE TABLE learned_labels (
    id INTEGER PRIMARY KEY,
    axis TEXT NOT NULL,          -- 'category' or 'ono'
    name TEXT NOT NULL,
    key TEXT NOT NULL,           -- the name, whatever its case and spacing
    loose_key TEXT NOT NULL,     -- its stems
    position INTEGER,            -- among the outputs of the axis's text model; NULL if it is none of them
    descriptions TEXT NOT NULL,  -- JSON: a sample of its rows
    relevance TEXT,              -- JSON: weights by built-in label; NULL to be worked out when asked for
    UNIQUE (axis, key)
);

CREATE TABLE learned_models (
    axis TEXT PRIMARY KEY,
    method TEXT NOT NULL,
    text_model TEXT NOT NULL,
    last_meaning INTEGER NOT NULL DEFAULT 0,  -- how far it has read the library's names
    arrays BLOB NOT NULL         -- NumPy's .npz, without pickles
);

-- The rows that name a file, for files that are indexed later. Each is entered once: other audio may take the name.
CREATE TABLE learned_rows (
    file TEXT NOT NULL,
    description TEXT NOT NULL,
    category TEXT NOT NULL,
    onomatopoeia TEXT NOT NULL,
    entered INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX learned_rows_by_file ON learned_rows (file);

-- The files whose catalogue entry has the label.
CREATE TABLE learned_files (
    label INTEGER NOT NULL REFERENCES learned_labels ON DELETE CASCADE,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    PRIMARY KEY (label, file)
) WITHOUT ROWID;
CREATE INDEX learned_files_by_file ON learned_files (file);

-- The names and tags that a text model gives the label.
CREATE TABLE learned_meanings (
    label INTEGER NOT NULL REFERENCES learned_labels ON DELETE CASCADE,
    meaning INTEGER NOT NULL REFERENCES meanings ON DELETE CASCADE,
    percent INTEGER NOT NULL,    -- its confidence
    PRIMARY KEY (label, meaning)
) WITHOUT ROWID;
CREATE INDEX learned_meanings_by_meaning ON learned_meanings (meaning);
