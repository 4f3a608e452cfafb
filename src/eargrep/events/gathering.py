"""From the examples that a user names to clips of their audio."""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.errors import AudioError, InputError, cause_of
from eargrep.events import TABLE_SUFFIXES
from eargrep.events.clips import (
    CONTEXT_SECONDS,
    EXCERPT_SECONDS,
    EXCERPTS,
    MAX_CLIP_RATE,
    MAX_CLIPS,
    MAX_SECONDS,
    Clip,
    Mark,
)
from eargrep.events.label_files import read_labels
from eargrep.examples import Example
from eargrep.indexing.scan import media_in, suffix
from eargrep.paths import PathLike, absolute
from eargrep.progress import Progress
from eargrep.store import files, recordings
from eargrep.store.database import Database
from eargrep.timeline import Segment, format_time

_SHORTEST = 0.002
_SILENCE = 1e-6


def gather(
    db: Database,
    examples: list[PathLike],
    counter_examples: list[PathLike],
    labels: tuple[list[PathLike], str, bool] | None,
    notes: list[str],
    progress: Progress,
) -> list[Clip]:
    """`labels` is the label files, the label wanted, and whether that was asked for outright.

    A bad example that was named is an error. One from a folder or a label file is passed over with a note.
    """
    named: list[Mark] = []
    listed: list[Mark] = []
    for written, positive in [*((one, True) for one in examples), *((one, False) for one in counter_examples)]:
        example = Example.parse(written)
        if not os.path.isdir(example.path):
            named.append(Mark(example.path, example.span, positive))
        elif example.span:
            raise InputError(f"{example.path} is a folder: only a file can have a span")
        elif found := media_in(example.path):
            listed += [Mark(path, None, positive) for path in found]
        else:
            raise InputError(f"the folder {example.path} holds no audio files")
    if labels:
        whole = [mark.path for mark in named + listed if mark.positive and mark.span is None]
        marks, labelled = read_labels([Path(absolute(path)) for path in labels[0]], labels[1], labels[2], whole, notes)
        # A file given beside its labels says where they apply. It isn't an example from end to end.
        named, listed = ([m for m in ms if m.span or m.path not in labelled] for ms in (named, listed))
        listed += marks
    if len(named) + len(listed) > MAX_CLIPS:
        raise InputError(f"that makes {len(named) + len(listed):,} examples; the limit is {MAX_CLIPS:,}")

    clips: list[Clip] = []
    problems: list[str] = []
    identified = cache(partial(_identify, db))
    progress.begin("Reading examples", len(named) + len(listed))
    for mark in listed + named:
        try:
            clips.append(_cut(mark, *identified(mark.path)))
        except (AudioError, OSError) as error:
            problems.append(f"can't use the example {Example(mark.path, mark.span)}: {cause_of(error)}")
            if suffix(mark.path) in TABLE_SUFFIXES:
                problems[-1] += ". If it holds labels, give it with --labels"
            if mark in named:
                raise InputError(problems[-1]) from error
        progress.advance(1)
    progress.end()
    if problems and not clips:
        raise InputError(problems[0])
    notes += problems[:5] + ([f"{len(problems) - 5} more examples can't be used"] if len(problems) > 5 else [])
    return clips


def read_mono(source: Source, span: Segment) -> tuple[np.ndarray, int]:
    samples, rate = decode.read(source, span)
    return decode.downmix(samples), rate


def _identify(db: Database, path: str) -> tuple[Source, bytes]:
    """A file's source and digest. The library knows them, if it has the file."""
    if not os.path.isfile(path):
        raise AudioError("it isn't a regular file" if os.path.exists(path) else "there is no such file")
    if (file := files.by_path(db, path)) and file.recording and file.is_current():
        return recordings.source(db, file.recording, path), recordings.digest(db, file.recording)
    return decode.identify(path)


def _cut(mark: Mark, source: Source, digest: bytes) -> Clip:
    span = mark.span or Segment(0, source.duration or MAX_SECONDS)
    if source.duration and span.start >= source.duration:
        raise AudioError(f"the file ends at {format_time(source.duration)}")
    span = span.within(Segment(0, source.duration or span.end))
    if span.duration > MAX_SECONDS:
        starts = np.linspace(span.start, span.end - EXCERPT_SECONDS, EXCERPTS).tolist()
        mono = np.concatenate([read_mono(source, Segment(at, at + EXCERPT_SECONDS))[0] for at in starts])
        inside = Segment(0, len(mono) / source.rate)
    else:
        around = span.padded(CONTEXT_SECONDS)
        mono = read_mono(source, around)[0]
        inside = span.shifted(-around.start).within(Segment(0, len(mono) / source.rate))
        span = replace(span, end=span.start + inside.duration)
    if inside.duration < _SHORTEST:
        raise AudioError(f"it holds less than {_SHORTEST * 1000:.0f} ms of audio")
    if np.ptp(mono[int(inside.start * source.rate) : int(inside.end * source.rate)]) < _SILENCE:
        raise AudioError("it is silent")
    rate = min(source.rate, MAX_CLIP_RATE)
    mono = decode.resample(mono, source.rate, rate)
    samples = np.round(mono * (32767 / np.abs(mono).max())).astype("<i2")
    return Clip(mark.path, span, mark.positive, mark.band, rate, samples, inside, mark.span is None, digest.hex())
