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
_BEDS, _BED_SECONDS = 12, 8.0


@dataclass(frozen=True)
class Background:
    stretches: list[Stretch]
    marked: dict[int, list[Segment]]
    """By recording: the spans that are examples or counter-examples, and so aren't unlabelled."""
    beds: list[tuple[np.ndarray, int]]
    """Some of its audio, to mix examples into."""

    @property
    def seconds(self) -> float:
        return sum(stretch.features.duration for stretch in self.stretches)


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
    return Background(stretches, marked, _beds(stretches, marked, rng))


def stock() -> Stretch:
    """A few minutes of assorted sounds, made by training/background.py."""
    with np.load(Path(__file__).with_name("background.npz")) as arrays:
        return Stretch(Features(0.0, float(len(arrays["cells"])), **{name: arrays[name] for name in arrays}))


def _beds(
    stretches: list[Stretch], marked: dict[int, list[Segment]], rng: np.random.Generator
) -> list[tuple[np.ndarray, int]]:
    """The steadier of some random excerpts: ambience, rather than other events."""
    excerpts = []
    for index in rng.integers(len(stretches), size=3 * _BEDS).tolist() if stretches else []:
        stretch = stretches[index]
        start = stretch.features.start + int(rng.uniform(0, max(0, stretch.features.duration - _BED_SECONDS)))
        heard = stretch.features.during(Segment(start, start + _BED_SECONDS))
        if heard.duration >= 2 and not any(map(heard.span.intersects, marked.get(stretch.recording, []))):
            swing = np.ptp(np.quantile(heard.levels, [0.1, 0.98]))
            if swing < 30 and heard.levels.any():
                excerpts.append((float(swing), index, heard.span))
    read = [(stretches[index].read, span) for _swing, index, span in sorted(set(excerpts))[:_BEDS]]
    return [bed for reader, span in read if reader and (bed := reader(span)) and bed[0].any()]
