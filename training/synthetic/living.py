"""Breath, body sounds, insects and simple bird calls."""

import numpy as np

from .parts import (
    Family,
    Rng,
    Wave,
    axis,
    beats,
    buzz,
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
    wander,
    white,
)

MODELS = Family()


def _tract(r: Rng) -> list[tuple[float, float]]:
    size = span(r, 0.85, 1.25)
    return [(size * hz * span(r, 0.85, 1.15), q) for hz, q in ((650, 4), (1300, 7), (2550, 9), (3600, 9))]


def _breath(r: Rng, seconds: float, lo: float, hi: float) -> Wave:
    u = axis(seconds)
    return shape(white(r, u), lo, hi, _tract(r)) * swell(r, u)


@MODELS("heartbeat")
def heartbeat(r: Rng, t: Wave) -> Wave:
    gap, hz, u = 60 / span(r, 50, 140), span(r, 35, 65), axis(0.16)

    def thump(f: float, decay: float) -> Wave:
        x = sine(phase(f * (1 + 0.6 * np.exp(-u / 0.025)))) + 0.2 * noise(r, u, 40, 150, 0)
        return x * np.exp(-u / decay) * held(u, 0.012, 0.04)

    dub = thump(hz * 1.3, 0.025) * span(r, 0.4, 1)
    x = place(axis(0.6), [(0, thump(hz, 0.04)), (0.32 * gap**0.5, dub)])
    return repeat(r, t, beats(r, t, gap, 0.02), x, soft=0.85)


@MODELS("dog panting")
def dog_panting(r: Rng, t: Wave) -> Wave:
    gap, back = span(r, 0.09, 0.19), span(r, 0.3, 0.7)
    out, inward = _breath(r, gap * 0.95, 450, 3000), _breath(r, gap * 0.8, 800, 4000) * back
    return repeat(r, t, beats(r, t, gap, 0.06), out, inward) * wander(r, t, 200, 0.25)


@MODELS("sigh")
def sigh(r: Rng, t: Wave) -> Wave:
    u = axis(r.uniform(0.8, 1.4))
    voice = buzz(r, span(r, 120, 280) * (1 - 0.3 * u / u[-1]) * wander(r, u, 60, 0.015), 2) * np.exp(-u / 0.4)
    x = shape(white(r, u) + span(r, 0.05, 1.5) * voice, 200, 2000, _tract(r)) * held(u, 0.12, u[-1] * 0.8)
    intake = r.uniform(0.3, 0.7)
    return place(t, [(0, _breath(r, intake, 800, 4000) * span(r, 0.05, 0.4)), (intake + 0.1, x)])


@MODELS("snoring")
def snoring(r: Rng, t: Wave) -> Wave:
    u = axis(r.uniform(0.8, 1.5))
    flutter = pulses(r, span(r, 25, 80) * wander(r, u, 8, 0.1), 0.3)  # the soft palate flapping
    x = ring(flutter, hit(r, 90, 1200, 0.008)) + span(r, 0.1, 0.5) * noise(r, u, 400, 2500)
    out = _breath(r, r.uniform(0.8, 1.3), 400, 2500) * span(r, 0.05, 0.3)
    cycle = place(axis(3), [(0, x * swell(r, u)), (u[-1] + 0.15, out)])
    return repeat(r, t, beats(r, t, r.uniform(2.8, 4.2)), cycle)


@MODELS("cat purr")
def cat_purr(r: Rng, t: Wave) -> Wave:
    cycle = sine(t / span(r, 1.4, 2.8) + r.random())
    x = pulses(r, span(r, 22, 29) * (1 + 0.07 * np.sign(cycle)) * wander(r, t, 10, 0.02))
    rasp = ring(x, np.exp(-axis(0.04) / 0.008)) * noise(r, t, 150, 1500, 2, -0.4)
    level = np.abs(cycle) ** 0.4 * np.where(cycle > 0, 1, span(r, 0.35, 0.8))
    return (ring(x, hit(r, 50, 350, 0.012)) + span(r, 0.15, 0.6) * rasp) * level


@MODELS("fly buzz")
def fly_buzz(r: Rng, t: Wave) -> Wave:
    x = buzz(r, span(r, 130, 240) * wander(r, t, 5, 0.06) * wander(r, t, 40, 0.012), r.uniform(0.6, 1.1))
    return shape(x, 150, 4000, resonances(r, 400, 3000, 2, 3)) * wander(r, t, span(r, 2, 6), 0.65)


@MODELS("mosquito")
def mosquito(r: Rng, t: Wave) -> Wave:
    hz = span(r, 400, 750) * wander(r, t, 3, 0.04) * wander(r, t, 25, 0.008)
    return buzz(r, hz, r.uniform(1, 1.8)) * wander(r, t, span(r, 1, 4), 0.6)


@MODELS("cicadas")
def cicadas(r: Rng, t: Wave) -> Wave:
    hz = span(r, 3500, 6800)
    x = shape(white(r, t), hz * 0.7, hz * 1.2, [(hz, 6), (hz * 0.97, 9)])
    tymbal = 1 + 0.8 * sine(phase(span(r, 90, 400) * wander(r, t, 5, 0.02)))
    return x * tymbal * (1 + r.uniform(0, 0.9) * sine(span(r, 2, 12) * t)) * wander(r, t, 0.7, 0.25)


@MODELS("woodpecker")
def woodpecker(r: Rng, t: Wave) -> Wave:
    count, gap, x = r.integers(10, 26), 1 / span(r, 14, 25), hit(r, 500, 2000, span(r, 0.004, 0.01), 0.2)
    rolls = beats(r, t, span(r, 2, 5))
    taps = ((at + gap * i * (1 - 0.004 * i), x * (1 - 0.7 * i / count)) for at in rolls for i in range(count))
    return place(t, taps)


@MODELS("cuckoo")
def cuckoo(r: Rng, t: Wave) -> Wave:
    hz, fall, gap, notes = span(r, 620, 780), r.uniform(0.77, 0.85), r.uniform(0.26, 0.38), []
    for pitch, seconds, arch in ((hz, span(r, 0.1, 0.16), 0.12), (hz * fall, span(r, 0.2, 0.3), 0.03)):
        u = axis(seconds)
        bow = np.abs(sine(u / u[-1] / 2))
        notes.append(buzz(r, pitch * (1 - arch + arch * bow), 5) * bow**0.7)
    return repeat(r, t, (at + i * gap for at in beats(r, t, span(r, 1, 1.6), 0.04) for i in (0, 1)), *notes)


@MODELS("chicks")
def chicks(r: Rng, t: Wave) -> Wave:
    events = []
    for _ in range(r.integers(1, 5)):
        u = axis(span(r, 0.08, 0.18))
        hz = span(r, 3200, 4600) * np.interp(u / u[-1], [0, r.uniform(0.15, 0.4), 1], [0.85, 1, 0.62])
        for at in beats(r, t, span(r, 0.25, 0.6), 0.3):
            events.append((at, sine(phase(hz * span(r, 0.94, 1.06))) * swell(r, u) * span(r, 0.3, 1)))
    return place(t, events)
