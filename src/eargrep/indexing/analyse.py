"""The work done on files. Each function is pure and picklable, so it runs alike on any worker."""

import os
from dataclasses import dataclass

from eargrep.audio import decode
from eargrep.audio.metadata import Metadata, read_metadata
from eargrep.audio.source import Source
from eargrep.errors import AudioError
from eargrep.features import PARTS, Features, Windows
from eargrep.layer.acoustics import measure_windows
from eargrep.listening import extract
from eargrep.sound import model as sound_models
from eargrep.store.files import Stamp
from eargrep.vectors import pack


@dataclass(frozen=True)
class Inspection:
    """What a file is, before any model runs. Without a `source` it has a `problem`."""

    stamp: Stamp
    metadata: Metadata
    source: Source | None = None
    digest: bytes = b""
    problem: str | None = None


@dataclass(frozen=True)
class Analysis:
    """One part of a recording."""

    features: Features | None
    """None if they were stored already."""
    windows: Windows
    is_last: bool


def inspect(path: str) -> Inspection:
    stamp = Stamp.of(os.stat(path))
    try:
        source, digest = decode.identify(path)
    except AudioError as error:
        return Inspection(stamp, read_metadata(path), problem=str(error))
    metadata = read_metadata(path)
    ensure_unchanged(path, stamp)
    return Inspection(stamp, metadata, source, digest)


def analyse(source: Source, stamp: Stamp, part: int, sound_model: str, stored: Features | None) -> Analysis | None:
    """Analyse one part, or only redo its windows from `stored` features. None if the file ends before it."""
    model = sound_models.load(sound_model)
    features = stored or extract(source, PARTS.span(part))
    if features is not None:
        spans, vectors = model.embed_windows(features, source)
    if stored is None or model.needs_audio:
        ensure_unchanged(source.path, stamp)
    if features is None:
        if part == 0:
            raise AudioError("it holds no audio samples")
        return None
    windows = Windows(spans, pack(vectors), measure_windows(features, spans))
    return Analysis(None if stored else features, windows, is_last=features.duration < PARTS.step - 1e-6)


def ensure_unchanged(path: str, stamp: Stamp) -> None:
    """Results are stored under the content's digest, so they must come from that very content."""
    if Stamp.of(os.stat(path)) != stamp:
        raise OSError(0, "it changed while it was being read")
