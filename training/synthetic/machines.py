"""Motors, engines, rotors and hums."""

import numpy as np

from .parts import (
    Family,
    Rng,
    Wave,
    axis,
    beats,
    buzz,
    doppler,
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
    wander,
    white,
)

MODELS = Family()


def _motor(r: Rng, t: Wave, hz: Wave, lo: float, hi: float, air: float, slope: float = 0.7) -> Wave:
    """Shaft harmonics, a blade or gear whine and turbulence, all heard through one housing."""
    hz = hz * wander(r, t, 30, 0.003)
    whine = span(r, 0.1, 0.6) * sine(phase(np.minimum(hz * r.integers(5, 13), 7900)))
    x = buzz(r, hz, slope, uneven=0.8) + whine + air * span(r, 0.5, 2) * white(r, t)
    return shape(x, lo, hi * span(r, 0.7, 1.4), resonances(r, lo * 2, hi, 3, 4))


def _engine(r: Rng, t: Wave, firing: Wave, cylinders: int, hi: float, clatter: float) -> Wave:
    """Exhaust pulses; unequal cylinders add the subharmonics that make an engine lumpy."""
    firing = firing * wander(r, t, 20, 0.012)
    x = pulses(r, firing) * (1 + r.uniform(0.1, 0.5) * sine(phase(firing) / cylinders))
    exhaust = ring(x, hit(r, 60, hi, span(r, 0.006, 0.016)))
    rattle = noise(r, t, 500, 4000, 2, -0.3) * (0.3 + ring(x, np.exp(-axis(0.03) / 0.005)).clip(0, 4))
    return exhaust + clatter * span(r, 0.5, 1.6) * rattle


def _throttle(r: Rng, t: Wave, top: float) -> Wave:
    knots = np.cumsum(np.r_[-0.4, np.tile([0.35, 0.25, 0.7, 0.3], 6) * r.uniform(0.6, 1.8, 24)])
    return np.interp(t, knots, np.r_[1, np.outer(r.uniform(0.3, 1, 6), [top - 1, top - 1, 0, 0]).ravel() + 1])


def _spin_up(r: Rng, t: Wave, lag: float) -> Wave:
    return 1 - 0.9 * np.exp(-(t + r.choice([0, 10])) / (lag * span(r, 0.5, 2)))


@MODELS("hair dryer")
def hair_dryer(r: Rng, t: Wave) -> Wave:
    speed = _spin_up(r, t, 0.2)
    return _motor(r, t, span(r, 170, 350) * speed, 250, 5500, 5) * speed


@MODELS("vacuum cleaner")
def vacuum_cleaner(r: Rng, t: Wave) -> Wave:
    speed = _spin_up(r, t, 0.5) * wander(r, t, 1.2, 0.015)
    return _motor(r, t, span(r, 280, 600) * speed, 120, 3500, 2) * speed * wander(r, t, 1.5, 0.12)


@MODELS("blender")
def blender(r: Rng, t: Wave) -> Wave:
    hz = span(r, 140, 330) * _spin_up(r, t, 0.2) * wander(r, t, 4, 0.025)
    chunks = ring(grains(r, t, 80 * np.exp(-t / 2)), hit(r, 600, 4000, 0.004))
    return _motor(r, t, hz, 200, 4500, 1.2, 0.4) * wander(r, t, 25, 0.15) + span(r, 0.1, 0.6) * chunks


@MODELS("electric shaver")
def electric_shaver(r: Rng, t: Wave) -> Wave:
    return _motor(r, t, span(r, 90, 200) * wander(r, t, 2, 0.008), 250, 6000, 0.3, 0.2) * wander(r, t, 2, 0.2)


@MODELS("grinder")
def grinder(r: Rng, t: Wave) -> Wave:
    load = (wander(r, t, 2, 0.7) - 0.5).clip(0, 1)
    x = _motor(r, t, span(r, 170, 420) * (1 - 0.15 * load), 700, 6000, 0.5, 0.1)
    return x + 1.6 * load * noise(r, t, 2500, 7000) * wander(r, t, 90, 0.25)


@MODELS("servo")
def servo(r: Rng, t: Wave) -> Wave:
    u = axis(span(r, 0.2, 0.9))
    hz = span(r, 180, 550) * (0.55 + 0.45 * held(u, 0.06, 0.08))
    moves = [_motor(r, u, hz * k, 500, 4500, 0.35, 0.3) * held(u, 0.02, 0.03) for k in (1, span(r, 0.8, 1.2))]
    return repeat(r, t, beats(r, t, u[-1] * span(r, 1.3, 2.5), 0.15), *moves)


def _hum(r: Rng, t: Wave, slope: float) -> Wave:
    return buzz(r, np.full_like(t, r.choice([50, 60]) * r.choice([1, 2])), slope, span(r, 0.5, 3), 0.8)


@MODELS("electric hum")
def electric_hum(r: Rng, t: Wave) -> Wave:
    return _hum(r, t, r.uniform(1.3, 2.4))


@MODELS("electric buzz")
def electric_buzz(r: Rng, t: Wave) -> Wave:
    x = _hum(r, t, r.uniform(0.1, 0.7)) * (1 + span(r, 0.05, 0.6) * white(r, t))
    return shape(x, 100, 6000, resonances(r, 800, 6000)) * wander(r, t, span(r, 3, 30), r.uniform(0, 0.4))


@MODELS("fridge")
def fridge(r: Rng, t: Wave) -> Wave:
    slip = buzz(r, np.full_like(t, r.uniform(47, 59)), 1.3, uneven=0.9)  # beats against the mains
    return _hum(r, t, 1.6) + 0.7 * slip + span(r, 0.1, 0.5) * noise(r, t, 100, 1800, 3, -0.5)


@MODELS("microwave")
def microwave(r: Rng, t: Wave) -> Wave:
    x = _hum(r, t, 1.2) + span(r, 0.4, 1.2) * noise(r, t, 150, 2200, 3, -0.3)
    end = r.uniform(1.2, 5)
    pips = sine(span(r, 1900, 2600) * t) * gate(t, span(r, 1, 2.5), 0.5)
    return x * np.exp(-np.maximum(0, t - end) / 0.15) + place(t, [(end, 2 * pips)])


@MODELS("computer hum")
def computer_hum(r: Rng, t: Wave) -> Wave:
    return _motor(r, t, np.full_like(t, span(r, 80, 220)), 80, 1500, 2.5, 1.5)


@MODELS("air conditioner")
def air_conditioner(r: Rng, t: Wave) -> Wave:
    return noise(r, t, 70, 3000, 3, r.uniform(-0.7, -0.3)) + span(r, 0.15, 0.6) * _hum(r, t, 1.6)


@MODELS("aircraft cabin")
def aircraft_cabin(r: Rng, t: Wave) -> Wave:
    spools = sum(sine(f * t) for f in span(r, 80, 170) * np.array([1, 1.008, r.uniform(2, 5)]))
    return noise(r, t, 45, 1400, 2, r.uniform(-0.7, -0.3)) + span(r, 0.04, 0.25) * spools


@MODELS("phone vibrate")
def phone_vibrate(r: Rng, t: Wave) -> Wave:
    rate, duty = span(r, 0.6, 2), r.uniform(0.4, 0.7)
    on = gate(t, rate, duty, 0.04)
    x = buzz(r, span(r, 130, 230) * (0.75 + 0.25 * on), r.uniform(0.8, 2.2), uneven=0.7)
    return shape(x * on, 100, 3000, resonances(r, 200, 2000))


@MODELS("drone flying")
def drone_flying(r: Rng, t: Wave) -> Wave:
    hz, slope = span(r, 140, 380) * wander(r, t, 1.5, 0.06), r.uniform(0.6, 1.1)
    rotors = sum(buzz(r, hz * span(r, 0.93, 1.07) * wander(r, t, 6, 0.02), slope) for _ in range(4))
    return (rotors + span(r, 0.3, 1) * noise(r, t, 800, 6000, 0)) * wander(r, t, 1, 0.25)


@MODELS("generator")
def generator(r: Rng, t: Wave) -> Wave:
    return _engine(r, t, np.full_like(t, span(r, 24, 32)), 2, 900, 0.3) + 0.3 * _hum(r, t, 1.2)


@MODELS("tractor")
def tractor(r: Rng, t: Wave) -> Wave:
    return _engine(r, t, span(r, 9, 26) * wander(r, t, 0.7, 0.08), int(r.integers(2, 5)), 700, 0.4)


@MODELS("lawn mower")
def lawn_mower(r: Rng, t: Wave) -> Wave:
    hz = span(r, 23, 30) * wander(r, t, 1.5, 0.025)
    return _engine(r, t, hz, 2, 1200, 0.4) + 0.7 * buzz(r, hz * 4, 1.1) + 0.5 * noise(r, t, 300, 3500, 0)


@MODELS("motorcycle")
def motorcycle(r: Rng, t: Wave) -> Wave:
    pitch, gain = doppler(r, t, r.uniform(0, 25))
    hz = span(r, 18, 55) * _throttle(r, t * span(r, 0.25, 0.8), span(r, 1.5, 3))
    return _engine(r, t, hz * pitch, 2, 1300, 0.12) * gain


@MODELS("engine revving")
def engine_revving(r: Rng, t: Wave) -> Wave:
    revs = _throttle(r, t, span(r, 3, 6))
    return _engine(r, t, span(r, 26, 55) * revs, int(r.choice([4, 6, 8])), 700, 0.1) * revs**0.5


@MODELS("chainsaw")
def chainsaw(r: Rng, t: Wave) -> Wave:
    revs = _throttle(r, t * span(r, 0.4, 1.2), 8).clip(1, r.uniform(3.4, 4.3))
    return _motor(r, t, span(r, 42, 54) * revs * wander(r, t, 14, 0.02), 150, 4000, 0.45, 0.4) * revs


@MODELS("car passing")
def car_passing(r: Rng, t: Wave) -> Wave:
    pitch, gain = doppler(r, t, r.uniform(10, 30))
    tyres = noise(r, t, 500, 1400, 1) + 0.4 * gain * noise(r, t, 1200, 5000, 0) + 0.5 * noise(r, t, 50, 300, 0)
    return (tyres + span(r, 0.1, 0.6) * buzz(r, span(r, 50, 120) * pitch, 1.5)) * gain**1.4


@MODELS("jackhammer")
def jackhammer(r: Rng, t: Wave) -> Wave:
    blows = pulses(r, span(r, 14, 28) * wander(r, t, 8, 0.02))
    on = gate(t, span(r, 0.25, 0.7), r.uniform(0.65, 0.9))
    x = ring(blows * on, hit(r, 1200, 6000, 0.03)) + ring(blows * on, hit(r, 90, 1200, 0.012, 1))
    return x + 0.5 * on * noise(r, t, 800, 6000, 0)


@MODELS("sewing machine")
def sewing_machine(r: Rng, t: Wave) -> Wave:
    on = gate(t, span(r, 0.25, 0.6), r.uniform(0.7, 0.95), 0.25)
    hz = span(r, 7, 16) * (0.4 + 0.6 * on)
    x = sum(ring(pulses(r, hz), hit(r, lo, 4500, 0.01, 0.8)) for lo in (150, 700))
    return (x + span(r, 0.3, 0.8) * buzz(r, hz * r.uniform(12, 25))) * on


@MODELS("projector")
def projector(r: Rng, t: Wave) -> Wave:
    hz = r.choice([16, 18, 24]) * wander(r, t, 3, 0.01)
    claw = sum(ring(pulses(r, hz), hit(r, lo, 5000, 0.006, 0.8)) for lo in (300, 1000))
    return claw + span(r, 0.2, 0.7) * (_hum(r, t, 1.4) + noise(r, t, 200, 3000, 0))
