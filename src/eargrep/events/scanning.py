"""Scans recordings with a detector. What a scan finds is cached, so only new recordings cost time again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from eargrep.events import cascade, decoder, reading
from eargrep.events.cache import Cache
from eargrep.events.loading import Detector
from eargrep.events.model import Model
from eargrep.events.sheet import Sheet, Stretch
from eargrep.hits import THRESHOLD
from eargrep.progress import Progress
from eargrep.store import detectors
from eargrep.store.database import Database
from eargrep.timeline import Segment

FIND = np.dtype([("recording", "<i8"), ("start", "<f8"), ("end", "<f8"), ("score", "<f8")])
_SHEET_SECONDS = 1200.0
_SAVE_EVERY = 20  # Sheets: a scan that is stopped keeps most of its work.


@dataclass
class Scan:
    finds: np.ndarray
    """Rows of FIND: at least one for each recording."""
    undecoded: set[int] = field(default_factory=set)
    """Recordings that were judged from the index alone, since their audio couldn't be read."""


def scan(db: Database, detector: Detector, wanted: np.ndarray, progress: Progress) -> Scan:
    """`wanted` tells by recording id which to scan."""
    scans = [_scan_type(db, detector, index, wanted, progress) for index in range(len(detector.models))]
    finds = reduce(merged, (_without_refused(db, detector, one.finds) for one in scans))
    return Scan(finds, {recording for one in scans for recording in one.undecoded})


def merged(short: np.ndarray, long: np.ndarray) -> np.ndarray:
    """The finds of two types. A short one inside a long hit is a part of it. Inside a near miss, the better stays."""
    if not len(long):
        return short
    long, middles = np.sort(long, order=["recording", "start"]), (short["start"] + short["end"]) / 2
    # Complex numbers sort by their real part first.
    before = np.searchsorted(long["recording"] + 1j * long["start"], short["recording"] + 1j * middles) - 1
    around = long[before]
    inside = (before >= 0) & (around["recording"] == short["recording"]) & (middles < around["end"])
    beaten = inside & (around["score"] >= np.minimum(short["score"], THRESHOLD))
    return np.concatenate([short[~beaten], np.delete(long, before[inside & ~beaten])])


def _scan_type(db: Database, detector: Detector, index: int, wanted: np.ndarray, progress: Progress) -> Scan:
    ids, seconds = reading.searchable(db)
    chosen = np.isin(ids, np.flatnonzero(wanted))
    cache, topic = Cache(db.folder), f"scan/{detector.identity}/{index}"
    # Two searches at once may both have saved a recording.
    known = np.frombuffer(b"".join(cache.get(topic)), FIND)
    known = known[np.unique(known.view(f"V{FIND.itemsize}"), return_index=True)[1]]
    missing = chosen & ~np.isin(ids, known["recording"])
    result = Scan(known[np.isin(known["recording"], ids[chosen])])
    if missing.any():
        progress.begin(f"Scanning for {detector.entry.name}", float(seconds[missing].sum()))
        found = [result.finds]
        for finds in find_in(db, detector.models[index], ids[missing].tolist(), result.undecoded, progress):
            found.append(finds)
            cache.add(topic, finds[~np.isin(finds["recording"], list(result.undecoded))].tobytes())
        progress.end()
        cache.trim()
        result.finds = np.concatenate(found)
    return result


def find_in(
    db: Database,
    model: Model,
    recordings: Iterable[int],
    undecoded: set[int],
    progress: Progress,
    *,
    exhaustive: bool = False,
) -> Iterator[np.ndarray]:
    """Batches of finds, each of whole recordings."""
    held: list[tuple[int, Segment, float]] = []
    for number, (sheet, next_recording) in enumerate(sheets(db, model, recordings), 1):
        for find in decoder.decode(model, sheet, cascade.observe(model, sheet, exhaustive=exhaustive)):
            held.append((sheet.stretches[find.stretch].recording, find.span, find.evidence))
        undecoded.update(sheet.stretches[index].recording for index in sheet.undecoded)
        progress.advance(sum(stretch.own.duration for stretch in sheet.stretches))
        if next_recording is None or number % _SAVE_EVERY == 0:
            yield _joined(model, [find for find in held if find[0] != next_recording])
            held = [find for find in held if find[0] == next_recording]


def sheets(db: Database, model: Model, recordings: Iterable[int]) -> Iterator[tuple[Sheet, int | None]]:
    """Sheets of bounded size, each with the recording that the next one begins with."""
    held: list[Stretch] = []
    seconds = 0.0
    for recording in recordings:
        for stretch in reading.stretches(db, recording):
            if seconds >= _SHEET_SECONDS:
                yield Sheet(held, model.target.window, model.target.bands), recording
                held, seconds = [], 0.0
            held.append(stretch)
            seconds += stretch.features.duration + 2
    if held:
        yield Sheet(held, model.target.window, model.target.bands), None


def _joined(model: Model, finds: list[tuple[int, Segment, float]]) -> np.ndarray:
    """A sustained sound is one occurrence across its pauses, and so is anything on the edge of two stretches."""
    rows: list[tuple[int, float, float, float]] = []
    for recording, span, evidence in sorted(finds):
        if rows and rows[-1][0] == recording:
            last, so_far = Segment(*rows[-1][1:3]), rows[-1][3]
            both = last.hull(span)
            is_same = last.overlap(span) > 0.4 * both.duration
            if is_same if model.target.ordered else span.start - last.end <= model.target.pause:
                rows[-1] = (recording, both.start, both.end, max(so_far, evidence))
                continue
        rows.append((recording, span.start, span.end, evidence))
    joined = np.array(rows, FIND)
    joined["score"] = model.score(joined["score"])
    return joined


def _without_refused(db: Database, detector: Detector, finds: np.ndarray) -> np.ndarray:
    """What the user has marked as not the target is never a hit, whatever the machines make of it."""
    for recording, start, end in detectors.refusals(db, detector.entry):
        shared = np.minimum(finds["end"], end) - np.maximum(finds["start"], start)
        finds["score"][(finds["recording"] == recording) & (shared > (finds["end"] - finds["start"]) / 2)] = 0
    return finds
