"""Where in each example the sound is, and from that the length and band of the target."""

from dataclasses import dataclass

import numpy as np

from eargrep.audio.wavelet import LOWEST_HERTZ, STORED_BANDS_PER_OCTAVE, wavelet_image
from eargrep.events.candidates import hertz_of
from eargrep.events.clips import Clip
from eargrep.events.model import Target
from eargrep.models.trunk import FRAMES
from eargrep.timeline import Segment

_LONGEST_EVENT, _SHORTEST_GENRE = 2.2, 5.5
_WINDOWS = {"sound": 36, "genre": 75}
_COMMON_BANDS = 21  # Up to 7 kHz.
_AUDIBLE_PART = 0.05
"""With this much of its energy in the common bands, a target is sought there if most files have no higher ones."""
_STANDS_OUT = 10.0  # A band's peak over its background, as a ratio of powers.
_TYPES_APART = 1.5
"""Octaves of length, plus the share of the spectrum that isn't common."""
_RAREST_TYPE = 0.15


@dataclass(frozen=True)
class Sound:
    """A clip, measured."""

    clip: Clip
    span: Segment
    """Where it sounds, in the clip's samples."""
    loudness: np.ndarray
    """By frame of the clip: power above the background."""
    spectrum: np.ndarray
    """By band: power above the background, summing to one."""
    glide: float
    """How far its mean frequency moves while it sounds, in bands."""
    stands_out: bool
    """Whether it rises clearly above its background."""

    @property
    def extent(self) -> Segment:
        """What a hit on this very sound should span."""
        return self.span if self.clip.whole else self.clip.inside


def measure(clip: Clip) -> Sound:
    power = 10 ** (wavelet_image(clip.mono, clip.rate, FRAMES.step) / 10)
    covered = FRAMES.covering(clip.inside)
    inside = slice(min(covered.start, len(power) - 1), covered.stop)
    background = np.quantile(power, 0.3, axis=0)
    # Low bands are narrow, so that noise in them swings widely from frame to frame.
    swing = 2 + 10 * np.sqrt(LOWEST_HERTZ / np.array([hertz_of(band) for band in range(power.shape[1])]))
    excess = np.maximum(power - swing * background, 0)
    rises = bool((excess[inside] > _STANDS_OUT * background).any())
    stands_out = rises and bool(excess[inside].sum() >= 0.1 * power[inside].sum())
    if not rises or (not stands_out and clip.inside.duration > _LONGEST_EVENT):
        excess = power  # A steady sound is its own background.
    loudness = np.zeros(len(power))
    loudness[inside] = excess[inside].sum(axis=1)
    loud = np.flatnonzero(loudness >= loudness.max() * (0.004 if clip.whole else 0.001))
    span = FRAMES.span(int(loud[0]), int(loud[-1]) + 1).within(clip.inside)
    spectrum = excess[inside].sum(axis=0)
    strong = excess[loudness >= loudness.max() / 4]
    glide = float(np.std(strong @ np.arange(strong.shape[1]) / strong.sum(axis=1)))
    span = span if span.duration else clip.inside
    return Sound(clip, span, loudness, spectrum / spectrum.sum(), glide, stands_out)


def types_of(sounds: list[Sound]) -> list[list[Sound]]:
    """The examples as one type, or as a short and a long one that no single window would fit.

    Where they differ so, those in which nothing stands out are left out: such a type would be the background itself.
    """
    types = _split(sounds)
    return _split([sound for sound in sounds if sound.stands_out] or sounds) if len(types) > 1 else types


def _split(sounds: list[Sound]) -> list[list[Sound]]:
    """Only marked spans are split: a whole file may hold the sound any number of times."""
    if len(sounds) < 2 or any(one.clip.whole or one.extent.duration >= _SHORTEST_GENRE for one in sounds):
        return [sounds]
    octaves, roots = np.log2([sound.extent.duration for sound in sounds]), np.sqrt(_spectra(sounds))
    order = np.argsort(octaves, kind="stable")
    distances = (np.abs(octaves[:, None] - octaves) + 1 - roots @ roots.T)[np.ix_(order, order)]

    def cost(cut: int) -> float:
        return float(distances[:cut, :cut].sum() / cut + distances[cut:, cut:].sum() / (len(sounds) - cut))

    cut = min(range(1, len(sounds)), key=cost)
    if distances[:cut, cut:].mean() < _TYPES_APART or min(cut, len(sounds) - cut) < _RAREST_TYPE * len(sounds):
        return [sounds]
    return [[sounds[index] for index in sorted(some)] for some in (order[:cut], order[cut:])]


def target_of(sounds: list[Sound], usual_bands: int) -> Target:
    """`usual_bands` is how many most of the library has."""
    seconds = float(np.median([sound.span.duration for sound in sounds]))
    kind = "event" if seconds <= _LONGEST_EVENT else "sound" if seconds < _SHORTEST_GENRE else "genre"
    window = _WINDOWS.get(kind) or max(4, round((seconds + min(0.8 * seconds, 0.3)) / FRAMES.step))
    pauses = [np.diff(np.flatnonzero(s.loudness >= 0.004 * s.loudness.max()), prepend=np.inf).max() for s in sounds]
    pause = float(np.clip(np.quantile(np.maximum(pauses, 0), 0.75) * FRAMES.step, 0.4, 2.0))
    spectrum = _spectra(sounds).mean(axis=0)
    most = len(spectrum)
    # Bands that the target hardly uses would only tell files apart by their sample rates and codecs.
    needed = int(np.searchsorted(np.cumsum(spectrum), 0.7)) + 1
    bands = min(most, usual_bands - 1, _COMMON_BANDS)
    if needed > bands and (needed < usual_bands or spectrum[:bands].sum() < _AUDIBLE_PART):
        bands = min(most, needed + 3)
    length = float(np.median([sound.extent.duration for sound in sounds]))
    return Target(kind, window, bands, length, pause, _band(sounds, spectrum), _is_tuned(sounds))


def band_range(target: Target) -> tuple[int, int] | None:
    """The stored bands around the target's, unless they are most of them."""
    if target.band is None:
        return None
    low, high = (np.log2(max(hertz / LOWEST_HERTZ, 1)) * STORED_BANDS_PER_OCTAVE for hertz in target.band)
    first, stop = max(0, round(low) - 2), min(target.bands, round(high) + 3)
    return (first, stop) if 2 < stop - first < 0.7 * target.bands else None


def _spectra(sounds: list[Sound]) -> np.ndarray:
    most = max(len(sound.spectrum) for sound in sounds)
    return np.array([np.pad(sound.spectrum, (0, most - len(sound.spectrum))) for sound in sounds])


def _is_tuned(sounds: list[Sound]) -> bool:
    bands = min(len(sound.spectrum) for sound in sounds)
    spectra = np.array([sound.spectrum[:bands] for sound in sounds])
    pure = np.sort(spectra, axis=1)[:, -4:].sum(axis=1).mean() > 0.9
    alike = np.abs(spectra - spectra.mean(axis=0)).sum(axis=1).mean() < 0.2
    # A machine's tone is on or off, where a whistled note swells and fades.
    loud, audible = (sum((s.loudness >= s.loudness.max() / ratio).sum() for s in sounds) for ratio in (4, 100))
    return bool(pure and alike and loud > 0.55 * audible and np.median([sound.glide for sound in sounds]) < 0.25)


def _band(sounds: list[Sound], spectrum: np.ndarray) -> tuple[float, float]:
    if marked := [sound.clip.band for sound in sounds if sound.clip.band]:
        return float(np.quantile([low for low, _ in marked], 0.25)), float(np.quantile([h for _, h in marked], 0.75))
    low, high = np.searchsorted(np.cumsum(spectrum), [0.02, 0.98]).tolist()
    nyquist = max(sound.clip.rate for sound in sounds) / 2
    return round(hertz_of(low - 0.5), 1), round(min(hertz_of(high + 0.5), nyquist), 1)
