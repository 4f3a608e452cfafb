"""Shaped noise, crackle, bubbles and friction."""

import numpy as np

from .parts import (
    Family,
    Rng,
    Wave,
    axis,
    beats,
    buzz,
    gate,
    grains,
    held,
    hit,
    noise,
    phase,
    place,
    pulses,
    repeat,
    resonances,
    ring,
    shape,
    sine,
    span,
    swell,
    unit,
    wander,
    white,
)

MODELS = Family()


def _crackle(r: Rng, t: Wave, rate: float | Wave, lo: float, hi: float, spread: float = 1) -> Wave:
    return shape(grains(r, t, rate, spread), lo, hi, resonances(r, lo, hi, 2, 3))


def _bubbles(r: Rng, t: Wave, rate: float, lo: float, hi: float) -> Wave:
    """Each rings at its Minnaert frequency, rising as it nears the surface."""
    bank = []
    for _ in range(30):
        hz = span(r, lo, hi)
        u = axis(span(r, 25, 60) / hz)
        p = u / u[-1]
        bank.append(sine(phase(hz * (1 + r.uniform(0.1, 0.8) * p))) * np.exp(-5 * p))
    times = r.uniform(0, t[-1], int(rate * t[-1]))
    return unit(place(t, ((at, bank[r.integers(30)] * span(r, 0.08, 1)) for at in times)))


def _strokes(r: Rng, t: Wave, gap: float, duty: float, lo: float, hi: float, rough: float) -> Wave:
    """Friction; the way out and the way back differ in colour."""
    colours, events = [noise(r, t, lo, hi) for _ in range(2)], []
    for i, at in enumerate(beats(r, t, gap, 0.1)):
        u = axis(gap * duty * span(r, 0.85, 1.15))
        start = r.integers(len(t) - len(u))
        events.append((at, colours[i % 2][start : start + len(u)] * swell(r, u) * span(r, 0.5, 1)))
    return place(t, events) * wander(r, t, 300, rough)


@MODELS("frying")
def frying(r: Rng, t: Wave) -> Wave:
    fat = _crackle(r, t, span(r, 800, 5000) * wander(r, t, 3, 0.2), 1800, 8000, 0.7)
    return fat + span(r, 0.3, 1) * _crackle(r, t, span(r, 15, 90), 700, 6000)


@MODELS("fizzing")
def fizzing(r: Rng, t: Wave) -> Wave:
    return _crackle(r, t, span(r, 300, 2500) * np.exp(-t / span(r, 1.5, 8)), 4000, 9000, 0.7)


@MODELS("boiling")
def boiling(r: Rng, t: Wave) -> Wave:
    return _bubbles(r, t, span(r, 30, 110), 180, 1600) + span(r, 0.15, 0.7) * noise(r, t, 120, 2000)


@MODELS("drain")
def drain(r: Rng, t: Wave) -> Wave:
    glugs = _bubbles(r, t, span(r, 8, 25), 130, 700) * wander(r, t, 3, 0.5)
    return glugs + span(r, 0.15, 0.5) * _bubbles(r, t, 80, 700, 3500) + 0.1 * noise(r, t, 400, 4000)


@MODELS("hail")
def hail(r: Rng, t: Wave) -> Wave:
    rate = span(r, 8, 50) * wander(r, t, 1, 0.3)
    stones = sum(ring(grains(r, t, rate), hit(r, lo, 6500, span(r, 0.002, 0.008))) for lo in (300, 900, 2000))
    return stones + span(r, 0.2, 0.8) * noise(r, t, 500, 6000, 0)


@MODELS("record crackle")
def record_crackle(r: Rng, t: Wave) -> Wave:
    scratch = repeat(r, t, beats(r, t, r.choice([1.8, 1.33, 0.77])), hit(r, 150, 3000, 0.002))
    x = _crackle(r, t, span(r, 15, 150), 700, 7000, 1.2) + span(r, 2, 20) * scratch
    return x + span(r, 0.08, 0.5) * noise(r, t, 30, 6000, 0, -0.5)


@MODELS("radio static")
def radio_static(r: Rng, t: Wave) -> Wave:
    x = noise(r, t, 300, 3500) * wander(r, t, span(r, 2, 20), 0.25) + 0.4 * _crackle(r, t, 40, 400, 3500)
    return x + r.choice([0, 0.4]) * sine(phase(span(r, 500, 2000) * wander(r, t, 1.5, 0.4)))


@MODELS("welding")
def welding(r: Rng, t: Wave) -> Wave:
    arc = _crackle(r, t, span(r, 100, 500), 800, 7000, 0.7) + 0.5 * noise(r, t, 2000, 7000, 0)
    shorts = shape(pulses(r, span(r, 60, 130) * wander(r, t, 50, 0.25), 0.5), 300, 6000)
    return (arc + r.random() * shorts) * wander(r, t, 15, 0.35) * gate(t, span(r, 0.2, 0.7), 0.85)


@MODELS("steam hiss")
def steam_hiss(r: Rng, t: Wave) -> Wave:
    return noise(r, t, 2200, 7000) * held(t, span(r, 0.02, 0.4), span(r, 0.3, 2)) * wander(r, t, 8, 0.08)


@MODELS("blowtorch")
def blowtorch(r: Rng, t: Wave) -> Wave:
    x = noise(r, t, 700, 5000) + span(r, 0.5, 2) * noise(r, t, 80, 700) * wander(r, t, 40, 0.25)
    return x * held(t, span(r, 0.01, 0.2), 0.1)


@MODELS("kettle whistle")
def kettle_whistle(r: Rng, t: Wave) -> Wave:
    rise = 1 - np.exp(-t / span(r, 0.3, 1.5))
    hz = span(r, 1300, 3000) * (0.85 + 0.15 * rise) * wander(r, t, 25, 0.004)
    x = buzz(r, hz, 3) + span(r, 0.05, 0.7) * sine(phase(hz * r.uniform(1.1, 1.5)))
    return x * rise * wander(r, t, 12, 0.2) + span(r, 0.05, 0.4) * noise(r, t, 900, 6000)


@MODELS("sweeping")
def sweeping(r: Rng, t: Wave) -> Wave:
    return _strokes(r, t, span(r, 0.55, 1.1), r.uniform(0.4, 0.7), 900, 6000, 0.35)


@MODELS("sanding")
def sanding(r: Rng, t: Wave) -> Wave:
    return _strokes(r, t, span(r, 0.17, 0.4), 1, 1300, 7000, 0.2)


@MODELS("toothbrush")
def toothbrush(r: Rng, t: Wave) -> Wave:
    x = _strokes(r, t, span(r, 0.1, 0.17), 0.95, 1500, 6000, 0.3)
    return shape(x, 500, 8000, resonances(r, 1000, 3500, 2, 7)) * wander(r, t, 1, 0.3)


@MODELS("zipper")
def zipper(r: Rng, t: Wave) -> Wave:
    events, tooth = [], hit(r, 900, 6500, 0.0015, 1)
    for at in beats(r, t, span(r, 0.9, 2.5), 0.2):
        u = axis(span(r, 0.3, 0.8))
        pull = swell(r, u) * wander(r, u, 12, 0.2)
        teeth = ring(pulses(r, 40 + span(r, 150, 600) * pull, 0.4), tooth)
        events.append((at, (teeth + 0.3 * white(r, u)) * pull**0.5))
    return place(t, events)


@MODELS("distant explosion")
def distant_explosion(r: Rng, t: Wave) -> Wave:
    x = noise(r, t, 30, span(r, 100, 300)) * np.exp(-t / span(r, 0.4, 1.2)) * wander(r, t, 8, 0.35)
    x += noise(r, t, 60, 600) * np.exp(-t / span(r, 0.05, 0.2))
    return place(t, [(r.uniform(0, 0.5), x * held(t, 0.015))])
