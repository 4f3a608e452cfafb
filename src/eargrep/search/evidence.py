"""What one term of a query finds, in the three shapes that fusion understands."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eargrep.features import Features
from eargrep.hits import Reason
from eargrep.progress import Progress
from eargrep.store.view import View
from eargrep.timeline import Segment


@dataclass
class Context:
    """What every kind of evidence is given."""

    view: View
    allowed: np.ndarray
    """By file id: whether it passes the filters. Evidence about other files is ignored, so needn't be sought."""
    floor: float
    """Scores under this won't be reported."""
    limit: int | None
    """How many hits will be kept, where that is known."""
    progress: Progress
    notes: list[str]
    """Add what the searcher should be told."""
    cautious: bool = False
    """The searcher set no threshold, and this term alone decides: it should say no when in doubt."""

    @cached_property
    def allowed_recordings(self) -> np.ndarray:
        return self.view.highest_per_recording(self.allowed.astype(np.uint8)) > 0


@dataclass(frozen=True)
class Moment:
    """Something found at a time of its own: a spoken phrase, a marker, a detector's event."""

    file: int
    span: Segment
    score: float
    reason: Reason
    band: tuple[float, float] | None = None
    refine: Callable[[], Segment] | None = None
    """Gives a more exact span at some cost. It is called only for hits that are returned."""

    @property
    def is_speech(self) -> bool:
        return self.reason.source == "speech"


@dataclass(frozen=True)
class WindowScores:
    scores: np.ndarray
    """One for each of the view's windows."""
    reason: Callable[[int], Reason]
    by_second: Callable[[Features], np.ndarray] | None = None
    """How well each second of a stretch fits, to tighten a hit."""


@dataclass(frozen=True)
class FileScores:
    scores: np.ndarray
    """By file id."""
    reason: Callable[[int], Reason]
    literal: np.ndarray
    """By file id: whether it has the very words."""


@dataclass
class Evidence:
    """Any of the three is enough for the term to hold."""

    windows: WindowScores | None = None
    files: FileScores | None = None
    moments: list[Moment] = field(default_factory=list)

    @cached_property
    def moments_by_file(self) -> dict[int, list[Moment]]:
        grouped = defaultdict(list)
        for moment in self.moments:
            grouped[moment.file].append(moment)
        return dict(grouped)


@dataclass(frozen=True)
class Match:
    """A hit, before its file is looked up."""

    file: int
    span: Segment | None
    """None if it is about the whole file."""
    score: float
    reasons: list[Reason]
    band: tuple[float, float] | None = None
    refine: Callable[[], Segment] | None = None
