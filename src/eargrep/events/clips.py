"""Examples with their own audio, which the library keeps so that they outlive their files."""

from dataclasses import dataclass, replace

import numpy as np

from eargrep.events.packing import unpack
from eargrep.store import detectors
from eargrep.store.database import Database
from eargrep.timeline import Segment

CONTEXT_SECONDS = 1.5
EXCERPT_SECONDS, EXCERPTS = 5.0, 4
MAX_SECONDS = EXCERPT_SECONDS * EXCERPTS
"""Of a longer example, evenly spread excerpts are kept."""
MAX_CLIPS = 1000
MAX_CLIP_RATE = 512_000


@dataclass(frozen=True)
class Mark:
    """A user's word that a span of a file is the target, or isn't."""

    path: str
    span: Segment | None
    """None for all of the file."""
    positive: bool
    band: tuple[float, float] | None = None


@dataclass(frozen=True)
class Clip:
    path: str
    span: Segment
    positive: bool
    band: tuple[float, float] | None
    rate: int
    samples: np.ndarray
    """int16 mono at full scale: the example, with some of what surrounds it."""
    inside: Segment
    """Where in `samples` the example lies."""
    whole: bool
    """Whether it is all of a file, so that nobody has said where the sound starts."""
    digest: str
    """Of the file's audio, in hex. A path may change, or come to hold other audio."""

    @property
    def mono(self) -> np.ndarray:
        return self.samples.astype(np.float32) / 32768

    def is_same_place(self, other: "Clip") -> bool:
        shared = self.span.overlap(other.span)
        return self.digest == other.digest and shared >= 0.8 * self.span.hull(other.span).duration


def saved_clips(db: Database, entry: detectors.Entry) -> list[Clip]:
    pairs = zip(detectors.clips(db, entry), detectors.examples(db, entry), strict=True)
    return [replace(unpack(clip, Clip), path=example.path) for clip, example in pairs]
