"""Reads SubRip and WebVTT files."""

import html
import re
from itertools import takewhile
from pathlib import Path

from eargrep.errors import InputError
from eargrep.text.passage import MAX_WORD_CHARACTERS, Word, text_of
from eargrep.text.tables import read_text
from eargrep.timeline import Segment, parse_time

MAX_BYTES = 32 << 20
_LATEST = 1000 * 3600.0
_TIMING = re.compile(r"\s*([0-9][0-9:.,]*)\s*(?:-+|–|—)>\s*([0-9][0-9:.,]*)(?:\s.*)?")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|<[0-9:.]+>|\{\\[^{}]{0,200}\}")
_WORD_TIME = re.compile(r"<[0-9:.]+><c>")
_EXPORTED_HIT = re.compile(r"\.\w+ \((?:name|sound|speech|example|event): ")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_WORD = re.compile(rf"(\s?)(\S{{1,{MAX_WORD_CHARACTERS - 1}}})")


def read_subtitles(path: Path) -> list[Word]:
    """The words in time order. Each has the times of its cue."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB for subtitles")
    found = parse_subtitles(read_text(path))
    if not found:
        raise InputError("it holds no subtitles: each needs times such as 00:00:01,500 --> 00:00:03,000, then text")
    if _EXPORTED_HIT.search(text_of(takewhile(lambda word: word.start == found[0].start, found))):
        raise InputError("it lists the hits of a search, not what is said")
    return found


def parse_subtitles(text: str) -> list[Word]:
    found: list[Word] = []
    before, last_line = Segment(0, 0), ""
    is_live = bool(_WORD_TIME.search(text))
    for span, lines in sorted(_cues(text), key=lambda cue: cue[0].start):
        lines = [line for raw in lines if (line := " ".join(html.unescape(_MARKUP.sub("", raw)).split()))]
        # Live captions roll: each cue shows the last one's line again.
        rolls = span.start <= before.end + 0.05 and (is_live or len(lines) > 1 or span.duration < 0.05)
        fresh = lines[1:] if rolls and lines[:1] == [last_line] else lines
        found += [
            Word(" " * len(space) + word, span.start, span.end) for space, word in _WORD.findall(" ".join(["", *fresh]))
        ]
        before, last_line = span, lines[-1] if lines else last_line
    return found


def _cues(text: str) -> list[tuple[Segment, list[str]]]:
    cues: list[tuple[Segment, list[str]]] = []
    is_vtt = text.lstrip().startswith("WEBVTT")
    held: list[str] = []  # Text after an empty line: the next cue's name, or else more of this cue.
    after_gap = in_note = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.replace("\ufeff", "").strip()
        if timing := _TIMING.fullmatch(line):
            if cues:
                lines = cues[-1][1]
                lines += held
                if lines and ((is_vtt and held) or (lines[-1].isdigit() and (held or len(lines) > 1))):
                    lines.pop()
            cues.append((_span(timing, number), []))
            held, after_gap, in_note = [], False, False
        elif "-->" in line and line[0].isdigit() and not in_note:
            raise InputError(f"line {number}: can't read the times {line[:60]!r}")
        elif not line:
            after_gap, in_note = bool(cues and cues[-1][1]) or is_vtt, False
        elif is_vtt and after_gap and _NOT_A_CUE.match(line):
            in_note = True
        elif cues and not in_note:
            (held if after_gap else cues[-1][1]).append(line)
    if cues:
        cues[-1][1].extend(line for line in held if not line.isdigit())
    return cues


def _span(timing: re.Match[str], number: int) -> Segment:
    start, end = (parse_time(time.replace(",", ".")) for time in timing.groups())
    if start is None or end is None or max(start, end) > _LATEST:
        raise InputError(f"line {number}: can't read the times {timing[0][:60]!r}")
    return Segment(start, max(start, end))
