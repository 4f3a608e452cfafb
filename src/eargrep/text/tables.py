"""The one place that reads users' text files and tables."""

import csv
import io
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from eargrep.errors import InputError
from eargrep.text.encoding import decode

MAX_TEXT_BYTES = 256 * 1024 * 1024
MAX_TITLE_ROWS = 100

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t|]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """The line on which a row starts, and its value for every field: empty if the table has none."""

    line: int
    values: dict[str, str]


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    cells: list[str]
    positions: dict[str, list[int]]


def read_text(path: Path) -> str:
    """The content of a UTF-8, UTF-16 or Windows-1252 file, with every kind of line end as a newline."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or device"
            raise InputError(f"{path} is {kind}, not a text file")
        if status.st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB for a text file")
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise InputError(f"{path} is not text: it has NUL bytes. Save it as plain text or CSV, in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str], *, any_of: Sequence[str] = ()
) -> list[Row]:
    """The rows of a table whose cells are separated by commas, semicolons, tabs or pipes.

    `columns` maps each field to its accepted headers, best first. The table must have a column for
    every `required` field, and for at least one field in `any_of` if that is given.
    """
    lines = io.StringIO(read_text(path)).readlines()
    delimiters = _DELIMITERS
    if lines and (declared := _SEP_LINE.fullmatch(lines[0])) and declared[1] not in '"\n':
        delimiters, lines[0] = declared[1], "\n"
    header = _find_header(path, lines, delimiters, columns)
    for fields in [*([field] for field in required), any_of or list(columns)]:
        if header is None or not any(field in header.positions for field in fields):
            raise _missing_column(path, header, fields, columns)
    assert header is not None
    return list(_rows(path, lines, header, list(columns)))


def _records(path: Path, lines: list[str], delimiter: str, skip: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that isn't empty, after the first `skip` lines."""
    reader = csv.reader(islice(lines, skip, None), delimiter=delimiter, skipinitialspace=True)
    start = skip
    try:
        for cells in reader:
            end = skip + reader.line_num
            if end > start + 1 or (cells and cells[-1].endswith("\n")):
                # A stray quote is harmless within a line, but must not swallow the rows below.
                list(csv.reader(lines[start:end], delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(stripped := [cell.strip() for cell in cells]):
                yield start + 1, stripped
            start = end
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start + 1}: a quote is never closed, or a cell is too long ({error})"
        ) from error


def _find_header(path: Path, lines: list[str], delimiters: str, columns: Mapping[str, Sequence[str]]) -> _Header | None:
    """The early row that names most fields, under any delimiter. A title may happen to name one too."""
    spellings = {field: [_squash(name) for name in names] for field, names in columns.items()}
    candidates = []
    for delimiter in delimiters:
        with suppress(InputError):  # quotes make no sense under the wrong delimiter
            for line, cells in islice(_records(path, lines, delimiter), MAX_TITLE_ROWS + 1):
                candidates.append(_Header(line, delimiter, cells, _positions(cells, spellings)))
    named = [header for header in candidates if header.positions]
    if not named:
        return min(candidates, key=lambda header: (header.line, -len(header.cells)), default=None)
    return max(named, key=lambda header: (len(header.positions), sum(map(bool, header.cells)), -header.line))


def _positions(cells: list[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    """For each field, the columns under its best header."""
    found: dict[str, list[int]] = {}
    for position, cell in enumerate(cells):
        found.setdefault(_squash(cell), []).append(position)
    best = {field: next((name for name in names if name in found), None) for field, names in spellings.items()}
    return {field: found[name] for field, name in best.items() if name}


def _rows(path: Path, lines: list[str], header: _Header, fields: list[str]) -> Iterator[Row]:
    width = len(header.cells)
    names = [_squash(cell) for cell in header.cells]
    for line, cells in islice(_records(path, lines, header.delimiter, header.line - 1), 1, None):
        if width == 1:  # nothing to separate, so a comma is text
            cells = [f"{header.delimiter} ".join(filter(None, cells))]
        if any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells, but the header on line {header.line} has {width}. "
                f"Put quotes around values that contain {header.delimiter!r}"
            )
        cells += [""] * (width - len(cells))
        if all(_squash(cell) == name for cell, name in zip(cells, names, strict=False)):
            continue  # the header again, where two exports were joined
        values = dict.fromkeys(fields, "")
        for field, positions in header.positions.items():
            given = {cells[position] for position in positions} - {""}
            if len(given) > 1:
                raise InputError(
                    f"{path}, line {line}: the columns headed {header.cells[positions[0]]!r} disagree. "
                    "Rename or remove all but one"
                )
            values[field] = given.pop() if given else ""
        if any(values.values()):
            yield Row(line, values)


def _missing_column(
    path: Path, header: _Header | None, fields: Sequence[str], columns: Mapping[str, Sequence[str]]
) -> InputError:
    accepted = ", ".join(dict.fromkeys(name for field in fields for name in columns[field]))
    if header is None:
        return InputError(f"{path} has no readable header row. It needs a column headed one of: {accepted}")
    found = ", ".join(repr(cell[:40]) for cell in header.cells[:20] if cell)
    return InputError(f"{path}, line {header.line}: no {fields[0]} column among {found}. Accepted headers: {accepted}")


def _squash(header: str) -> str:
    return "".join(filter(str.isalnum, header.casefold()))
