"""Everything that the library knows of one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from eargrep.audio.metadata import Marker
from eargrep.events.labelling import Detection, detections
from eargrep.layer.audio import feels, probabilities
from eargrep.layer.vocabulary import vocabulary
from eargrep.progress import Progress
from eargrep.reports.explain import strongest
from eargrep.search.learned import learned_for_windows
from eargrep.speech.transcripts import Line, transcript
from eargrep.store import files, recordings
from eargrep.store.view import View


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
    groups = [list(group) for _, group in groupby(owner.tolist(), lambda index: keys[index] if index >= 0 else None)]
    heard = [members for members in groups if members[0] >= 0]
    labels = _labels(view, rows, shares, heard)
    for start, members in zip(accumulate(map(len, groups), initial=0), groups, strict=False):
        end = min(start + len(members), duration)
        yield (
            Stretch(start, end, kinds[members[0]], *next(labels)) if members[0] >= 0 else Stretch(start, end, "silence")
        )


def _labels(view: View, rows: slice, shares: np.ndarray, heard: list[list[int]]) -> Iterator[list[dict[str, float]]]:
    """Each stretch's weights, in the order of its fields. An hour may have a thousand, so they go together."""
    known, acoustics = vocabulary(), view.windows["acoustics"][rows]
    sources = np.array([shares[members].mean(axis=0) for members in heard])
    measures = np.array([acoustics[members].mean(axis=0) for members in heard])
    sounds = sources @ known.sounds_like.T
    by_source = known.feels_like @ sources.T
    felt = np.column_stack([feels(feel, measures, by_source[index]) for index, feel in enumerate(known.impressions)])
    learned = learned_for_windows(view, [rows.start + np.array(sorted(set(members))) for members in heard], sources)
    for source, sound, feeling, own in zip(sources, sounds, felt, learned, strict=True):
        yield [
            _strongest(known.semantic, source, min(0.08, float(source.max()))),
            _strongest(known.onomatopoeias, sound, 0.15),
            _strongest(known.impressions, feeling, 0.55),
            strongest(own, 0.2, 3),
        ]


def _strongest(labels: Sequence[Any], weights: np.ndarray, least: float) -> dict[str, float]:
    strong = (weights >= least).nonzero()[0].tolist()
    return strongest({labels[index].name: float(weights[index]) for index in strong}, 0, 3)


def _kinds(shares: np.ndarray) -> list[str]:
    speech, music = shares @ vocabulary().categories["speech"], shares @ vocabulary().musical
    return list(np.where(speech > 0.4, "speech", np.where(music > 0.5, "music", "sound")).tolist())
