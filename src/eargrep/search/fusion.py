"""Fuses the evidence for a clause's terms into one ranking of moments."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from eargrep.hits import THRESHOLD, Reason
from eargrep.search.evidence import Context, Evidence, Match, Moment
from eargrep.search.spans import tighten
from eargrep.timeline import ALL_TIME, Segment
from eargrep.vectors import best

Score = float | np.ndarray
NEAR = 0.75
"""Evidence this close to a threshold still counts, when other evidence carries the hit over it."""
_SAID_TOGETHER = 5.0  # Seconds. Two words are never said at the same moment.
_NEIGHBOURS = 8  # No window overlaps more than this many of those that follow it.


def _either(first: Score, second: Score) -> Score:
    """Two kinds of evidence for one term: the stronger, helped by the weaker if that isn't negligible."""
    high, low = np.maximum(first, second), np.minimum(first, second)
    return np.asarray(high + (1 - high) * low * low)


def _fused(terms: Sequence[Sequence[Score]], floor: float) -> np.ndarray:
    """One score from each term's kinds of evidence: their geometric mean, or -1 unless every term holds."""
    scores = np.array([reduce(_either, kinds or [0.0]) for kinds in terms])
    return np.where(scores.min(axis=0) >= floor * NEAR, scores.prod(axis=0) ** (1 / len(terms)), -1)


class Ranking:
    """The matches of one clause, best first. They are worked out only as they are drawn."""

    def __init__(self, context: Context, wanted: list[Evidence], unwanted: list[Evidence]) -> None:
        self._context, self._view = context, context.view
        self._wanted, self._unwanted = wanted, unwanted
        self._heard = [evidence.windows for evidence in wanted if evidence.windows]
        self._needs_moments = not all(evidence.windows or evidence.files for evidence in wanted)
        self._allowed = context.allowed.copy()
        for evidence in unwanted:
            if evidence.files:
                self._allowed &= ~evidence.files.literal

    def __iter__(self) -> Iterator[Match]:
        peaks, scores = self._window_candidates()
        timed = sorted(self._moment_matches(), key=lambda match: -match.score)
        covered = np.zeros(self._view.recording_slots, bool)
        covered[self._view.windows["recording"][peaks]] = True
        streams = (timed, self._window_matches(peaks, scores), self._file_matches(covered, timed))
        for match in heapq.merge(*streams, key=lambda match: -match.score):
            if not self._is_excluded(match):
                yield match

    def _weigh(self, file: int, span: Segment, anchor: Moment | None = None) -> Match:
        """How well the terms hold at a place, and why."""
        terms = [self._support(evidence, file, span, anchor) for evidence in self._wanted]
        score = float(_fused([[one.score for one in found] for found in terms], self._context.floor))
        ranked = [sorted(found, key=lambda one: -one.score) for found in terms]
        told = [one for found in ranked for one in found if one is found[0] or one.score >= THRESHOLD * NEAR]
        if anchor is None:
            return Match(file, span, score, [one.reason for one in told])
        words = [one.span for one in told if anchor.is_speech and one.is_speech]
        return Match(
            file, reduce(Segment.hull, words, span), score, [one.reason for one in told], anchor.band, anchor.refine
        )

    def _support(self, evidence: Evidence, file: int, span: Segment, anchor: Moment | None) -> list[Moment]:
        """One term's best evidence of each kind at a place."""
        found: list[Moment] = []
        moments = evidence.moments_by_file.get(file, [])
        if anchor is not None and any(moment is anchor for moment in moments):
            found.append(anchor)
            if anchor.is_speech:  # Saying a sound's name doesn't make it that sound.
                return found
        elif anchor is not None or not (evidence.windows or evidence.files):
            near = _near(moments, span, is_speech=anchor is not None and anchor.is_speech)
            found += sorted(near, key=lambda moment: (-moment.score, abs(moment.span.start - span.start)))[:1]
        if evidence.files and evidence.files.scores[file] > 0:
            found.append(Moment(file, span, float(evidence.files.scores[file]), evidence.files.reason(file)))
        if evidence.windows and len(rows := self._overlapping(file, span)):
            row = int(rows[evidence.windows.scores[rows].argmax()])
            found.append(Moment(file, span, float(evidence.windows.scores[row]), evidence.windows.reason(row)))
        return found

    def _overlapping(self, file: int, span: Segment) -> np.ndarray:
        rows = self._view.windows_of(self._view.recording_of[file])
        starts, ends = self._view.windows["start"][rows], self._view.windows["end"][rows]
        return np.asarray(rows.start + np.flatnonzero((starts < span.end) & (ends > span.start)))

    def _moment_matches(self) -> Iterator[Match]:
        """Moments of the first term that has some; of a later one, those that these don't cover."""
        taken: dict[int, list[Segment]] = {}
        for evidence in sorted(self._wanted, key=lambda evidence: bool(evidence.windows or evidence.files)):
            mine: dict[int, list[Segment]] = defaultdict(list)
            for moment in evidence.moments:
                if not self._allowed[moment.file] or any(map(moment.span.intersects, taken.get(moment.file, ()))):
                    continue
                if (match := self._weigh(moment.file, moment.span, moment)).score >= self._context.floor:
                    mine[moment.file].append(match.span or moment.span)
                    yield match
            taken = {file: taken.get(file, []) + mine[file] for file in {*taken, *mine}}

    def _window_candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The windows that could be the peak of a hit, and the most that each could score."""
        if not self._heard or self._needs_moments:
            return np.zeros(0, np.intp), np.zeros(0)
        view, floor = self._view, self._context.floor
        own = self._heard[0].scores if len(self._heard) == 1 else np.maximum.reduce([one.scores for one in self._heard])
        rows = np.flatnonzero(own >= floor * NEAR)
        owners = view.windows["recording"][rows]
        keep = view.highest_per_recording(self._allowed.astype(np.uint8))[owners] > 0
        if (blocked := self._blocked()) is not None:
            keep &= ~blocked[rows]
        terms = [[evidence.windows.scores[rows]] if evidence.windows else [] for evidence in self._wanted]
        for evidence, kinds in zip(self._wanted, terms, strict=True):
            if evidence.files:
                kinds.append(named := view.highest_per_recording(evidence.files.scores * self._allowed)[owners])
                # Where only the name speaks, the hit is the whole file.
                keep &= own[rows] >= np.minimum(named, THRESHOLD * NEAR)
        total = _fused(terms, floor)
        keep &= total >= floor
        return rows[keep], total[keep]

    def _blocked(self) -> np.ndarray | None:
        """The windows that overlap an unwanted sound."""
        heard = [evidence.windows.scores >= THRESHOLD for evidence in self._unwanted if evidence.windows]
        if not heard:
            return None
        windows = self._view.windows
        blocked = np.logical_or.reduce(heard)
        rows = np.flatnonzero(blocked)
        for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1):
            near = np.clip(rows + step, 0, len(blocked) - 1)
            overlaps = (windows["start"][near] < windows["end"][rows]) & (windows["end"][near] > windows["start"][rows])
            blocked[near[overlaps & (windows["recording"][near] == windows["recording"][rows])]] = True
        return np.asarray(blocked)

    def _window_matches(self, rows: np.ndarray, scores: np.ndarray) -> Iterator[Match]:
        windows = self._view.windows
        level = np.full(len(windows["start"]), -1, np.float32)
        level[rows] = scores
        # A peak's score bounds those of its matches, which wait here until no later peak can beat them.
        waiting: list[tuple[float, int, Match]] = []
        order = 0
        for index in _descending(scores):
            while waiting and -waiting[0][0] >= scores[index]:
                yield heapq.heappop(waiting)[2]
            if level[rows[index]] >= 0:
                for match in self._grow(int(rows[index]), level):
                    heapq.heappush(waiting, (-match.score, order := order + 1, match))
        yield from (match for *_, match in sorted(waiting))

    def _grow(self, peak: int, level: np.ndarray) -> Iterator[Match]:
        """Merge a peak with its neighbours that are nearly as good, and strike them all from `level`."""
        view = self._view
        recording = int(view.windows["recording"][peak])
        rows = view.windows_of(recording)
        starts, ends, levels = view.windows["start"][rows], view.windows["end"][rows], level[rows]
        top, at = float(level[peak]), peak - rows.start
        strong = np.flatnonzero(levels >= min(0.7 * top, max(THRESHOLD, 0.7 * top - 0.1)))
        run = np.cumsum(np.append(False, starts[strong[1:]] > np.maximum.accumulate(ends[strong])[:-1]))
        members = strong[run == run[np.searchsorted(strong, at)]]
        span = Segment(float(starts[members].min()), float(ends[members].max()))
        levels[(starts < span.end) & (ends > span.start) | (np.arange(len(levels)) == at)] = -1

        for piece in tighten(view.db, recording, span, [one.by_second for one in self._heard if one.by_second]):
            for file in view.files_of(recording):
                if self._allowed[file] and (match := self._weigh(file, piece)).score >= self._context.floor:
                    yield Match(file, piece, min(match.score, top), match.reasons)

    def _file_matches(self, covered: np.ndarray, timed: list[Match]) -> Iterator[Match]:
        """Files that match by name, and have no hit by sound or marker. Without terms, every allowed file."""
        named = [evidence.files.scores for evidence in self._wanted if evidence.files]
        if self._needs_moments or (self._wanted and not named):
            return
        if not self._wanted:
            for file in np.flatnonzero(self._allowed).tolist():
                yield Match(file, None, 1.0, [Reason("name", "passes the filters")])
            return
        view = self._view
        open_files = (
            self._allowed & ~covered[view.recording_of] & (np.maximum.reduce(named) >= self._context.floor * NEAR)
        )
        open_files[[match.file for match in timed if match.reasons[0].source != "speech"]] = False
        ids = np.flatnonzero(open_files & (np.maximum.reduce(named) > 0))
        if not len(ids):
            return
        terms = [[evidence.files.scores[ids]] if evidence.files else [] for evidence in self._wanted]
        for evidence, kinds in zip(self._wanted, terms, strict=True):
            if evidence.windows:
                kinds.append(_highest(evidence.windows.scores, view.window_bounds[view.recording_of[ids]]))
        total = _fused(terms, self._context.floor)
        for index in _descending(total):
            if total[index] < self._context.floor:
                return
            yield Match(int(ids[index]), None, float(total[index]), self._weigh(int(ids[index]), ALL_TIME).reasons)

    def _is_excluded(self, match: Match) -> bool:
        span, is_speech = match.span or ALL_TIME, any(reason.source == "speech" for reason in match.reasons)
        # A doubtful hit goes if it is nearly as likely to be the unwanted sound.
        heard = THRESHOLD if is_speech else min(THRESHOLD, NEAR * max(match.score, THRESHOLD))
        for evidence in self._unwanted:
            moments = evidence.moments_by_file.get(match.file, [])
            if any(moment.score >= THRESHOLD for moment in _near(moments, span, is_speech=is_speech)):
                return True
            if evidence.windows and (evidence.windows.scores[self._overlapping(match.file, span)] >= heard).any():
                return True
        return False


def _near(moments: list[Moment], span: Segment, *, is_speech: bool) -> list[Moment]:
    """Those that overlap a span. If the span is of words, also the words said around it."""
    around = span.padded(_SAID_TOGETHER) if is_speech else span
    return [moment for moment in moments if moment.span.intersects(around if moment.is_speech else span)]


def _descending(scores: np.ndarray) -> Iterator[int]:
    """Indices from the highest score down, without sorting those that are never drawn."""
    first = best(scores, 512)
    yield from first.tolist()
    if len(first) < len(scores):
        rest = np.argsort(-scores, kind="stable")
        yield from rest[~np.isin(rest, first)].tolist()


def _highest(scores: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The highest score between each pair of bounds; zero where there are none."""
    order = np.argsort(bounds[:, 0], kind="stable")
    highest = np.empty(len(bounds), np.float32)
    highest[order] = np.maximum.reduceat(np.append(scores, np.float32(0)), bounds[order].reshape(-1))[::2]
    return np.asarray(np.where(bounds[:, 1] > bounds[:, 0], highest, 0), np.float32)
