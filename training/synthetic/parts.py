"""Building blocks. Throughout, `r` is the random generator and `t` a time axis in seconds."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import fft, signal

RATE = 16000
Rng = np.random.Generator
Wave = np.ndarray
Model = Callable[[Rng, Wave], Wave]
Peaks = Iterable[tuple[float, float]]


class Family(dict[str, Model]):
    """Models by label; an instance is the decorator that adds one."""

    def __call__(self, label: str) -> Callable[[Model], Model]:
        return lambda model: self.setdefault(label, model)


def finished(model: Model) -> Callable[[Rng], Wave]:
    def recipe(r: Rng) -> Wave:
        t = axis(r.choice([2, 2.5, 3, 3.5, 4]))
        x = signal.lfilter([1, -1], [1, -0.995], model(r, t))  # blocks DC yet leaves silence silent
        x *= np.minimum(1, np.minimum(t, t[-1] - t) / 0.003)
        return (0.9 * x / (np.abs(x).max() + 1e-9)).astype(np.float32)

    return recipe


def axis(seconds: float) -> Wave:
    return np.arange(max(8, int(seconds * RATE))) / RATE


def span(r: Rng, lo: float, hi: float) -> float:
    """Log-uniform, as pitch, tempo and level are heard."""
    return float(lo * (hi / lo) ** r.random())


def unit(x: Wave) -> Wave:
    return x / (x.std() + 1e-9)


def sine(cycles: Wave) -> Wave:
    # Wrapping first keeps the much faster single-precision sine accurate.
    return np.sin((2 * np.pi * frac(cycles)).astype(np.float32))


def frac(x: Wave) -> Wave:
    return x - np.floor(x)


def phase(hz: Wave) -> Wave:
    return np.cumsum(hz) / RATE


def wander(r: Rng, t: Wave, hz: float, depth: float) -> Wave:
    """A positive factor around one that changes course `hz` times a second."""
    knots = np.arange(int(t[-1] * hz) + 2) / hz
    return np.interp(t, knots, np.exp(depth * r.standard_normal(len(knots))))


def swell(r: Rng, t: Wave) -> Wave:
    """The rise and fall of one stroke or breath."""
    return np.interp(t / t[-1], [0, r.uniform(0.1, 0.4), r.uniform(0.45, 0.8), 1], [0, 1, span(r, 0.5, 1), 0])


def held(t: Wave, attack: float = 0.005, release: float = 0.005) -> Wave:
    return np.minimum(1, np.minimum(t / attack, (t[-1] - t) / release))


def gate(t: Wave, hz: float, duty: float, edge: float = 0.004) -> Wave:
    p = frac(t * hz)
    return np.clip(np.minimum(p, duty - p) / (hz * edge), 0, 1)


def resonances(r: Rng, lo: float, hi: float, count: int = 4, q: float = 6) -> list[tuple[float, float]]:
    return [(span(r, lo, hi), q * span(r, 0.5, 2)) for _ in range(count)]


def shape(x: Wave, lo: float, hi: float, peaks: Peaks = (), tilt: float = 0) -> Wave:
    """Band-pass, (Hz, Q) resonances and a slope; causal, so that clicks ring after and not before."""
    size = fft.next_fast_len(len(x) + 400, real=True)
    f = np.maximum(fft.rfftfreq(size, 1 / RATE), 1).astype(np.float32)
    a, b = f * (1j / float(lo)), f * (1j / float(hi))
    gain = a * a / ((1 + 1.4 * a + a * a) * (1 + 1.4 * b + b * b)) * f**tilt
    for hz, q in peaks:
        gain *= 1 + 2.5 / (1 + (f / float(hz) - float(hz) / f) * (1j * float(q)))
    return unit(fft.irfft(fft.rfft(x.astype(np.float32), size) * gain, size)[: len(x)])


def white(r: Rng, t: Wave) -> Wave:
    return r.standard_normal(len(t), dtype=np.float32)


def noise(r: Rng, t: Wave, lo: float, hi: float, count: int = 2, tilt: float = 0) -> Wave:
    lo, hi = lo * span(r, 0.7, 1.4), hi * span(r, 0.7, 1.4)
    return shape(white(r, t), lo, hi, resonances(r, lo, hi, count, 4), tilt)


def buzz(r: Rng, hz: Wave, slope: float = 1, even: float = 1, uneven: float = 0.4) -> Wave:
    """A harmonic source from a wavetable, limited so that the highest pitch does not alias."""
    k = np.arange(1, int(np.clip(7900 / hz.max(), 1, 250)) + 1)
    amps = k ** -float(slope) * np.where(k % 2, 1, even) * np.exp(uneven * r.standard_normal(len(k)))
    table = unit(fft.irfft(np.r_[0, amps], 16384))
    return table[(phase(hz) * 16384).astype(np.int64) & 16383]


def pulses(r: Rng, hz: Wave, uneven: float = 0.2) -> Wave:
    at = np.flatnonzero(np.diff(np.floor(phase(hz) + r.random())))
    x = np.zeros(len(hz))
    x[at] = np.exp(uneven * r.standard_normal(len(at)))
    return x


def grains(r: Rng, t: Wave, per_second: float | Wave, spread: float = 0.8) -> Wave:
    """Poisson impulses of log-normal size."""
    at = np.r_[np.flatnonzero(r.random(len(t)) < per_second / RATE), len(t) // 2]
    x = np.zeros(len(t))
    x[at] = r.choice([-1, 1], len(at)) * np.exp(spread * r.standard_normal(len(at)).clip(-2.5, 2.5))
    return x


def ring(x: Wave, response: Wave) -> Wave:
    size = fft.next_fast_len(len(x) + len(response), real=True)
    a, b = (fft.rfft(v.astype(np.float32), size) for v in (x, response))
    return unit(fft.irfft(a * b, size)[: len(x)])


def modes(r: Rng, hz: Iterable[float], decay: float, slope: float = 0.5, damping: float = 0.5) -> Wave:
    """A struck body; `decay` is the time constant of the first mode, and higher ones die sooner."""
    t = axis(min(4, decay * 7)).astype(np.float32)
    x, partials = np.zeros_like(t), [float(f) for f in hz]
    for f in partials:
        if f < 7800:
            k = f / partials[0]
            x += span(r, 0.4, 1) / k**slope * np.sin(2 * np.pi * f * t) * np.exp(-t * (k**damping / decay))
    return x / (np.abs(x).max() + 1e-9)


def hit(r: Rng, lo: float, hi: float, decay: float, grit: float = 0.4) -> Wave:
    """An irregular object: scattered modes and the noise of the contact."""
    x = modes(r, sorted(span(r, lo, hi) for _ in range(7)), decay)
    t = axis(decay * 7 + 0.001)[: len(x)]
    return x + grit * noise(r, t, lo, hi * 1.5, 0) * np.exp(-t / (decay * 0.5))


def beats(r: Rng, t: Wave, gap: float, jitter: float = 0) -> Wave:
    steps = gap * np.exp(jitter * r.standard_normal(int(t[-1] / gap * 1.5) + 2))
    times = r.uniform(0, min(gap, 0.4)) + np.r_[0, np.cumsum(steps)]
    return times[times < t[-1]]


def place(t: Wave, events: Iterable[tuple[float, Wave]]) -> Wave:
    x = np.zeros(len(t))
    for when, sound in events:
        room = x[max(0, int(when * RATE)) :][: len(sound)]
        room += sound[: len(room)]
    return x


def repeat(r: Rng, t: Wave, times: Iterable[float], *sounds: Wave, soft: float = 0.6) -> Wave:
    """The sounds in turn, at uneven strength."""
    return place(t, ((at, sounds[i % len(sounds)] * span(r, soft, 1)) for i, at in enumerate(times)))


def doppler(r: Rng, t: Wave, speed: float) -> tuple[Wave, Wave]:
    """Pitch factor and gain of a source that passes at `speed` metres a second."""
    along, near = speed * (t - t[-1] * r.uniform(0.35, 0.65)), r.uniform(4, 12)
    distance = np.hypot(along, near)
    return 1 / (1 + speed / 343 * along / distance), near / distance
