"""Examples from Audacity labels, Raven selection tables, and any table of files, starts and ends."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from eargrep.errors import InputError
from eargrep.events.clips import Mark
from eargrep.indexing.scan import MEDIA_SUFFIXES, suffix
from eargrep.text.path_lookup import PathLookup, split_path
from eargrep.text.tables import MAX_TITLE_ROWS, read_table, read_text
from eargrep.text.words import fold, words
from eargrep.timeline import Segment, parse_time

_COLUMNS = {
    "start": ["Begin Time (s)", "start", "start time", "start (s)", "begin", "onset", "onset_s"],
    "end": ["End Time (s)", "end", "end time", "end (s)", "stop", "offset", "offset_s"],
    "file": ["Begin Path", "Begin File", "path", "file", "filename", "audio file"],
    "into file": ["File Offset (s)"],
    "low": ["Low Freq (Hz)"],
    "high": ["High Freq (Hz)"],
    "label": ["label", "annotation", "species", "common name", "class", "call type", "type", "tags", "name"],
}
_EXPONENT = r"(?:[eE][-+]?\d{1,2})?"  # As NumPy and R write numbers.
# A spreadsheet may have added quotes and changed the separator. A comma parts only times that have a point.
_AUDACITY_ROWS = [
    re.compile(rf'\s*"?(?P<start>{time})"?(?P<gap>{gap}){gap}*"?(?P<end>{time})"?(?:{gap}(?P<text>.*))?')
    for time, gap in ((r"\d+\.\d+" + _EXPONENT, ","), (r"[\d.,]+" + _EXPONENT, "[\t ;]"))
]
_TIME_CELL = re.compile(r"(?:^|\t)\d+\.\d{3,}(?:\t|$)")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # Not a spreadsheet's error, such as #DIV/0!.
_POINT_SECONDS = 0.5  # A label without a length stands for this much on each side.
_MOST_OTHERS = 50


@dataclass(frozen=True)
class Label:
    line: int
    span: Segment
    text: str
    file: str = ""
    band: tuple[float, float] | None = None


def read_labels(
    paths: list[Path], wanted: str, insist: bool, offered: list[str], notes: list[str]
) -> tuple[list[Mark], set[str]]:
    """The marks in label files, read as one, and the audio that they are about. `offered` are files they may mean."""
    # Raven lists a selection once for each view.
    labels = list({(one.file, one.span, one.text): one for path in paths for one in _located(path, offered)}.values())
    source = str(paths[0]) if len(paths) == 1 else f"the set of {len(paths)} label files"
    if not labels:
        raise InputError(f"{source} holds no labels")
    chosen = _chosen(source, labels, wanted, insist)
    marks = [Mark(label.file, label.span, True, label.band) for label in chosen]
    taken = {label.text for label in chosen}
    others = [label for label in labels if label.text and label.text not in taken and not _mentions(label.text, wanted)]
    others = [
        label
        for label in others[:: len(others) // _MOST_OTHERS + 1]
        if not any(label.file == one.file and label.span.intersects(one.span.padded(-1e-3)) for one in chosen)
    ]
    if others:
        notes.append(f"{len(others)} spans with other labels serve as counter-examples")
    marks += [Mark(label.file, label.span, False) for label in others]
    return marks, {label.file for label in labels}


def _located(path: Path, offered: list[str]) -> list[Label]:
    """Each with the path of its audio."""
    labels = parse_labels(path)
    files = {name: _audio_file(path, name, offered) for name in dict.fromkeys(label.file for label in labels)}
    return [replace(label, file=files[label.file]) for label in labels]


def parse_labels(path: Path) -> list[Label]:
    lines = read_text(path).split("\n")
    if (first := _headerless_start(lines)) is not None:
        return _audacity(path, lines, first)
    labels = []
    for row in read_table(path, _COLUMNS, ["start", "end"]):
        values = row.values
        span = _span(path, row.line, values["start"], values["end"])
        if values["file"] and values["into file"]:  # Raven's times run on through a sequence of files.
            start = _number(path, row.line, values["into file"])
            span = _span(path, row.line, values["into file"], f"{start + span.duration:f}")
        band = _band(values["low"], values["high"])
        labels.append(Label(row.line, span, values["label"], values["file"], band))
    return labels


def _audacity_row(line: str) -> re.Match[str] | None:
    return next(filter(None, (row.fullmatch(line) for row in _AUDACITY_ROWS)), None)


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t;,"')) and not _COMMENT.match(line)


def _headerless_start(lines: list[str]) -> int | None:
    """The index of the first row of times, if only titles stand above it. A line of several cells is a header."""
    above: list[str] = []
    for index, line in islice(((at, line) for at, line in enumerate(lines) if _has_content(line)), MAX_TITLE_ROWS):
        if row := _audacity_row(line):
            return None if any(row["gap"] in title.strip(f'{row["gap"]} "') for title in above) else index
        if not above and _TIME_CELL.search(line):  # A first row with a mistake in it.
            return index
        above.append(line)
    return None if above else 0


def _audacity(path: Path, lines: list[str], first: int) -> list[Label]:
    labels: list[Label] = []
    for number, line in enumerate(lines[first:], first + 1):
        if row := _audacity_row(line):
            text = (row["text"] or "").strip().strip('"' if line.startswith('"') else "")
            labels.append(Label(number, _span(path, number, row["start"], row["end"]), text))
        elif line.lstrip().startswith("\\") and labels and len(cells := line.split()) == 3:
            labels[-1] = replace(labels[-1], band=_band(cells[1], cells[2]))
        elif _has_content(line):
            raise InputError(f"{path}, line {number}: expected a start, an end and a label, not {line[:60]!r}")
    return labels


def _parse(text: str) -> float | None:
    text = text.replace(",", ".")
    return parse_time(f"{float(text):f}" if re.fullmatch(r"\d\.?\d*" + _EXPONENT, text, re.ASCII) else text)


def _number(path: Path, line: int, text: str) -> float:
    seconds = _parse(text)
    if seconds is None:
        raise InputError(f"{path}, line {line}: can't read the time {text[:40]!r}. Write it like 12.5 or 41:07")
    return seconds


def _span(path: Path, line: int, start: str, end: str) -> Segment:
    span = Segment(_number(path, line, start), _number(path, line, end))
    if span.duration < 0:
        raise InputError(f"{path}, line {line}: the label ends at {end}, before its start at {start}")
    return span if span.duration else span.padded(_POINT_SECONDS)


def _band(low: str, high: str) -> tuple[float, float] | None:
    lowest, highest = _parse(low), _parse(high)
    return (lowest, highest) if lowest is not None and highest is not None and lowest < highest else None


def _chosen(source: str, labels: list[Label], wanted: str, insist: bool) -> list[Label]:
    """The labels with the wanted text. Failing that, all of them, if they can only be of one thing."""
    for matches in (_is_named, _mentions):
        if found := [label for label in labels if matches(label.text, wanted)]:
            return found
    counts = Counter(label.text for label in labels if label.text)
    numbered = len({re.sub(r"\W*\d+$", "", text) for text in counts}) == 1 and len(counts) == counts.total()
    if not insist and (len({fold(text) for text in counts}) <= 1 or numbered):
        return labels
    held = ", ".join(f"{text[:40]!r} ({count})" for text, count in counts.most_common(12)) or "only blank ones"
    raise InputError(f"{source} has no label {wanted!r}. It has {held}: choose one with --label")


def _is_named(text: str, wanted: str) -> bool:
    """Song syllables are named by letters, in both cases. Longer names may be written loosely, or numbered."""
    loose = rf"\W*{re.escape(fold(wanted))}(\W+\d+|\.)?"
    return text == wanted or (len(wanted) > 1 and re.fullmatch(loose, fold(text)) is not None)


def _mentions(text: str, wanted: str) -> bool:
    return len(wanted) > 1 and bool(words(wanted)) and set(words(wanted)) <= set(words(text))


def _audio_file(table: Path, written: str, offered: list[str]) -> str:
    beside = sorted(str(file) for file in table.parent.iterdir() if suffix(file.name) in MEDIA_SUFFIXES)
    if written:
        if os.path.isfile(direct := os.path.join(table.parent, written)):
            return os.path.abspath(direct)
        name = "".join(split_path(written)[-1:])
        for files in (offered, beside):
            lookup = PathLookup(files, table.parent)
            if len(found := lookup.find(written).paths or lookup.find(name).paths) == 1:
                return found[0]
        raise InputError(f"{table} names the file {written}, which isn't there. Give it, or its folder, as an EXAMPLE")
    for files in (offered, beside):
        # take.txt, take_labels.txt and take.Table.1.selections.txt are all about take.wav.
        alike = [file for file in files if re.match(rf"{re.escape(fold(Path(file).stem))}(\W|_|$)", fold(table.name))]
        longest = [file for file in alike if len(Path(file).stem) == max(len(Path(one).stem) for one in alike)]
        if len(longest) == 1:
            return longest[0]
    if len(offered) == 1:
        return offered[0]
    raise InputError(f"can't tell which audio file {table} is about. Give that one file as the EXAMPLE")
