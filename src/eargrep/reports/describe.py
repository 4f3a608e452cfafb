"""Everything that the library knows of one file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from eargrep.audio.metadata import Marker
from eargrep.events.labelling import Detection, detections
from eargrep.layer.audio import axes, probabilities
from eargrep.layer.vocabulary import GENRE_CATEGORY, vocabulary
from eargrep.progress import Progress
from eargrep.reports.explain import strongest
from eargrep.search.learned import learned_for_windows
from eargrep.speech.transcripts import Line, transcript
from eargrep.store import files, recordings
from eargrep.store.view import View
from eargrep.timeline import Segment

_MUSIC = (GENRE_CATEGORY, "instruments", "drums")


@dataclass(frozen=True)
class Stretch:
    """A part of the timeline that sounds alike throughout. Each axis has weights, strongest first."""

    start: float
    end: float
    kind: str
    """`sound`, `speech`, `music` or `silence`."""
    semantic: dict[str, float] = field(default_factory=dict)
    onomatopoeia: dict[str, float] = field(default_factory=dict)
    impression: dict[str, float] = field(default_factory=dict)
    learned: dict[str, float] = field(default_factory=dict)
    """The user's own categories and onomatopoeias."""


@dataclass(frozen=True)
class Description:
    path: str
    duration: float
    rate: int
    channels: int
    offline: bool
    problem: str | None
    recorded_at: str | None
    tags: dict[str, str]
    catalogue: dict[str, str]
    markers: list[Marker]
    timeline: list[Stretch]
    events: list[Detection]
    """Where taught detectors fire."""
    transcript: list[Line]


def describe(view: View, path: str, progress: Progress) -> Description:
    file = files.by_path(view.db, path)
    assert file is not None
    details = files.details(view.db, file.id)
    source = recordings.source(view.db, file.recording, path) if file.recording else None
    return Description(
        path,
        duration=source.duration if source else 0.0,
        rate=source.rate if source else 0,
        channels=source.channels if source else 0,
        offline=bool(file.offline),
        problem=file.problem or None,
        recorded_at=details.recorded_at,
        tags=details.tags,
        catalogue=details.catalogue,
        markers=files.markers(view.db, file.id),
        timeline=list(_timeline(view, file.recording, source.duration)) if file.recording and source else [],
        events=detections(view, file, progress) if file.recording else [],
        transcript=transcript(view.db, file),
    )


def _timeline(view: View, recording: int, duration: float) -> Iterator[Stretch]:
    if recordings.is_unfinished(view.db, recording):
        return
    rows = view.windows_of(recording)
    starts, ends = view.windows["start"][rows], view.windows["end"][rows]
    shares = probabilities(view.windows["vector"][rows], view.sound_model.labels)

    # Each second goes to the window centred nearest to it, if there is one over it.
    owner = np.full(int(np.ceil(duration)), -1)
    distance = np.full(len(owner), np.inf)
    for index, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        seconds = np.arange(int(start), min(len(owner), int(np.ceil(end))))
        offset = np.abs(seconds + 0.5 - (start + end) / 2) + (end - start) / 10
        closer = offset < distance[seconds]
        owner[seconds[closer]], distance[seconds[closer]] = index, offset[closer]

    kinds = _kinds(shares)
    # Speech and music change their strongest label from moment to moment, which would only clutter.
    keys = [kind if kind != "sound" else int(top) for kind, top in zip(kinds, shares.argmax(axis=1), strict=True)]
    position = 0
    for key, group in groupby(owner.tolist(), lambda index: keys[index] if index >= 0 else None):
        members = list(group)
        span = Segment(position, min(position + len(members), duration))
        position += len(members)
        if key is None:
            yield Stretch(span.start, span.end, "silence")
            continue
        weights = axes(shares[members].mean(axis=0), view.windows["acoustics"][rows][members].mean(axis=0))
        yield Stretch(
            span.start,
            span.end,
            kinds[members[0]],
            strongest(weights["semantic"], 0.08, 3) or strongest(weights["semantic"], 0, 1),
            strongest(weights["onomatopoeia"], 0.15, 3),
            strongest(weights["impression"], 0.55, 3),
            strongest(learned_for_windows(view, rows.start + np.unique(members)), 0.2, 3),
        )


def _kinds(shares: np.ndarray) -> list[str]:
    categories = vocabulary().categories
    speech, music = shares @ categories["speech"], shares @ np.sum([categories[name] for name in _MUSIC], axis=0)
    return list(np.where(speech > 0.4, "speech", np.where(music > 0.5, "music", "sound")).tolist())
