"""A user's table of descriptions and categories, and the indexed files that its rows are about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from eargrep.text.path_lookup import Found, PathLookup, split_extension, split_path
from eargrep.text.tables import read_table

ENTRY_FIELDS = ("description", "category", "onomatopoeia")
"""What a row says about its file."""

_FILE_COLUMNS = {
    "file": ("file name", "file", "fname", "audio file", "sound file", "audio file name", "recording"),
    "path": ("file path", "full path", "path", "path name", "audio path", "relative path"),
    "folder": ("folder", "directory"),
    "name": ("name",),
    "location": ("location",),
}
# In the order in which they are joined.
_DESCRIPTION_COLUMNS = {
    "description": ("description", "descriptions", "desc", "file description", "sound description"),
    "bwf description": ("bw description", "bwf description", "bext description"),
    "title": ("title", "track title"),
    "fx name": ("fx name",),
    "caption": ("caption", "captions", "caption 1"),
    **{f"caption {number}": (f"caption {number}",) for number in range(2, 6)},
    "keywords": ("keywords", "keyword"),
    "tags": ("tags", "tag"),
    "notes": ("notes", "note"),
    "comments": ("comments", "comment", "user comments"),
    "subcategory": ("subcategory",),
}
_COLUMNS = {
    **_FILE_COLUMNS,
    **_DESCRIPTION_COLUMNS,
    "category": ("category", "categories", "label", "labels", "class", "class name", "category full"),
    "onomatopoeia": ("onomatopoeia", "onomatopoeias", "ono"),
}


@dataclass(frozen=True)
class CatalogueRow:
    """One row; any part may be empty."""

    file: str
    description: str
    category: str
    onomatopoeia: str


@dataclass(frozen=True)
class FileMatches:
    """Rows by indexed path, and the names, as written, that fit several files or none."""

    matched: dict[str, list[CatalogueRow]]
    ambiguous: list[str]
    unmatched: list[str]


def read_catalogue(path: Path) -> list[CatalogueRow]:
    """The rows that say something, from a table with a column of descriptions or of categories."""
    rows: list[CatalogueRow] = []
    for row in read_table(path, _COLUMNS, required=(), any_of=[*_DESCRIPTION_COLUMNS, "category", "onomatopoeia"]):
        values = row.values
        file = _file(values)
        parts = [values[field] for field in _DESCRIPTION_COLUMNS]
        if split_extension(values["name"])[0] not in file:  # beside a file column, a name is a title
            parts.insert(0, values["name"])
        entry = CatalogueRow(file, _sentences(parts), values["category"], values["onomatopoeia"])
        if entry.description or entry.category or entry.onomatopoeia:  # not a total or a footer
            rows.append(entry)
    return rows


def match_files(rows: Iterable[CatalogueRow], catalogue_folder: Path, paths: Iterable[str]) -> FileMatches:
    """Give each row to the one absolute path that its file names best. Rows without a file are ignored."""
    named = [row for row in rows if row.file]
    lookup = PathLookup(paths, catalogue_folder)
    found = {file: lookup.find(file) for file in dict.fromkeys(row.file for row in named)}
    claims: defaultdict[str, list[Found]] = defaultdict(list)
    for result in found.values():
        if len(result.paths) == 1:
            claims[result.paths[0]].append(result)
    best = {path: _best_claims(results) for path, results in claims.items()}

    matches = FileMatches({}, [], [])
    owners: dict[str, str] = {}
    for file, result in found.items():
        if len(result.paths) != 1:
            (matches.ambiguous if result.paths else matches.unmatched).append(file)
            continue
        rank, rivals = best[result.paths[0]]
        # A loose fit gives way: Day2/take1.wav is not Day1/take1.wav if that has a row of its own.
        if result.exact or (result.rank == rank and rivals == 1):
            owners[file] = result.paths[0]
        else:
            (matches.ambiguous if result.rank == rank else matches.unmatched).append(file)
    for row in named:
        if row.file in owners:
            matches.matched.setdefault(owners[row.file], []).append(row)
    return matches


def _best_claims(results: list[Found]) -> tuple[tuple[int, ...], int]:
    ranks = [result.rank for result in results]
    return max(ranks), ranks.count(max(ranks))


def _file(values: Mapping[str, str]) -> str:
    """The fullest path that the row gives. Exports put either a folder or a whole path under "path"."""
    name, path = values["file"], values["path"]
    if not name and not split_extension(path)[1]:
        # "Location" is a file in some catalogues and a place in others.
        guesses = [guess for guess in (values["name"], values["location"]) if guess]
        with_extension = [guess for guess in guesses if split_extension(guess)[1]]
        name = next(iter(with_extension or ([] if path else guesses)), "")
    if not name:
        return path
    last = "".join(split_path(path)[-1:])
    if split_extension(last)[1] and split_extension(last)[0].casefold() == _stem(name):
        return path
    folder = path or values["folder"]
    return folder.rstrip("/\\") + "/" + name if folder and len(split_path(name)) == 1 else name


def _stem(name: str) -> str:
    return split_extension("".join(split_path(name)[-1:]))[0].casefold()


def _sentences(parts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(" ".join(part.split()) for part in parts if part))
    return " ".join([part if part[-1] in ".!?" else part + "." for part in distinct[:-1]] + distinct[-1:])
