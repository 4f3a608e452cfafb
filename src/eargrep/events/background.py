"""The unlabelled audio that a detector is taught against: a sample of the library, and some stock sounds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eargrep.events.clips import Clip
from eargrep.events.reading import searchable, stretch_of
from eargrep.events.sheet import Stretch
from eargrep.features import PARTS, Features
from eargrep.store import files, recordings
from eargrep.store.database import Database
from eargrep.timeline import Segment

SAMPLE_SECONDS = 3600.0
_EXCERPTS, _EXCERPT_SECONDS = 8, 6.0
_STEADY = 30  # The most that a bed's level may swing, in half decibels.

Audio = tuple[np.ndarray, int]


@dataclass(frozen=True)
class Background:
    stretches: list[Stretch]
    marked: dict[int, list[Segment]]
    """By recording: the spans that are examples or counter-examples, and so aren't unlabelled."""
    beds: list[Audio]
    """Some of its ambience, to mix examples into."""
    fillers: list[Audio]
    """Some of its audio of any kind, to put between them."""

    @property
    def seconds(self) -> float:
        return sum(stretch.features.duration for stretch in self.stretches)

    @property
    def usual_bands(self) -> int:
        bands = [stretch.features.wavelets.shape[1] for stretch in self.stretches or [stock()]]
        return int(np.median(bands))


def sample(db: Database, clips: list[Clip]) -> Background:
    """Parts of recordings drawn at random, and first those around the examples, which are most like them."""
    rng = np.random.default_rng(0)
    marked: dict[int, list[Segment]] = {}
    for clip in clips:
        if (file := files.by_path(db, clip.path)) and file.recording:
            marked.setdefault(file.recording, []).append(clip.span)
    ids, durations = searchable(db)
    counts = np.maximum(np.ceil(durations / PARTS.step), 1).astype(np.intp)
    drawn = rng.permutation(int(counts.sum()))[:5000]
    owners = np.searchsorted(np.cumsum(counts), drawn, "right")
    near = [(recording, PARTS.covering(span).start) for recording, spans in marked.items() for span in spans]
    anywhere = zip(ids[owners].tolist(), (drawn - (np.cumsum(counts) - counts)[owners]).tolist(), strict=True)

    stretches: list[Stretch] = []
    seconds = 0.0
    for recording, part in dict.fromkeys([*list(dict.fromkeys(near))[:8], *anywhere]):
        for features in recordings.parts(db, recording, PARTS.span(part)):
            stretches.append(stretch_of(db, recording, features))
            seconds += features.duration
        if seconds >= SAMPLE_SECONDS:
            break
    return Background(stretches, marked, *_excerpts(stretches, marked, rng))


def stock() -> Stretch:
    """A few minutes of assorted sounds, made by training/background.py."""
    with np.load(Path(__file__).with_name("background.npz")) as arrays:
        return Stretch(Features(0.0, float(len(arrays["cells"])), **{name: arrays[name] for name in arrays}))


def _excerpts(
    stretches: list[Stretch], marked: dict[int, list[Segment]], rng: np.random.Generator
) -> tuple[list[Audio], list[Audio]]:
    """Of some random excerpts, the steadiest, and others of any kind."""
    drawn = []
    for index in rng.integers(len(stretches), size=5 * _EXCERPTS).tolist() if stretches else []:
        stretch = stretches[index]
        start = stretch.features.start + int(rng.uniform(0, max(0, stretch.features.duration - _EXCERPT_SECONDS)))
        heard = stretch.features.during(Segment(start, start + _EXCERPT_SECONDS))
        if heard.duration >= 0.5 and not any(map(heard.span.intersects, marked.get(stretch.recording, []))):
            drawn.append((float(np.ptp(np.quantile(heard.levels, [0.1, 0.98]))), index, heard.span))
    drawn = list(dict.fromkeys(drawn))
    steady = [excerpt for excerpt in sorted(drawn) if excerpt[0] < _STEADY and excerpt[2].duration >= 2]

    def read(excerpts: list[tuple[float, int, Segment]]) -> list[Audio]:
        readers = [(stretches[index].read, span) for _swing, index, span in excerpts[:_EXCERPTS]]
        return [audio for reader, span in readers if reader and (audio := reader(span)) and audio[0].any()]

    return read(steady), read(drawn)
