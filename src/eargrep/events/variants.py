"""Each example as it might be met again: a little faster or slower, in noise, in the library's own ambience."""

import hashlib
import io
from dataclasses import dataclass

import numpy as np

from eargrep.audio.decode import resample
from eargrep.events.cache import Cache
from eargrep.events.clips import CONTEXT_SECONDS
from eargrep.events.measuring import Sound
from eargrep.events.model import Target
from eargrep.events.sheet import Stretch
from eargrep.features import Features
from eargrep.models.listening import VERSIONS, features_of
from eargrep.models.trunk import CHUNK_SECONDS, FRAMES
from eargrep.progress import Progress
from eargrep.timeline import Segment

_HEARING_SECONDS = 130.0
"""About how much audio is made from the examples, which bounds the time that teaching takes."""
_MOST_VARIANTS = 8
_SPEED_RANGE = 0.08


@dataclass(frozen=True)
class Variant:
    sound: Sound
    number: int
    """Of its example."""
    stretch: Stretch
    origin: float
    """Where the clip's first sample lies in the stretch."""
    speed: float

    def time(self, in_clip: float) -> float:
        return self.origin + in_clip / self.speed

    def place(self, in_clip: Segment) -> Segment:
        return Segment(self.time(in_clip.start), self.time(in_clip.end))


def variants(
    sounds: list[Sound], target: Target, beds: list[tuple[np.ndarray, int]], cache: Cache, progress: Progress
) -> list[Variant]:
    """The first variant of each sound is the sound as it is."""
    margin = min(CONTEXT_SECONDS, 0.3 + 0.7 * target.window * FRAMES.step) if target.kind != "genre" else 0.0
    counts = {}
    for positive, allowance in ((True, _HEARING_SECONDS), (False, _HEARING_SECONDS / 3)):
        seconds = sum(sound.span.duration + 2 * margin for sound in sounds if sound.clip.positive == positive)
        counts[positive] = int(np.clip(allowance / max(seconds, 1), 1, _MOST_VARIANTS))
    speed_range = 0.0 if _is_tuned([sound for sound in sounds if sound.clip.positive]) else _SPEED_RANGE
    made = []
    progress.begin("Listening to the examples", len(sounds))
    for number, sound in enumerate(sounds):
        for turn in range(counts[sound.clip.positive]):
            rng = np.random.default_rng([turn, len(sound.clip.samples), int(np.abs(sound.clip.samples[::7] // 2).sum())])
            mono, origin, speed = _vary(sound, turn, margin, speed_range, beds, rng)
            made.append(Variant(sound, number, _heard(mono, sound.clip.rate, cache), origin, speed))
        progress.advance(1)
    progress.end()
    return made


def _is_tuned(sounds: list[Sound]) -> bool:
    """Whether the examples have the very same spectrum, as a machine's tones do: then pitch is part of the target."""
    bands = min(len(sound.spectrum) for sound in sounds)
    spectra = np.array([sound.spectrum[:bands] for sound in sounds])
    pure = np.sort(spectra, axis=1)[:, -4:].sum(axis=1).mean() > 0.9
    return bool(pure and np.abs(spectra - spectra.mean(axis=0)).sum(axis=1).mean() < 0.15)


def _vary(
    sound: Sound,
    turn: int,
    margin: float,
    speed_range: float,
    beds: list[tuple[np.ndarray, int]],
    rng: np.random.Generator,
) -> tuple[np.ndarray, float, float]:
    rate, mono = sound.clip.rate, sound.clip.mono
    if turn == 0:
        kept = sound.clip.inside.padded(margin)
        return mono[round(kept.start * rate) : round(kept.end * rate)], -kept.start, 1.0
    speed = 1 + speed_range * rng.uniform(0.3, 1) * (-1) ** turn
    # A lead of any length, since an occurrence may fall anywhere within the stored frames and seconds.
    start = sound.span.start - margin * rng.uniform(0.7, 1.6)
    first, stop = round(start * rate), round((sound.span.end + margin) * rate)
    level = _rms(mono[int(sound.span.start * rate) : int(sound.span.end * rate) + 1])
    mono = np.pad(mono[max(first, 0) : stop], (max(-first, 0), max(stop - len(mono), 0)))
    mono = resample(mono, rate, round(rate / speed))
    if beds and turn % 4 != 2:
        bed, bed_rate = beds[rng.integers(len(beds))]
        bed = np.roll(bed, rng.integers(len(bed)))[: int(len(mono) / rate * bed_rate) + 1]
        noise, below = np.resize(resample(bed, bed_rate, rate), len(mono)), rng.uniform(2, 14)
    else:
        noise, below = _noise(len(mono), rng), rng.uniform(*((25, 45) if turn % 2 == 0 else (5, 25)))
    return (mono + noise * (level / _rms(noise) * 10 ** (-below / 20))).astype(np.float32), -start / speed, speed


def _noise(length: int, rng: np.random.Generator) -> np.ndarray:
    """Of a colour from white to beyond pink."""
    spectrum = np.fft.rfft(rng.normal(size=1 << length.bit_length()))
    return np.fft.irfft(spectrum * np.linspace(0.005, 1, len(spectrum)) ** -rng.uniform(0, 0.7))[:length]


def _rms(mono: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(mono)))) + 1e-9


def _heard(mono: np.ndarray, rate: int, cache: Cache) -> Stretch:
    topic = f"features/{VERSIONS}/{rate}/{hashlib.sha256(mono.tobytes()).hexdigest()}"
    if kept := cache.get(topic):
        with np.load(io.BytesIO(kept[0])) as arrays:
            features = Features(0.0, len(mono) / rate, *arrays.values())
    else:
        size = round(CHUNK_SECONDS * rate)
        chunks = np.split(mono, range(size, len(mono) - rate, size))
        features = Features.join([features_of(chunk, rate) for chunk in chunks])
        np.savez(buffer := io.BytesIO(), features.levels, features.cells, features.frames, features.wavelets)
        cache.add(topic, buffer.getvalue())
    return Stretch(features, lambda span: (mono[round(span.start * rate) : round(span.end * rate)], rate))
