"""Turns dry clips into varied scenes, closer to what people record: repeated, in a room, over noise."""

from collections.abc import Sequence

import numpy as np
import soxr

from eargrep.models.trunk import CHUNK_SECONDS, RATE

LENGTH = round(CHUNK_SECONDS * RATE)


def arrange(takes: Sequence[np.ndarray], rng: np.random.Generator, *, stretch: float) -> np.ndarray:
    """An excerpt of the first take, or, if it is short, a run of takes. Pitch and pace vary by `stretch`."""
    speed = np.exp(rng.uniform(-stretch, stretch))
    first = _at_speed(_excerpt(takes[0], round(LENGTH * speed), rng), speed)
    if len(first) > 3 * RATE or rng.random() < 0.3:
        return np.pad(first, rng.integers(0, RATE, 2))[:LENGTH]
    scene = np.zeros(round(rng.uniform(0.6, 1) * LENGTH), np.float32)
    period = len(first) * rng.uniform(0.6, 1.1) + rng.exponential(0.3) * RATE + 0.08 * RATE
    jitter = rng.choice([0.02, 0.2, 0.5])
    position, take = rng.integers(RATE // 2), first
    while position < len(scene):
        room = scene[position : position + len(take)]
        room += take[: len(room)] * rng.uniform(0.5, 1)
        position += round(period * np.exp(rng.normal(0, jitter)))
        take = _at_speed(takes[rng.integers(len(takes))][: 3 * RATE], speed * np.exp(rng.normal(0, 0.03)))
    return scene


def record(scene: np.ndarray, rng: np.random.Generator, background: np.ndarray, *, buried: bool) -> np.ndarray:
    """The scene through a random room and microphone. A `buried` one is about as loud as the background."""
    size = 1 << 17
    hertz = np.fft.rfftfreq(size, 1 / RATE).astype(np.float32)
    response = _equaliser(hertz, rng, 5.0).astype(np.complex64)
    if rng.random() < 0.12:
        response /= 1 + (hertz / rng.uniform(3000, 7000)) ** 16
    if rng.random() < 0.5:
        time = np.arange(RATE, dtype=np.float32) / RATE
        tail = rng.standard_normal(RATE, np.float32) * np.exp(-6.9 * time / rng.uniform(0.15, 1.2))
        tail *= 10 ** (rng.uniform(-18, 3) / 20) / np.linalg.norm(tail)
        response *= 1 + np.fft.rfft(tail, size) / np.sqrt(1 + (hertz / rng.uniform(2000, 9000)) ** 2)
    scene = np.fft.irfft(np.fft.rfft(scene, size) * response)[: min(LENGTH, len(scene) + RATE // 4)]

    if buried:
        scene = _over(scene, np.resize(_excerpt(background, len(scene), rng), len(scene)), rng.uniform(-5, 10))
    elif rng.random() < 0.3:
        scene = _over(scene, np.resize(_excerpt(background, len(scene), rng), len(scene)), rng.uniform(10, 30))
    if rng.random() < 0.6:
        scene = _over(scene, noise(rng)[: len(scene)], rng.uniform(12, 45))
    scene = scene / max(np.abs(scene).max(), 1e-9)
    return np.asarray(np.tanh(scene * rng.uniform(1, 5)) if rng.random() < 0.15 else scene, np.float32)


def noise(rng: np.random.Generator) -> np.ndarray:
    """The steady hiss and rumble under a recording."""
    hertz = np.fft.rfftfreq(LENGTH, 1 / RATE).astype(np.float32)
    colour = _equaliser(hertz, rng, 4.0) / (hertz + 40) ** rng.uniform(0.2, 1.1)
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(LENGTH, np.float32)) * colour).astype(np.float32)


def _equaliser(hertz: np.ndarray, rng: np.random.Generator, spread_db: float) -> np.ndarray:
    octaves = np.log2(np.maximum(hertz, 30) / 30)
    return np.asarray(10 ** (np.interp(octaves, np.arange(9), rng.normal(0, spread_db, 9)) / 20), np.float32)


def _over(scene: np.ndarray, background: np.ndarray, margin_db: float) -> np.ndarray:
    # The level of the event itself, however much silence surrounds it.
    power = np.square(scene[: len(scene) // 640 * 640]).reshape(-1, 640).mean(axis=1)
    level = np.sqrt(power[power >= power.max() * 0.03].mean())
    return np.asarray(scene + background * level / max(background.std(), 1e-9) / 10 ** (margin_db / 20))


def _excerpt(take: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """A random stretch, but not a quiet one."""
    if len(take) <= length:
        return take
    starts = rng.integers(len(take) - length, size=2)
    return max((take[start : start + length] for start in starts), key=lambda part: float(part.std()))


def _at_speed(take: np.ndarray, speed: float) -> np.ndarray:
    return np.asarray(soxr.resample(take, speed * RATE, RATE, quality="LQ"))
