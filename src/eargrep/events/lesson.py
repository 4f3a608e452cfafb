"""The windows that a detector is fitted on: the examples', the counter-examples', and unlabelled ones."""

from dataclasses import dataclass

import numpy as np

from eargrep.events.background import Background, stock
from eargrep.events.candidates import Candidate
from eargrep.events.cascade import anchors_of
from eargrep.events.decoder import peaks
from eargrep.events.model import Target
from eargrep.events.sheet import Sheet
from eargrep.events.variants import Reel, Variant
from eargrep.models.trunk import FRAMES
from eargrep.timeline import Segment
from eargrep.vectors import best

EXAMPLE, COUNTER, BESIDE, UNLABELLED = range(4)
"""The roles of windows. Those beside an example are unlabelled too, but no sample of the library."""
_MOST_WINDOWS = {EXAMPLE: 400, COUNTER: 300, BESIDE: 120}
_GROUPS_APART = 1 << 20


@dataclass(frozen=True)
class Windows:
    anchors: np.ndarray
    roles: np.ndarray
    groups: np.ndarray
    """Windows of one group are too alike for one to test what another has taught."""

    def __getitem__(self, rows: np.ndarray) -> "Windows":
        return Windows(self.anchors[rows], self.roles[rows], self.groups[rows])

    def signs_for(self, candidate: Candidate, signs: np.ndarray) -> np.ndarray:
        """A window beside an example shares seconds with it, so it is no negative for a candidate made of those."""
        return np.where(self.roles == BESIDE, 0, signs) if candidate.is_by_second else signs

    def judged(self, held_out: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores by which a candidate is measured: of the examples, and of the negatives."""
        return held_out[self.roles == EXAMPLE], held_out[(signs < 0) & (self.roles != BESIDE)]

    def __add__(self, other: "Windows") -> "Windows":
        pairs = ((self.anchors, other.anchors), (self.roles, other.roles), (self.groups, other.groups))
        return Windows(*map(np.concatenate, pairs))


class Lesson:
    def __init__(self, target: Target, reels: list[Reel], background: Background) -> None:
        self.target = target
        stretches = [*(reel.stretch for reel in reels), *background.stretches, stock()]
        self.sheet = sheet = Sheet(stretches, target.window, target.bands)

        unlabelled = sheet.searched.copy()
        unlabelled[: sheet.starts[len(reels)]] = False
        for index, stretch in enumerate(stretches):
            for span in background.marked.get(stretch.recording, []):
                frames = sheet.frames(index, span.padded(target.window * FRAMES.step / 3))
                unlabelled[frames.start : frames.stop] = False
        self.anchors = anchors_of(sheet, target.hop)
        self.is_unlabelled = unlabelled[self.anchors]
        """For each of `anchors`."""
        self.is_near = np.array([one.recording in background.marked for one in stretches])[sheet.owner(self.anchors)]
        """For each of `anchors`: whether it lies in a recording that examples came from."""
        self.hours = int(unlabelled.sum()) * FRAMES.step / 3600

        variants = [(index, variant) for index, reel in enumerate(reels) for variant in reel.variants]
        self.is_single = len({variant.number for _index, variant in variants if variant.sound.clip.positive}) == 1
        rows = np.array([row for index, variant in variants for row in self._rows(index, variant)])
        rng = np.random.default_rng(0)
        by_role = (rng.permutation(np.flatnonzero(rows[:, 1] == role))[:most] for role, most in _MOST_WINDOWS.items())
        rows = rows[np.sort(np.concatenate(list(by_role)))]
        self.marked = Windows(rows[:, 0], rows[:, 1], rows[:, 2])
        self.is_as_given = np.array([reel.as_given for reel in reels])[sheet.owner(self.marked.anchors)]
        """For each of `marked`."""
        self.reach = rows[rows[:, 1] == EXAMPLE, 3:]
        """For each window of an example: the frames to that example's start and end."""

    def unlabelled(self, places: np.ndarray) -> Windows:
        """The windows at these places among `anchors`."""
        anchors = self.anchors[places]
        neighbourhood = {"event": 2, "sound": 3, "genre": 2}[self.target.kind] * self.target.window
        return Windows(anchors, np.full(len(anchors), UNLABELLED), 2 * _GROUPS_APART + anchors // neighbourhood)

    def highest(self, curve: np.ndarray, count: int) -> np.ndarray:
        """The places of the highest unlabelled peaks of a curve over `anchors`, highest first."""
        curve = np.where(self.is_unlabelled, curve, -np.inf)
        places = peaks(curve, self.target.peak_reach, -np.inf)
        if not self.target.ordered:  # A sustained sound has many peaks, and must count once.
            places = places[np.argsort(-curve[places], kind="stable")]
            places = places[np.unique(self.unlabelled(places).groups, return_index=True)[1]]
        return np.asarray(places[best(curve[places], count)])

    def _rows(self, index: int, variant: Variant) -> list[tuple[int, int, int, int, int]]:
        sheet, sound, window = self.sheet, variant.sound, self.target.window
        role = EXAMPLE if sound.clip.positive else COUNTER
        sounding = sheet.frames(index, variant.place(sound.span))
        extent = sheet.frames(index, variant.place(sound.extent))
        anchors = self._on_sound(index, variant, sounding)
        # One example can only be tested on its own variants, or on its other seconds.
        groups = [variant.number] * len(anchors)
        if self.is_single and sound.clip.positive:
            is_long = len(sounding) >= 5 * window
            groups = [-1 - (step * 4 // len(anchors) if is_long else sounding.start) for step in range(len(anchors))]
        rows = [
            (at, role, group, extent.start - at, extent.stop - at) for at, group in zip(anchors, groups, strict=True)
        ]
        everything = sheet.frames(index, Segment(0, np.inf))
        clear = round(window * (0.25 if self.target.ordered else 0.45))
        beside = [extent.start - clear - 1, extent.stop + clear, extent.start - window, extent.stop + window]
        # Were a faint example left out without its surroundings, they would testify against it.
        group = groups[0] if self.target.ordered and not sound.clip.whole else _GROUPS_APART + variant.number
        return rows + [(at, BESIDE, group, 0, 0) for at in beside if at in everything]

    def _on_sound(self, index: int, variant: Variant, sounding: range) -> list[int]:
        """The middle of a brief sound, or the loud windows of a longer one."""
        sound, window, hop = variant.sound, self.target.window, self.target.hop
        middle = (sounding.start + sounding.stop) // 2
        if len(sounding) <= 1.4 * window:
            shifts = (0,) if hop == 1 else (-(hop // 2), hop // 2)
            return [middle + shift for shift in (shifts if sound.clip.positive else (-hop, 0, hop))]
        anchors = range(sounding.start + window // 3, sounding.stop - window // 3, max(1, window // 2))
        strength = np.convolve(np.sqrt(sound.loudness), np.ones(window))[window // 2 :]
        in_clip = (np.array(anchors) - self.sheet.starts[index] - variant.origin / FRAMES.step) * variant.speed
        loud = strength.take(in_clip.astype(np.intp), mode="clip")
        floor = 0.0 if self.target.kind == "genre" or not sound.clip.positive else 0.3
        return [at for at, value in zip(anchors, loud, strict=True) if value >= max(floor, 0.02) * loud.max()]
