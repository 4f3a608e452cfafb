"""Keeps the library in step with the subtitle files that lie beside its audio."""

import os
import re
from collections import defaultdict
from pathlib import Path

from eargrep.errors import InputError
from eargrep.indexing.scan import Stamps
from eargrep.paths import is_under
from eargrep.speech.model import LANGUAGES, language_code
from eargrep.speech.subtitles import read_subtitles
from eargrep.store import files, passages
from eargrep.store.database import Database
from eargrep.store.files import Stamp
from eargrep.text.passage import Word, divide, text_of

_TAG = re.compile(r"\.[^\W\d_]{2,12}(?:[-_]\w{2,8})?$")  # Such as .en, .pt-BR or .forced.
_SCRIPTS = {"ru": "[а-я]", "ja": "[\u3040-\u30ff]", "zh": "[\u4e00-\u9fff]", "ar": "[\u0621-\u064a]"}


def follow_subtitles(db: Database, roots: list[str], found: Stamps, language: str | None) -> list[tuple[str, str]]:
    """Read those that are new or changed, and forget those that are gone. Gives (path, reason) for the unusable."""
    wanted = set(roots)
    sql = """SELECT file, files.path, offline, subtitles.path, subtitles.size, subtitles.modified
        FROM subtitles CROSS JOIN files ON files.id = file"""
    known = {
        file: (os.fsdecode(path), Stamp(*stamp))
        for file, audio, offline, path, *stamp in db.rows(sql)
        if not offline and is_under(os.fsdecode(audio), wanted)
    }
    skipped = []
    for file, paths in _candidates(db, wanted, found).items():
        # A run that names no language keeps to what an earlier one chose.
        in_use = known[file][0] if file in known and not language else None
        for path in sorted(paths, key=lambda path: _rank(path, paths[path], language, in_use)):
            try:
                if known.get(file) != (path, found[path]):
                    _save(db, file, path, Stamp(*found[path]), paths[path], read_subtitles(Path(path)))
            except InputError as error:
                skipped.append((path, str(error)))
                continue
            known.pop(file, None)
            break
    if known:
        with db.writing():
            db.execute_many("DELETE FROM subtitles WHERE file = ?", [(file,) for file in known])
    return skipped


def _candidates(db: Database, roots: set[str], found: Stamps) -> dict[int, dict[str, list[str]]]:
    """By file id: the subtitles named after it, each with the tags that its name adds."""
    candidates: dict[int, dict[str, list[str]]] = defaultdict(dict)
    with db.reading():
        for path in found:
            stem, tags = os.path.splitext(path)[0], list[str]()
            while True:
                named = files.with_stem(db, stem)
                if named or len(tags) == 2 or not (tag := _TAG.search(stem)):
                    break
                stem, tags = stem[: tag.start()], [*tags, _code(tag[0][1:])]
            for file in named:
                if is_under(file.path, roots):
                    candidates[file.id][path] = tags
    return candidates


def _code(tag: str) -> str:
    """Subtitles are also tagged with three letters: `de` for `deu` or `ger`."""
    code = language_code(tag)
    if len(code) != 3 or not code.isascii():
        return code
    from langcodes import standardize_tag

    return standardize_tag(code)


def _rank(path: str, tags: list[str], language: str | None, in_use: str | None) -> tuple[bool, bool, bool, int, str]:
    return "forced" in tags, language not in tags, path != in_use, len(tags), path


def _save(db: Database, file: int, path: str, stamp: Stamp, tags: list[str], words: list[Word]) -> None:
    opening = text_of(words[:500])
    by_script = [language for language, letters in _SCRIPTS.items() if re.search(letters, opening)]
    with db.writing():
        db.execute("DELETE FROM subtitles WHERE file = ?", file)
        db.execute("INSERT INTO subtitles VALUES (?, ?, ?, ?)", file, os.fsencode(path), *stamp)
        passages.save(db, passages.Owner(None, file), 0, divide(words))
        passages.add_languages(db, LANGUAGES.intersection(tags) or by_script[:1])
