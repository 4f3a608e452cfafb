"""Hits as tables, labels, subtitles, playlists and projects."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from eargrep.errors import InputError
from eargrep.export import FORMATS
from eargrep.export.entries import Entry, entries
from eargrep.export.text import inert, one_line, printable
from eargrep.hits import Hit
from eargrep.store.database import Database

_RAVEN_COLUMNS = (
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"),
    *("Begin File", "Begin Path", "File Offset (s)", "Begin Date", "Begin Clock Time", "Score", "Annotation"),
)
_REAPER_GAP = 1.0
_REAPER_SOURCES = {
    **dict.fromkeys((".wav", ".wave", ".bwf", ".w64", ".rf64", ".bw64", ".aif", ".aiff", ".aifc", ".caf"), "WAVE"),
    **dict.fromkeys((".ogg", ".oga"), "VORBIS"),
    ".flac": "FLAC",
    ".mp3": "MP3",
    ".opus": "OPUS",
    ".wv": "WAVPACK",
}
"""Anything else goes through Reaper's video decoder."""


def render(db: Database, hits: Sequence[Hit], format: str, padding: float) -> str:
    """Paths keep the system's bytes: encode the result as UTF-8 with `errors="surrogateescape"`."""
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}. The formats are {', '.join(FORMATS)}")
    return "".join(line + "\n" for line in _WRITERS[format](entries(db, hits, padding)))


def _csv(found: list[Entry]) -> Iterator[str]:
    yield "path,start,end,score,why,file,low_hz,high_hz,clock_time"
    for entry in found:
        hit, clock = entry.hit, entry.clock(entry.hit.start)
        band = [f"{hertz:.1f}" for hertz in hit.band] if hit.band else ["", ""]
        line = io.StringIO()
        csv.writer(line).writerow(
            [
                *(inert(hit.path), hit.start, hit.end, hit.score, inert(entry.why), inert(entry.name), *band),
                clock.isoformat(timespec="milliseconds") if clock else "",
            ]
        )
        yield line.getvalue().removesuffix("\r\n")


def _audacity(found: list[Entry]) -> Iterator[str]:
    for entry in _in_file_order(found):
        yield f"{entry.hit.start:.6f}\t{entry.hit.end:.6f}\t{inert(entry.title)}"
        if band := entry.hit.band:
            yield f"\\\t{band[0]:.6f}\t{band[1]:.6f}"


def _raven(found: list[Entry]) -> Iterator[str]:
    """Raven plays a table's files end to end: begin and end are on that one timeline, the offset is in the file."""
    yield "\t".join(_RAVEN_COLUMNS)
    number, elapsed = 0, 0.0
    for path, group in groupby(_in_file_order(found), lambda entry: entry.hit.path):
        for entry in group:
            number += 1
            hit, clock = entry.hit, entry.clock(entry.hit.start)
            low, high = hit.band or (0.0, entry.source.rate / 2)
            yield "\t".join(
                [
                    *(str(number), "Spectrogram 1", "1", f"{elapsed + hit.start:.6f}", f"{elapsed + hit.end:.6f}"),
                    *(f"{low:.1f}", f"{high:.1f}", inert(entry.name), one_line(path), f"{hit.start:.6f}"),
                    f"{clock.year}/{clock.month}/{clock.day}" if clock else "",
                    f"{clock:%H:%M:%S.%f}"[:-2] if clock else "",
                    *(f"{hit.score:.4f}", inert(entry.why or entry.name)),
                ]
            )
        elapsed += entry.source.duration


def _srt(found: list[Entry]) -> Iterator[str]:
    # Players act on <tags> and {codes}, and SRT has no way to escape them.
    look_alikes = str.maketrans("<>{}", "‹›❴❵")
    for number, entry in enumerate(sorted(found, key=lambda entry: entry.hit.span), 1):
        yield str(number)
        yield f"{_srt_time(entry.hit.start)} --> {_srt_time(entry.hit.end)}"
        yield entry.title.translate(look_alikes)
        yield ""


def _srt_time(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths // 1000:02},{thousandths % 1000:03}"


def _m3u(found: list[Entry]) -> Iterator[str]:
    yield "#EXTM3U"
    for entry in found:
        hit = entry.hit
        yield f"#EXTINF:{hit.span.duration:.3f},{entry.name} {hit.span}"
        yield f"#EXTVLCOPT:start-time={hit.start:.3f}"
        yield f"#EXTVLCOPT:stop-time={hit.end:.3f}"
        yield hit.path if printable(hit.path).strip() == hit.path else Path(hit.path).as_uri()


def _reaper(found: list[Entry]) -> Iterator[str]:
    """One track with the hits in a row, best first. Items point into the originals, so their edges can be pulled."""
    yield from ('<REAPER_PROJECT 0.1 "6.0" 0', "  <TRACK", "    NAME eargrep")
    widest = max((entry.source.channels for entry in found), default=0)
    yield f"    NCHAN {max(2, widest + widest % 2)}"
    position = 0.0
    for entry in found:
        hit = entry.hit
        yield from ("    <ITEM", f"      POSITION {position:.6f}", f"      LENGTH {hit.span.duration:.6f}")
        yield from ("      LOOP 0", f"      NAME {_reaper_text(entry.title)}", f"      SOFFS {hit.start:.6f}")
        yield f"      <SOURCE {_REAPER_SOURCES.get(os.path.splitext(hit.path)[1].lower(), 'VIDEO')}"
        yield from (f"        FILE {_reaper_text(one_line(hit.path))}", "      >", "    >")
        position += hit.span.duration + _REAPER_GAP
    yield from ("  >", ">")


def _reaper_text(text: str) -> str:
    """The format has no escapes, only a choice of three quotes."""
    for quote in "\"'`":
        if quote not in text:
            return quote + text + quote
    return _reaper_text(text.replace("`", "'"))


def _in_file_order(found: Iterable[Entry]) -> list[Entry]:
    return sorted(found, key=lambda entry: (entry.hit.path, entry.hit.span))


_WRITERS: dict[str, Callable[[list[Entry]], Iterator[str]]] = {
    "csv": _csv,
    "audacity": _audacity,
    "raven": _raven,
    "srt": _srt,
    "m3u": _m3u,
    "reaper": _reaper,
}
