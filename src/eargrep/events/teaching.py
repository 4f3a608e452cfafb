"""From clips to a fitted detector."""

from dataclasses import dataclass, replace

import numpy as np

from eargrep.events import background, candidates, mining, neighbours, prototype, rates, selection
from eargrep.events.cache import Cache
from eargrep.events.candidates import Candidate
from eargrep.events.clips import Clip
from eargrep.events.lesson import COUNTER, EXAMPLE, UNLABELLED, Lesson
from eargrep.events.measuring import Sound, band_range, measure, target_of, types_of
from eargrep.events.mining import Mined
from eargrep.events.model import LITTLE_SECONDS, Likenesses, Model, Target, band_of, made_with
from eargrep.events.pool import favourites
from eargrep.events.report import KeyEventReport, TeachReport
from eargrep.events.settings import WAVELET_PLANES, Settings
from eargrep.events.variants import reels
from eargrep.progress import Progress
from eargrep.store.database import Database
from eargrep.vectors import best

_MOST_FITTED = 100
"""Of more clips of one sign than this, an even spread is fitted."""
_LOWEST_THRESHOLD = {"event": rates.EVENT_THRESHOLD, "sound": 0.55, "genre": 0.5, "tuned": 0.7}
_SINGLE_DISCOUNT = 0.8
"""A lone example is tested on its own variants, which flatters it."""
_COMMON, _MARKED_NEIGHBOURS, _PEAK_NEIGHBOURS = 16, 30, 300
_FEW_RECORDINGS = 2


@dataclass(frozen=True)
class _Fitted:
    """The model of one type of example, and what to expect of it."""

    model: Model
    steps: list[KeyEventReport]
    found: float
    false_alarms: float
    matches: int
    """In the library's sample."""
    examples_agree: bool


def fit(
    db: Database, name: str, clips: list[Clip], settings: Settings, progress: Progress
) -> tuple[list[Model], TeachReport]:
    """A model for each type of example, the shortest first."""
    positives, negatives = ([clip for clip in clips if clip.positive == sign] for sign in (True, False))
    sounds = [measure(clip) for some in (positives, negatives) for clip in some[:: -(-len(some) // _MOST_FITTED) or 1]]
    with db.reading():
        library = background.sample(db, clips)
    examples, refused = ([sound for sound in sounds if sound.clip.positive == sign] for sign in (True, False))
    types = types_of(examples)
    fitted = sum(map(len, types))
    shares = [len(some) / fitted for some in types]
    fits = [_fit_type(db, some + refused, len(some) / fitted, library, settings, progress) for some in types]

    models = [one.model for one in fits]
    steps = [
        replace(step, description=f"{one.model.target.seconds:.2g} s type: " * (len(fits) > 1) + step.description)
        for one in fits
        for step in one.steps
    ]
    found = float(np.dot(shares, [one.found for one in fits]))
    trusted = float(np.dot(shares, [one.found * one.examples_agree for one in fits]))
    per_hour = sum(one.false_alarms for one in fits)
    notes = _warnings(len(positives), trusted, per_hour, library.seconds, settings)
    if len(positives) >= 5 and len({clip.path for clip in positives}) == 1:
        notes.append("all the examples are from one file, so these rates run high for other files: add some from them")
    if (matches := sum(one.matches for one in fits)) >= _COMMON:
        notes.append(
            f"{matches} matches in {library.seconds / 60:.0f} min of the library are taken to be right, so a common "
            "look-alike isn't in the expected false alarms: listen to some hits, and give wrong ones to --not"
        )
    if fitted < len(examples):
        notes.append(f"nothing stands out from the background in {len(examples) - fitted} of the examples: left out")
    usual = models[int(np.argmax(shares))].target
    summary = (usual.kind, round(usual.seconds, 2), steps, round(found, 3), float(f"{per_hour:.1g}"), band_of(models))
    return models, TeachReport(name, len(positives), len(negatives), *summary, notes)


def _fit_type(
    db: Database,
    sounds: list[Sound],
    share: float,
    library: background.Background,
    settings: Settings,
    progress: Progress,
) -> _Fitted:
    """`share` is this type's part of the examples, and so of the time to spend and the false alarms to tolerate."""
    positives = [sound for sound in sounds if sound.clip.positive]
    target = target_of(positives, library.usual_bands)
    are_spans = not any(sound.clip.whole for sound in positives)
    cache = Cache(db.folder)
    lesson = Lesson(target, reels(sounds, target, share, library, cache, progress), library)
    cache.trim()

    progress.begin("Choosing key events", 3)
    screens, offered = (
        _suitable(listed(target.ordered, band_range(target)), target, are_spans, settings)
        for listed in (candidates.screens, candidates.candidates)
    )
    pool = favourites(db, target.kind, offered)
    is_heard = target.is_for_trunk and "trunk" in settings.planes
    is_local = are_spans and len({sound.clip.path for sound in positives}) <= _FEW_RECORDINGS
    mean = prototype.fit(lesson) if is_heard and is_local and settings.key_events > 1 else None
    mined = mining.mine(lesson, screens, mean)
    progress.advance(1)
    bench, trials, evidence = selection.select(lesson, mined, offered, pool, settings.key_events, mean)
    progress.advance(1)

    threshold = prototype.THRESHOLD if mean else _usual_threshold(lesson, mined, evidence)
    # A few occurrences would be outvoted by the other sounds around them.
    is_common = np.count_nonzero(evidence[mined.is_hard] >= threshold) >= _COMMON
    known = None
    if is_heard and is_common and not mean:
        known, evidence = _with_neighbours(lesson, mined, evidence)
    examples = evidence[bench.examples]
    others = evidence[mined.is_hard & (evidence < threshold)]
    false_alarms = rates.FalseAlarms(np.sort(others)[::-1], lesson.hours)
    if settings.false_alarms is not None:
        threshold = false_alarms.threshold(share * settings.false_alarms)
    accepted = (evidence >= threshold) & (bench.windows.roles != COUNTER)
    screen, kept, passed = mining.best_screen(lesson, screens, bench.windows, bench.signs, accepted)
    progress.end()

    like = Candidate("summary") if target.kind == "genre" else trials[0].key.candidate
    centre, vectors, _cosines = bench.vectors(like)
    likenesses = Likenesses(like, centre, vectors[bench.examples], lesson.reach.astype(np.float32))
    if target.kind == "genre":  # Genres are compared with each other, so they need a common origin.
        raw = like.vectors(lesson.sheet, bench.windows.anchors[bench.examples])
        likenesses = replace(likenesses, centre=np.zeros_like(centre), vectors=raw)
    keys = tuple(trial.key for trial in trials)
    model = Model(target, screen, keys, likenesses, known, threshold, library.seconds, made_with())

    steps = [KeyEventReport(str(screen.candidate), "linear", "screen", round(kept, 3), round(passed, 3), False)]
    for trial in trials:
        candidate, kernel = trial.key.candidate, trial.key.kernel
        stage, pooled = "audio" if candidate.needs_audio else "index", (candidate, kernel) in pool
        rate = round(trial.detection_rate, 3)
        steps.append(KeyEventReport(str(candidate), kernel, stage, rate, rates.BOUNDED_FALSE_ALARMS, pooled))
    found, per_hour = float(np.mean(examples >= threshold)), false_alarms.per_hour(threshold)
    matches = int(np.count_nonzero(evidence[mined.is_hard] >= threshold))
    return _Fitted(model, steps, found, per_hour, matches, mined.examples_agree)


def _usual_threshold(lesson: Lesson, mined: Mined, evidence: np.ndarray) -> float:
    roles, target = mined.windows.roles, lesson.target
    balanced = rates.balanced(evidence[roles == EXAMPLE], evidence[mined.is_hard])
    lowest = _LOWEST_THRESHOLD["tuned" if target.tuned else target.kind]
    threshold = max(balanced, lowest) * (_SINGLE_DISCOUNT if lesson.is_single else 1)
    if not mined.examples_agree:  # Then whatever scores high in the library is more likely a false alarm.
        threshold = max(threshold, float(np.sort(evidence[roles == UNLABELLED])[-2]))
    return threshold


def _with_neighbours(lesson: Lesson, mined: Mined, evidence: np.ndarray) -> tuple[neighbours.Neighbours, np.ndarray]:
    """Some marked windows and the library's highest peaks as neighbours, and the evidence as they settle it."""
    windows, peaks = mined.windows, np.flatnonzero(mined.is_hard)
    marked = (np.flatnonzero(windows.roles == role) for role in (EXAMPLE, COUNTER))
    thinned = (some[:: len(some) // _MARKED_NEIGHBOURS + 1] for some in marked)
    rows = np.concatenate([*thinned, peaks[best(evidence[peaks], _PEAK_NEIGHBOURS)]])
    groups = np.where(mined.is_hard, windows.anchors + windows.groups.max(), windows.groups)
    known = neighbours.spread(lesson.sheet, windows.anchors[rows], groups[rows], evidence[rows])
    settled = evidence.copy()
    settled[rows] = known.evidence
    return known, settled


def _suitable(listed: list[Candidate], target: Target, are_spans: bool, settings: Settings) -> list[Candidate]:
    allowed = [one for one in listed if one.plane in settings.planes and one.suits(target.window)]
    if target.ordered and are_spans:  # The whole seconds around a span describe the place more than the sound.
        allowed = [one for one in allowed if not one.is_by_second]
    # The trunk loses a faint tone in noise long before a narrow band does.
    return (target.tuned and [one for one in allowed if one.plane in WAVELET_PLANES]) or allowed


def _warnings(examples: int, found: float, per_hour: float, library_seconds: float, settings: Settings) -> list[str]:
    notes = []
    if examples < 5:
        flattered = ", and its rates are guesses" if examples == 1 else ""
        notes.append(f"too few examples to be reliable: it has {examples}{flattered}. Five or more work well")
    elif found < 0.6:
        notes.append("the examples have little in common: check them, or mark their spans more tightly")
    if library_seconds < LITTLE_SECONDS:
        notes.append("the library holds little audio to teach against: the detector adapts as you index more")
    if settings.false_alarms is not None and per_hour > settings.false_alarms + 0.01:
        notes.append(f"it can't promise as few as {settings.false_alarms:g} false alarms an hour: add counter-examples")
    return notes
