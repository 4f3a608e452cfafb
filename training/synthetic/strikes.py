"""Ticks, knocks, bounces, bells and struck instruments."""

import numpy as np

from .parts import (
    Family,
    Rng,
    Wave,
    axis,
    beats,
    frac,
    gate,
    grains,
    hit,
    modes,
    noise,
    place,
    pulses,
    repeat,
    ring,
    sine,
    span,
    wander,
)

MODELS = Family()


def _click(r: Rng, lo: float, hi: float, decay: float) -> Wave:
    """A mechanism lands more than once within a few milliseconds."""
    x = hit(r, lo, hi, decay, 0.7)
    return place(axis(decay * 7 + 0.03), [(0, x), (r.uniform(0.003, 0.02), x * span(r, 0.1, 0.7))])


def _press(r: Rng, lo: float, hi: float, decay: float, hold: float) -> Wave:
    release = _click(r, lo * 1.2, hi, decay) * span(r, 0.3, 0.9)
    return place(axis(hold + 0.15), [(0, _click(r, lo, hi, decay)), (hold, release)])


def _ticks(r: Rng, t: Wave, gap: float, lo: float, hi: float, decay: float) -> Wave:
    times = beats(r, t, gap, 0.004)
    times[1::2] += gap * r.uniform(-0.07, 0.07)
    return repeat(r, t, times, _click(r, lo, hi, decay), _click(r, lo * 0.7, hi * 0.8, decay), soft=0.85)


@MODELS("clock ticking")
def clock_ticking(r: Rng, t: Wave) -> Wave:
    return _ticks(r, t, r.choice([0.25, 0.4, 0.5, 0.75, 1, 1]), span(r, 500, 2000), 6000, span(r, 0.004, 0.02))


@MODELS("timer")
def timer(r: Rng, t: Wave) -> Wave:
    return _ticks(r, t, span(r, 0.12, 0.25), 1500, 7000, span(r, 0.003, 0.01))


@MODELS("car indicator")
def car_indicator(r: Rng, t: Wave) -> Wave:
    return _ticks(r, t, r.uniform(0.3, 0.42), span(r, 600, 1500), 3500, span(r, 0.003, 0.008))


@MODELS("clock winding")
def clock_winding(r: Rng, t: Wave) -> Wave:
    on = gate(t, span(r, 0.8, 1.6), r.uniform(0.4, 0.7), 0.08)
    return ring(pulses(r, span(r, 14, 40) * on, 0.3), hit(r, 1200, 6500, span(r, 0.004, 0.012)))


@MODELS("mouse click")
def mouse_click(r: Rng, t: Wave) -> Wave:
    x = _press(r, span(r, 1200, 2800), 7000, span(r, 0.0015, 0.004), r.uniform(0.06, 0.12))
    return repeat(r, t, beats(r, t, span(r, 0.4, 1.5), 0.6), x)


@MODELS("pen click")
def pen_click(r: Rng, t: Wave) -> Wave:
    x = _press(r, span(r, 1800, 3200), 7500, span(r, 0.003, 0.007), r.uniform(0.11, 0.25))
    return repeat(r, t, beats(r, t, span(r, 0.4, 1.5), 0.2), x)


@MODELS("keyboard typing")
def keyboard_typing(r: Rng, t: Wave) -> Wave:
    lo, decay = span(r, 250, 1200), span(r, 0.004, 0.01)
    keys = [_press(r, lo * k, 6000, decay, r.uniform(0.05, 0.11)) for k in (0.5, 1, 1, 1.1, 1.3)]
    times = beats(r, t, span(r, 0.09, 0.2), 0.55)
    return place(t, ((at, keys[r.integers(5)] * span(r, 0.3, 1)) for at in times))


@MODELS("door knock")
def door_knock(r: Rng, t: Wave) -> Wave:
    gap, count = span(r, 0.14, 0.3), r.integers(2, 7)
    body, knuckle = hit(r, 80, 600, span(r, 0.015, 0.04), 0.2), hit(r, 500, 2500, 0.006)
    x = place(axis(0.3), [(0, body), (0, knuckle * span(r, 0.2, 0.9))])
    groups = beats(r, t, gap * count + r.uniform(0.7, 3))
    return repeat(r, t, (at + gap * (i + r.normal(0, 0.04)) for at in groups for i in range(count)), x)


@MODELS("table tennis")
def table_tennis(r: Rng, t: Wave) -> Wave:
    table, bat = (hit(r, lo, lo * 3, 0.007, 0.2) for lo in (span(r, 1300, 2200), span(r, 700, 1200)))
    if r.random() < 0.3:  # a dropped ball loses the same share of its speed at each bounce
        left = r.uniform(0.82, 0.91) ** np.arange(30)
        return place(t, zip(np.cumsum(left) * span(r, 0.2, 0.45), (table * k for k in left), strict=True))
    times = beats(r, t, span(r, 0.25, 0.42), 0.1)
    times[1::2] -= 0.08
    return repeat(r, t, times, table, bat)


@MODELS("geiger counter")
def geiger_counter(r: Rng, t: Wave) -> Wave:
    return ring(grains(r, t, span(r, 6, 80) * wander(r, t, 1, 0.6), 0.08), hit(r, 1000, 5000, 0.0012))


@MODELS("alarm bell")
def alarm_bell(r: Rng, t: Wave) -> Wave:
    bell = modes(r, span(r, 650, 1600) * np.r_[1, r.uniform(1.8, 5.5, 6)], span(r, 0.2, 0.5), 0)
    blows = pulses(r, span(r, 14, 30) * wander(r, t, 40, 0.03), 0.3) * (t < r.uniform(1.5, 8))
    return ring(blows, bell) + 0.3 * ring(blows, hit(r, 2000, 7000, 0.005))


@MODELS("bicycle bell")
def bicycle_bell(r: Rng, t: Wave) -> Wave:
    bell = modes(r, span(r, 1700, 3000) * np.array([1, 1.004, 1.9, 2.55, 2.56]), span(r, 0.2, 0.6), 0)
    count, gap = r.choice([1, 4, 6]), r.uniform(0.03, 0.055)
    rings = beats(r, t, span(r, 0.35, 1), 0.1)[: r.integers(1, 4)]
    return repeat(r, t, (at + i * gap for at in rings for i in range(count)), bell)


@MODELS("sleigh bells")
def sleigh_bells(r: Rng, t: Wave) -> Wave:
    rate = span(r, 2, 5)
    shake = 0.04 + np.exp(-frac(t * rate) / r.uniform(0.12, 0.3))
    bells = (modes(r, r.uniform(2200, 7700, 10), span(r, 0.03, 0.07), 0) for _ in range(3))
    return np.sum([ring(grains(r, t, 200 * shake, 0.5) * shake, x) for x in bells], axis=0)


@MODELS("church bells")
def church_bells(r: Rng, t: Wave) -> Wave:
    # Hum, prime, minor-third tierce, quint, nominal and the upper partials of a tuned bell.
    ratios = np.array([0.5, 1, 1.19, 1.5, 2, 2.51, 2.67, 3, 4.1, 5.4, 6.8]) * r.normal(1, 0.008, 11)
    hz, count = span(r, 200, 600), r.integers(1, 4)
    bells = [modes(r, hz * k * ratios, span(r, 1.5, 3), 0.1, 0.8) for k in (1, 0.89, 0.75)[:count]]
    return repeat(r, t, beats(r, t, span(r, 1.1, 2.4) / count, 0.08), *bells)


@MODELS("singing bowl")
def singing_bowl(r: Rng, t: Wave) -> Wave:
    hz = span(r, 150, 600) * np.array([1, 2.8, 5.2, 8.1]) * r.normal(1, 0.025, 4)
    x = modes(r, np.r_[hz, hz + r.uniform(0.7, 5, 4)], span(r, 3, 9), r.uniform(0.3, 1.2), 0.8)
    return place(t, [(r.uniform(0, 0.3), x)])


@MODELS("doorbell")
def doorbell(r: Rng, t: Wave) -> Wave:
    hz, decay, gap = span(r, 550, 900), span(r, 0.4, 1), span(r, 0.3, 0.8)
    bars = [modes(r, hz * k * np.array([1, 2.76, 5.4]), decay, 1.2, 1) for k in (1, r.uniform(0.78, 0.85))]
    return repeat(r, t, (at + i * gap for at in beats(r, t, span(r, 2, 6)) for i in (0, 1)), *bars)


@MODELS("triangle")
def triangle(r: Rng, t: Wave) -> Wave:
    x = modes(r, span(r, 900, 1700) * np.r_[1, r.uniform(1.5, 4.5, 4), r.uniform(4, 8, 5)], 1.2, -0.6, 0.2)
    return repeat(r, t, beats(r, t, span(r, 0.3, 4), 0.02), x)


def _tune(r: Rng, t: Wave, hz: float, ratios: list[float], decay: float, slope: float, gap: float) -> Wave:
    steps = r.choice([0, 2, 4, 5, 7, 9, 11, 12, 16], 6, replace=False)
    notes = [modes(r, hz * 2 ** (s / 12) * np.array(ratios), decay, slope, 0.9) for s in steps]
    times = beats(r, t, gap, 0.03)
    played = (at for i, at in enumerate(times) if i == 0 or r.random() < 0.8)
    return place(t, ((at, notes[r.integers(6)] * span(r, 0.5, 1)) for at in played))


@MODELS("glockenspiel")
def glockenspiel(r: Rng, t: Wave) -> Wave:
    return _tune(r, t, span(r, 780, 1700), [1, 2.76, 5.4], span(r, 0.35, 0.8), 0.5, span(r, 0.2, 0.7))


@MODELS("vibraphone")
def vibraphone(r: Rng, t: Wave) -> Wave:
    x = _tune(r, t, span(r, 175, 520), [1, 4, 10], span(r, 0.7, 1.6), 0.9, span(r, 0.2, 0.7))
    return x * (1 + r.uniform(0.1, 0.5) * sine(r.uniform(3, 7) * t))


@MODELS("music box")
def music_box(r: Rng, t: Wave) -> Wave:
    x = _tune(r, t, span(r, 500, 1200), [1, 6.27, 2], span(r, 0.3, 0.7), 0.6, span(r, 0.16, 0.4))
    return x + span(r, 0.001, 0.008) * noise(r, t, 1000, 5000)
