"""Each example as it might be met again: a little faster or slower, in noise, in the library's own ambience."""

import hashlib
import io
from dataclasses import dataclass

import numpy as np

from eargrep.audio.decode import resample
from eargrep.events.background import Audio, Background
from eargrep.events.cache import Cache
from eargrep.events.clips import CONTEXT_SECONDS
from eargrep.events.measuring import Sound
from eargrep.events.model import Target
from eargrep.events.sheet import Stretch
from eargrep.features import VERSIONS, Features
from eargrep.listening import features_of
from eargrep.models.trunk import CHUNK_SECONDS, FRAMES
from eargrep.progress import Progress
from eargrep.timeline import Segment

_HEARING_SECONDS = 120.0
"""About how much audio is made from the examples, which bounds the time that teaching takes."""
_MOST_VARIANTS = 8
_FILLER_SECONDS = 0.6
_SPEED_RANGE = 0.08


@dataclass(frozen=True)
class Variant:
    sound: Sound
    number: int
    """Of its example."""
    origin: float
    """Where the clip's first sample would lie in the reel."""
    speed: float

    def place(self, in_clip: Segment) -> Segment:
        return Segment(in_clip.start / self.speed, in_clip.end / self.speed).shifted(self.origin)


@dataclass(frozen=True)
class Reel:
    """Variants with bits of the library between them, heard in the same chunks as an indexed file.

    The trunk's output depends on a sound's neighbours and on its place in the chunk. Were examples
    always heard alone, the machines would learn that, and not the sound.
    """

    stretch: Stretch
    variants: list[Variant]
    as_given: bool
    """Whether it is one sound, unvaried."""


def reels(
    sounds: list[Sound], target: Target, share: float, library: Background, cache: Cache, progress: Progress
) -> list[Reel]:
    """Each sound as it is, and then as many variants as fit in this share of the time."""
    margin = min(CONTEXT_SECONDS, 0.2 + 0.6 * target.window * FRAMES.step) if target.kind != "genre" else 0.0
    speed_range = 0.0 if target.tuned else _SPEED_RANGE
    planned: list[tuple[np.ndarray, int, list[Variant]]] = []
    for number, sound in enumerate(sounds):
        kept, rate = sound.clip.inside.padded(2 * margin), sound.clip.rate
        mono = sound.clip.mono[round(kept.start * rate) : round(kept.end * rate)]
        planned.append((mono, rate, [Variant(sound, number, -kept.start, 1.0)]))
    for positive, allowance in ((True, _HEARING_SECONDS), (False, _HEARING_SECONDS / 3)):
        some = [(number, sound) for number, sound in enumerate(sounds) if sound.clip.positive == positive]
        seconds = sum(sound.span.duration + 2 * margin + _FILLER_SECONDS for _number, sound in some)
        turns = min(int(share * allowance / max(seconds, 1)), _MOST_VARIANTS)
        for rate in sorted({sound.clip.rate for _number, sound in some}) if turns else []:
            pieces: list[np.ndarray] = []
            placed: list[Variant] = []
            for number, sound in some * turns:
                if sound.clip.rate == rate:
                    rng = np.random.default_rng([len(placed), len(sound.clip.samples)])
                    filler = _excerpt(library.fillers, round(rng.uniform(0.2, 1.8) * _FILLER_SECONDS * rate), rate, rng)
                    mono, origin, speed = _vary(sound, margin, speed_range, library.beds, rng)
                    pieces.append(filler * 10 ** rng.uniform(-0.7, 0))
                    placed.append(Variant(sound, number, sum(map(len, pieces)) / rate + origin, speed))
                    pieces.append(mono * 10 ** rng.uniform(-0.5, 0))
            planned.append((0.05 * np.concatenate(pieces, dtype=np.float32), rate, placed))

    progress.begin("Listening to the examples", sum(len(mono) / rate for mono, rate, _placed in planned))
    made = []
    for number, (mono, rate, placed) in enumerate(planned):
        made.append(Reel(_heard(mono, rate, cache), placed, as_given=number < len(sounds)))
        progress.advance(len(mono) / rate)
    progress.end()
    return made


def _vary(
    sound: Sound, margin: float, speed_range: float, beds: list[Audio], rng: np.random.Generator
) -> tuple[np.ndarray, float, float]:
    """The samples, with the sound at a level of one; where the clip would begin in them; and the speed."""
    rate, mono = sound.clip.rate, sound.clip.mono
    speed = 1 + speed_range * rng.uniform(-1, 1)
    before, after = margin * rng.uniform(0.2 if sound.clip.whole else 0.7, 1.6, 2)
    start = sound.span.start - before
    first, stop = round(start * rate), round((sound.span.end + after) * rate)
    mono = mono / _rms(mono[int(sound.span.start * rate) : int(sound.span.end * rate) + 1])
    mono = np.pad(mono[max(first, 0) : stop], (max(-first, 0), max(stop - len(mono), 0)))
    mono = resample(mono, rate, round(rate / speed))
    if beds and rng.random() < 0.7:
        noise, below = _excerpt(beds, len(mono), rate, rng), rng.uniform(2, 16)
    else:
        noise, below = _excerpt([], len(mono), rate, rng), rng.uniform(10, 45)
    return mono + noise * 10 ** (-below / 20), -start / speed, speed


def _excerpt(choices: list[Audio], length: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """From one of the choices, or else of noise, at a level of about one."""
    mono, own_rate = choices[rng.integers(len(choices))] if choices else (_noise(length, rng), rate)
    piece = np.roll(mono, rng.integers(len(mono)))[: int(length / rate * own_rate) + 2]
    return np.resize(resample(piece, own_rate, rate), length) / _rms(mono)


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
