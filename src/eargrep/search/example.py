"""`like:`: windows that sound like an example."""

import os

import numpy as np

from eargrep.errors import AudioError, InputError, cause_of
from eargrep.examples import Example
from eargrep.features import Features, cell_weights
from eargrep.hits import Reason
from eargrep.layer.audio import probabilities, shares_on
from eargrep.search.evidence import Context, Evidence, WindowScores
from eargrep.search.neighbours import with_neighbours
from eargrep.sound.builtin import builtin
from eargrep.store import files, recordings
from eargrep.store.view import View
from eargrep.timeline import ALL_TIME, Segment
from eargrep.vectors import best, cosines, unit

MAX_EXAMPLE_SECONDS = 600
"""For audio that has to be analysed on the spot. An indexed file can be of any length."""
MAX_EXAMPLE_FILES = 100
_COMPARED_WINDOWS = 4096
_COMPARED_LABELS = 96
_SAME_AUDIO = 0.9


def example_evidence(context: Context, example: Example) -> Evidence:
    view = context.view
    heard, problems = [], []
    for one in _files_in(example):
        try:
            heard.append(_directions(view, one))
        except InputError as problem:
            problems.append(problem)
    if not heard:
        raise problems[0]
    context.notes += [f"Left out of the example: {problem}" for problem in problems[:3]]
    direction, fine = (unit(np.mean(column, axis=0)) for column in zip(*heard, strict=True))
    name = os.path.basename(example.path).encode(errors="replace").decode()
    reason = Reason("example", f"sounds like {name}@{example.span}" if example.span else f"sounds like {name}")

    def by_second(features: Features) -> np.ndarray:
        return np.asarray(np.maximum(builtin().embed_seconds(features) @ fine, 0.01) ** 3)

    scores = _similarity(context, direction)
    if example.span and (file := files.by_path(view.db, example.path)) and file.recording and file.is_current():
        # A brief span can sound quite unlike the window around it, which holds it all the same.
        rows = view.windows_of(file.recording)
        starts, ends = view.windows["start"][rows], view.windows["end"][rows]
        shared = np.minimum(ends, example.span.end) - np.maximum(starts, example.span.start)
        if len(shared) and shared.max() > 0:
            scores[rows.start + int((shared / np.sqrt(ends - starts)).argmax())] = 1
    return Evidence(WindowScores(scores, lambda _row: reason, by_second if fine.any() else None))


def _similarity(context: Context, direction: np.ndarray) -> np.ndarray:
    """From 0 to 1: half by the vectors' cosine, and half by how far the two agree on the layer."""
    windows, labels = context.view.windows, context.view.sound_model.labels
    closeness = cosines(windows, direction)
    if not context.allowed_recordings[1:].all():
        closeness[~context.allowed_recordings[windows["recording"]]] = -1
    rows = np.sort(best(closeness, _COMPARED_WINDOWS))
    shares = probabilities(direction, labels)
    strongest = best(shares, _COMPARED_LABELS)
    agreement = (
        np.sqrt(shares_on(windows, rows, strongest, labels))
        @ np.sqrt(shares[strongest])
        / shares[strongest].sum() ** 0.5
    )
    scores = np.float32(0.04) + np.float32(0.04) * closeness + np.float32(0.46) * np.maximum(closeness, 0)
    scores[rows] += 0.46 * np.minimum(agreement / shares[strongest].sum() ** 0.5, 1)
    strengths = np.clip(scores, 0, 1) ** np.float32(3.6)  # As far apart as shares are.
    # The example itself has no say: likeness to it is what the scores already measure.
    is_itself = strengths > _SAME_AUDIO
    agreed = with_neighbours(context, np.where(is_itself, np.float32(0), strengths))
    return np.asarray(np.cbrt(np.maximum(agreed, np.where(is_itself, strengths, strengths**2))))


def _files_in(example: Example) -> list[Example]:
    if not os.path.isdir(example.path):
        return [example]
    from eargrep.indexing.scan import media_in

    paths = media_in(example.path)
    if not 0 < len(paths) <= MAX_EXAMPLE_FILES:
        raise InputError(f"{example.path} holds {len(paths)} audio files; an example takes 1 to {MAX_EXAMPLE_FILES}")
    return [Example(path, example.span) for path in paths]


def _directions(view: View, example: Example) -> tuple[np.ndarray, np.ndarray]:
    """The example in the library's sound model, and in the built-in one, which tightens spans."""
    file = files.by_path(view.db, example.path)
    recording = file.recording if file and (file.is_current() or file.offline) else None
    if file and recording and (example.span is None or not file.is_current()):
        rows = view.windows_of(recording)
        span = example.span or ALL_TIME
        chosen = (view.windows["start"][rows] < span.end) & (view.windows["end"][rows] > span.start)
        if chosen.any():
            direction = unit(unit(view.windows["vector"][rows][chosen]).mean(axis=0))
            return direction, direction if view.sound_model is builtin() else np.zeros(builtin().size)

    from eargrep.audio import decode
    from eargrep.listening import extract

    if file and not os.path.isfile(example.path):
        raise InputError(f"can't use {example.path} as an example: it has moved, or its drive isn't connected")
    if not os.path.isfile(example.path):
        raise InputError(f'no such file: {example.path}\nA path with spaces needs quotes, as in like:"my take.wav"')
    try:
        source = recordings.source(view.db, recording, example.path) if recording else decode.survey(example.path)
        span = example.span or Segment(0, MAX_EXAMPLE_SECONDS)
        if min((example.span or ALL_TIME).end, source.duration) - span.start > MAX_EXAMPLE_SECONDS:
            raise InputError(
                f"{example} is over {MAX_EXAMPLE_SECONDS // 60} minutes long: give a span, as in FILE@1:05-1:09"
            )
        features = extract(source, span)
    except (AudioError, OSError) as error:
        raise InputError(f"can't use {example.path} as an example: {cause_of(error)}") from error
    if features is None:
        raise InputError(f"{example} starts after the file ends, at {source.duration:.1f} s")
    if not cell_weights(features.levels).any():
        raise InputError(f"{example} is silent")
    direction, fine = (
        unit(model.embed_windows(features, source)[1].mean(axis=0)) for model in (view.sound_model, builtin())
    )
    return direction, fine
