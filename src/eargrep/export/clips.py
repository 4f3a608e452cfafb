"""Cuts hits out of their files, sample for sample."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np

from eargrep.audio.container import open_container
from eargrep.audio.decode import Decoder
from eargrep.errors import AudioError, InputError, cannot_read
from eargrep.export.entries import Entry, entries
from eargrep.export.text import legal_name, printable
from eargrep.export.wave import FLOAT, write_wave
from eargrep.hits import Hit
from eargrep.progress import Progress
from eargrep.store.database import Database
from eargrep.store.files import File
from eargrep.timeline import Segment

_DESCRIPTION_BYTES = 255
_BY_SAMPLE_FORMAT = {"u8": "pcm_u8", "s16": "pcm_s16le", "s32": "pcm_s32le", "dbl": "pcm_f64le"}


def save_clips(db: Database, hits: Sequence[Hit], folder: Path, padding: float, progress: Progress) -> list[Path]:
    """A new WAV for each hit. Hits that can't be cut are noted and passed over, unless that is all of them."""
    found = entries(db, hits, padding)
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"can't save clips in {folder}: it isn't a folder")
    taken = {name.casefold() for name in os.listdir(folder)} if folder.is_dir() else set()
    saved: list[Path] = []
    problems: dict[str, str] = {}
    timecode = cache(_timecode)
    progress.begin("Cutting clips", len(hits))
    try:
        for entry in found:
            try:
                saved.append(_save(entry, folder, taken, timecode, progress))
            except AudioError as error:
                problems[entry.hit.path] = f"can't cut a clip from {entry.hit.path}: {error}"
            progress.advance(1)
    finally:
        progress.end()
    if problems and not saved:
        raise InputError(next(iter(problems.values())))
    for problem in problems.values():
        progress.note(problem[0].upper() + problem[1:])
    return saved


def unreadable(file: File | None) -> str | None:
    """Why the audio that was indexed can't be had from this file now, if it can't."""
    if file is None:
        return "it isn't in the library"
    if file.recording is None:
        return file.problem or "it holds no audio"
    if file.is_current():
        return None
    if os.path.exists(file.path):
        return "it has changed since it was indexed. Index it again"
    return "it has moved, or its drive isn't connected"


def _save(entry: Entry, folder: Path, taken: set[str], timecode: Callable[[str], int], progress: Progress) -> Path:
    span = entry.hit.span
    if problem := unreadable(entry.file):
        raise AudioError(problem)
    if span.start >= entry.source.duration or span.duration * entry.source.rate < 1:
        raise AudioError(f"it has no audio at {span}")
    # Hits are rounded to milliseconds, which mustn't cost a loop its last samples.
    if span.end > entry.source.duration - 0.001:
        span = Segment(span.start, entry.source.duration)
    stem = legal_name(os.path.splitext(os.path.basename(entry.hit.path))[0])
    with _open(entry) as decoder:
        codec, broadcast = _own_codec(decoder, entry, span), _broadcast(entry, span, timecode(entry.hit.path))
        path, file = _create(folder, f"{stem}_{_name_time(span.start)}-{_name_time(span.end)}", taken)
        try:
            with file:
                blocks = _stoppable(decoder.blocks(span), progress)
                if not write_wave(file, blocks, decoder.rate, decoder.codec.layout, codec, broadcast):
                    raise AudioError(f"it has no audio at {span}")
        except BaseException:
            path.unlink()
            raise
    return path


def _open(entry: Entry) -> Decoder:
    try:
        return Decoder(entry.source, dtype=np.float64)
    except OSError as error:
        raise AudioError(cannot_read(error)) from error


def _stoppable(blocks: Iterator[np.ndarray], progress: Progress) -> Iterator[np.ndarray]:
    for block in blocks:
        progress.advance(0)
        yield block


def _own_codec(decoder: Decoder, entry: Entry, span: Segment) -> str:
    """The PCM that holds the source exactly. Lossy audio has no depth, and may pass full scale: it gets floats."""
    name, kind = decoder.codec.name, decoder.codec.format.name.removesuffix("p")
    if name == "pcm_s8":
        return "pcm_u8"
    if kind != "s32" or "32" in name:
        return _BY_SAMPLE_FORMAT.get(kind, FLOAT)
    if "24" in name:
        return "pcm_s24le"
    # FFmpeg hands out 24 bits as 32, and for FLAC and its kin only the samples tell which it was.
    with _open(entry) as again:
        return "pcm_s32le" if any(np.any(block * 2**23 % 1) for block in again.blocks(span)) else "pcm_s24le"


def _create(folder: Path, stem: str, taken: set[str]) -> tuple[Path, BinaryIO]:
    """A file that wasn't there before, even to a system that ignores case."""
    folder.mkdir(parents=True, exist_ok=True)
    for copy in itertools.count(1):
        name = f"{stem}.wav" if copy == 1 else f"{stem} ({copy}).wav"
        if name.casefold() not in taken:
            taken.add(name.casefold())
            try:
                return folder / name, (folder / name).open("xb")
            except FileExistsError:
                continue
    raise AssertionError


def _name_time(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return (f"{minutes // 60}h{minutes % 60:02}m" if minutes >= 60 else f"{minutes}m") + f"{hundredths / 100:05.2f}s"


def _timecode(path: str) -> int:
    """The sample that the file begins at, counted from midnight."""
    with open_container(path) as container:
        written = container.metadata.get("time_reference", "")
    return int(written) if written.isdecimal() and len(written) < 19 else 0


def _broadcast(entry: Entry, span: Segment, timecode: int) -> dict[str, str]:
    """The description reads as an example does, `PATH@start-end`. A long path loses its beginning."""
    origin = f"{printable(entry.hit.path)}@{span.start:.3f}-{span.end:.3f}"
    description = origin
    if len(origin.encode()) > _DESCRIPTION_BYTES:
        description = "..." + origin.encode()[3 - _DESCRIPTION_BYTES :].decode(errors="ignore")
    # With the source's own timecode added, an editor can put the clip back where it was.
    first = timecode + round(span.start * entry.source.rate)
    fields = {"description": description, "originator": "eargrep", "time_reference": str(first)}
    if clock := entry.clock(span.start):
        fields |= {"origination_date": clock.date().isoformat(), "origination_time": f"{clock:%H:%M:%S}"}
    return fields
