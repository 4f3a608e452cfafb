"""The feature vectors from which key events are chosen."""

from dataclasses import dataclass

import numpy as np

from eargrep.audio.wavelet import LOWEST_HERTZ, STORED_BANDS_PER_OCTAVE
from eargrep.events.sheet import LINES_PER_BAND, Sheet
from eargrep.features import Features
from eargrep.models.trunk import FRAMES_PER_CELL
from eargrep.sound.builtin import builtin
from eargrep.vectors import unit

PLANES = {
    "trunk": "the trunk's frames",
    "summary": "timbre, from all trunk layers",
    "class": "the kind of sound, as the sound model hears it",
    "rise": "wavelet energy above the background",
    "shape": "wavelet energy against the loudest band",
    "lines": "spectral lines, by the semitone",
    "chords": "correlations between spectral lines",
}
PARTS = {"whole": (0.0, 1.0), "beginning": (0.0, 0.55), "middle": (0.25, 0.75), "end": (0.45, 1.0)}
_MUSICAL_LINES = slice(8, 68)  # 100 Hz to 3 kHz


@dataclass(frozen=True)
class Candidate:
    plane: str
    cells: int = 1
    """Into how many steps of time its part is cut."""
    part: str = "whole"
    motion: bool = False
    """Whether it also holds how much, and how fast, each value varies."""
    bands: tuple[int, int] | None = None
    """The first stored band that it reads and the one after the last, if not all."""

    @property
    def needs_audio(self) -> bool:
        return self.plane in ("lines", "chords")

    @property
    def is_by_second(self) -> bool:
        return self.plane in ("summary", "class")

    def suits(self, window: int) -> bool:
        """Whole seconds say more about what surrounds a short sound than about the sound."""
        return window >= FRAMES_PER_CELL or not self.is_by_second

    def __str__(self) -> str:
        details = [PLANES[self.plane]]
        if self.bands:
            details.append(f"{hertz_of(self.bands[0] - 0.5):,.0f}-{hertz_of(self.bands[1] - 0.5):,.0f} Hz")
        if self.cells > 1:
            details.append(f"in {self.cells} steps")
        if self.motion:
            details.append("with its fluctuation")
        return ("" if self.part == "whole" else f"at the {self.part}: ") + ", ".join(details)

    def vectors(self, sheet: Sheet, anchors: np.ndarray) -> np.ndarray:
        """A row for each window."""
        edges = self._edges(sheet.window)
        frames = anchors[:, None] + np.arange(edges[0], edges[-1])
        if self.is_by_second:
            pooled = _pooled_seconds(sheet, frames)
            return pooled if self.plane == "summary" else classes_of(pooled)
        values = self._plane(sheet)[frames].astype(np.float32)
        if self.plane == "chords":
            return _line_correlations(values[:, :, _MUSICAL_LINES])
        cell_of = np.searchsorted(edges, np.arange(edges[0], edges[-1]), "right") - 1
        pooling = ((cell_of == np.arange(len(edges) - 1)[:, None]) / np.diff(edges)[:, None]).astype(np.float32)
        pieces = [(pooling @ values).reshape(len(anchors), -1)]
        if self.motion:
            pieces += [1.5 * values.std(axis=1), 1.5 * np.abs(np.diff(values, axis=1)).mean(axis=1)]
        return np.concatenate(pieces, axis=1)

    def respond(self, sheet: Sheet, weights: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """`vectors(sheet, anchors) @ weights` for a plain candidate, without making the vectors."""
        edges = self._edges(sheet.window)
        if self.plane == "summary":
            weighted = np.repeat(_projected(sheet.summary, weights[None])[0], FRAMES_PER_CELL) * sheet.salience
            total, weight = (_sums(values, anchors, edges[0], edges[-1]) for values in (weighted, sheet.salience))
            return np.asarray(np.where(weight > 1e-4, total / np.maximum(weight, 1e-4), 0), np.float32)
        response = np.zeros(len(anchors), np.float32)
        projected = _projected(self._plane(sheet), weights.reshape(len(edges) - 1, -1))
        for values, first, stop in zip(projected, edges[:-1], edges[1:], strict=True):
            response += _sums(values, anchors, first, stop) / (stop - first)
        return response

    def _edges(self, window: int) -> np.ndarray:
        first, stop = (round(share * window) - window // 2 for share in PARTS[self.part])
        return np.unique(np.linspace(first, stop, self.cells + 1).round().astype(np.intp))

    def _plane(self, sheet: Sheet) -> np.ndarray:
        plane: np.ndarray = sheet.lines if self.needs_audio else getattr(sheet, self.plane)
        scale = LINES_PER_BAND if self.needs_audio else 1
        return plane[:, self.bands[0] * scale : self.bands[1] * scale] if self.bands else plane


def screens(ordered: bool, bands: tuple[int, int] | None) -> list[Candidate]:
    """The candidates that are cheap enough to run everywhere."""
    cells = 4 if ordered else 1
    return [
        Candidate("trunk", cells),
        Candidate("summary"),
        *(Candidate(p, cells, bands=bands) for p in ("rise", "shape")),
    ]


def candidates(ordered: bool, bands: tuple[int, int] | None) -> list[Candidate]:
    common = [
        *(Candidate(plane) for plane in ("summary", "class")),
        *(Candidate(plane, motion=True) for plane in ("trunk", "rise", "shape")),
        Candidate("lines", bands=bands),
        Candidate("chords"),
    ]
    if not ordered:
        return common
    return [
        Candidate("trunk", 5),
        *(Candidate("trunk", 3, part) for part in ("beginning", "middle", "end")),
        *common,
        Candidate("rise", 3),
        Candidate("rise", 8, bands=bands),
        Candidate("shape", 4, bands=bands),
        Candidate("lines", 4, bands=bands),
    ]


def classes_of(summaries: np.ndarray) -> np.ndarray:
    """The built-in sound model's vector for each summary."""
    nothing = summaries[:0]
    return builtin().embed_seconds(Features(0, 0, nothing, summaries, nothing, nothing))


def hertz_of(band: float) -> float:
    return float(LOWEST_HERTZ * 2 ** (band / STORED_BANDS_PER_OCTAVE))


def _pooled_seconds(sheet: Sheet, frames: np.ndarray) -> np.ndarray:
    """The summaries of the seconds under each window, each by its share of the window's sound."""
    cells = frames // FRAMES_PER_CELL
    touched = np.minimum(cells[:, :1] + np.arange(frames.shape[1] // FRAMES_PER_CELL + 2), len(sheet.summary))
    weights = ((cells[:, None] == touched[:, :, None]) * sheet.salience[frames][:, None]).sum(axis=2)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-20)
    return np.asarray((weights[:, None] @ sheet.summary.take(touched, 0, mode="clip").astype(np.float32))[:, 0])


def _line_correlations(lines: np.ndarray) -> np.ndarray:
    """How lines at each interval rise and fall together, at once and a little later. The key doesn't matter."""
    courses = unit((lines - lines.mean(axis=1, keepdims=True)).transpose(0, 2, 1))
    pieces = []
    for lag in (0, 1, 3, 8):
        correlations = courses @ np.roll(courses, lag, axis=2).transpose(0, 2, 1)
        pieces += [np.trace(correlations, interval, 1, 2) for interval in range(not lag, 25)]
    return np.column_stack(pieces)


def _projected(plane: np.ndarray, weights: np.ndarray) -> np.ndarray:
    # Small blocks stay in the processor's cache while they are widened to floats.
    step = max(1, (1 << 16) // plane.shape[1])
    columns = np.ascontiguousarray(weights.T, np.float32)
    blocks = [plane[first : first + step].astype(np.float32) @ columns for first in range(0, len(plane), step)]
    return np.concatenate(blocks).T


def _sums(values: np.ndarray, anchors: np.ndarray, first: int, stop: int) -> np.ndarray:
    running = np.cumsum(values, dtype=np.float64)
    return np.asarray(running[anchors + (stop - 1)] - running[anchors + (first - 1)])
