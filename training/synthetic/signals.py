"""Tones, alarms, horns and designed effects."""

import numpy as np

from .parts import (
    Family,
    Rng,
    Wave,
    axis,
    beats,
    buzz,
    frac,
    gate,
    held,
    modes,
    noise,
    phase,
    place,
    repeat,
    resonances,
    shape,
    sine,
    span,
    wander,
    white,
)

MODELS = Family()


@MODELS("pure tone")
def pure_tone(r: Rng, t: Wave) -> Wave:
    return sine(span(r, 80, 6000) * t)


@MODELS("tone sweep")
def tone_sweep(r: Rng, t: Wave) -> Wave:
    ends = [span(r, 40, 500), span(r, 1500, 7500)][:: r.choice([1, -1])]
    return sine(phase((np.geomspace if r.random() < 0.7 else np.linspace)(*ends, len(t))))


@MODELS("white noise")
def white_noise(r: Rng, t: Wave) -> Wave:
    return shape(white(r, t), 20, 30000, tilt=r.uniform(-0.5, 0.05))


@MODELS("low rumble")
def low_rumble(r: Rng, t: Wave) -> Wave:
    return noise(r, t, 25, span(r, 60, 160)) * wander(r, t, span(r, 1, 8), 0.25)


@MODELS("dial tone")
def dial_tone(r: Rng, t: Wave) -> Wave:
    plans = [(350, 440), (350, 450), (425,), (400,), (440,), (480, 620), (400, 450)]
    x = np.sum([sine(f * t) for f in plans[r.integers(len(plans))]], axis=0)
    return np.tanh(x * span(r, 0.05, 0.8)) * (gate(t, span(r, 0.8, 2), 0.5) if r.random() < 0.3 else 1)


@MODELS("phone dialling")
def phone_dialling(r: Rng, t: Wave) -> Wave:
    gap = span(r, 0.12, 0.5)
    u = axis(gap * r.uniform(0.3, 0.6))

    def key() -> Wave:
        return (sine(r.choice([697, 770, 852, 941]) * u) + sine(r.choice([1209, 1336, 1477]) * u)) * held(u)

    return place(t, ((at, key()) for at in beats(r, t, gap, r.uniform(0, 0.3))))


@MODELS("morse code")
def morse_code(r: Rng, t: Wave) -> Wave:
    dot, hz, at, events = span(r, 0.04, 0.11), span(r, 450, 1300), 0.1, []
    while at < t[-1]:
        u = axis(dot * r.choice([1, 3]))
        events.append((at, sine(hz * u) * held(u)))
        at += u[-1] + dot * r.choice([1, 3, 7], p=[0.68, 0.26, 0.06])
    return np.tanh(place(t, events) * span(r, 0.1, 3))


@MODELS("microphone feedback")
def microphone_feedback(r: Rng, t: Wave) -> Wave:
    # The loop grows exponentially until the amplifier clips.
    level = np.exp(np.minimum(0, (t - r.uniform(0.4, 1.5)) * span(r, 3, 10))) * wander(r, t, 2, 0.3)
    x = sine(span(r, 700, 4500) * t) + span(r, 0.02, 0.5) * sine(span(r, 500, 5000) * t)
    return np.tanh(x * level * span(r, 0.5, 2)) * held(t, 0.01, 0.3)


@MODELS("alarm beeping")
def alarm_beeping(r: Rng, t: Wave) -> Wave:
    x = buzz(r, np.full_like(t, span(r, 900, 3600)), r.uniform(1, 3), 0.2)
    hz, count = span(r, 1, 7), r.integers(3, 5)
    return x * gate(t, hz, r.uniform(0.4, 0.7)) * ((t * hz) % (count + r.integers(3)) < count)


@MODELS("alarm clock")
def alarm_clock(r: Rng, t: Wave) -> Wave:
    hz = r.uniform(7, 10)  # the four quick pips of a quartz movement
    x = buzz(r, np.full_like(t, r.choice([2048, 4096]) * span(r, 0.85, 1.1)), 1.5)
    return x * gate(t, hz, r.uniform(0.45, 0.65)) * ((t * hz) % r.integers(7, 9) < 4)


@MODELS("buzzer")
def buzzer(r: Rng, t: Wave) -> Wave:
    x = buzz(r, span(r, 95, 420) * wander(r, t, 80, 0.003), r.uniform(0.3, 0.9), r.random())
    return shape(x, 250, 5000, resonances(r, 600, 3500)) * gate(t, span(r, 0.35, 1.3), r.uniform(0.5, 0.8))


@MODELS("car alarm")
def car_alarm(r: Rng, t: Wave) -> Wave:
    def pattern() -> Wave:
        p = frac(t * span(r, 1.5, 8))
        return [p, 1 - p, np.abs(2 * p - 1), 0.6 * (p > 0.5)][r.integers(4)]

    hz = span(r, 650, 1400) * (1 + r.uniform(0.6, 1.3) * np.where(t < r.uniform(1.5, 6), pattern(), pattern()))
    return shape(buzz(r, hz, 1, 0.3), 900, 4500, resonances(r, 1500, 3500, 2))


@MODELS("air raid siren")
def air_raid_siren(r: Rng, t: Wave) -> Wave:
    hz = span(r, 350, 650) * (1 - r.uniform(0.3, 0.6) * sine(t / r.uniform(12, 24) + r.random()) ** 2)
    # Two rotors on one shaft, usually of ten and twelve ports.
    x = buzz(r, hz, 1.4) + r.random() * buzz(r, hz * r.choice([1.2, 1.2, 1.25, 4 / 3]), 1.4)
    return x * (hz / hz.max()) ** 2 * wander(r, t, 3, 0.15)


def _horn(r: Rng, u: Wave, hz: float, slope: float, onset: float) -> Wave:
    pitch = hz * (1 - r.uniform(0.03, 0.15) * np.exp(-u / onset)) * wander(r, u, 40, 0.002)
    x = buzz(r, pitch, slope) + (r.random() < 0.6) * buzz(r, pitch * r.uniform(1.18, 1.34), slope)
    return shape(x, hz, hz * 12, resonances(r, hz * 2, hz * 8, 3, 3)) * held(u, onset, onset * 2)


@MODELS("air horn")
def air_horn(r: Rng, t: Wave) -> Wave:
    x = _horn(r, axis(r.uniform(0.7, 2.2)), span(r, 280, 520), r.uniform(0.3, 0.8), 0.03)
    u, count = axis(r.uniform(0.1, 0.25)), r.integers(4)
    short = x[: len(u)] * held(u, 0.001, 0.03)
    return place(t, ((0.1 + i * (u[-1] + 0.06), short if i < count else x) for i in range(count + 1)))


@MODELS("ship horn")
def ship_horn(r: Rng, t: Wave) -> Wave:
    x = _horn(r, axis(t[-1] * r.uniform(0.6, 0.95)), span(r, 60, 180), r.uniform(0.6, 1.3), 0.12)
    return place(t, [(0.1, x)])


@MODELS("referee whistle")
def referee_whistle(r: Rng, t: Wave) -> Wave:
    u = axis(span(r, 0.2, 1.2))
    pea = sine(phase(span(r, 25, 60) * wander(r, u, 20, 0.12)))
    hz = span(r, 2200, 3800) * (1 + r.uniform(0.01, 0.05) * pea - 0.1 * np.exp(-u / 0.02))
    x = (buzz(r, hz, 4) * (1 + 0.6 * pea) + 0.1 * noise(r, u, 1500, 6000)) * held(u, 0.02, 0.05)
    return repeat(r, t, beats(r, t, u[-1] * span(r, 1.4, 3), 0.1)[: r.integers(1, 4)], x)


@MODELS("sonar")
def sonar(r: Rng, t: Wave) -> Wave:
    u, hz = axis(2.5), span(r, 700, 2600)
    tail = sine(phase(hz * wander(r, u, 40, 0.005))) * wander(r, u, 20, 0.5) * np.exp(-u / span(r, 0.25, 0.6))
    x = sine(hz * u) * np.exp(-u / span(r, 0.04, 0.15)) + span(r, 0.1, 0.4) * tail
    return repeat(r, t, beats(r, t, span(r, 1.2, 3.5)), x * held(u, 0.004, 0.4))


@MODELS("riser")
def riser(r: Rng, t: Wave) -> Wave:
    p = t / t[-1]
    hz = span(r, 70, 350) * span(r, 2.5, 9) ** (p ** span(r, 1, 2))
    air = noise(r, t, 300, 1500, 0) * (1 - p) + noise(r, t, 2000, 7000, 0) * p**2
    x = buzz(r, hz) + buzz(r, hz * r.choice([1.01, 1.5, 0.505])) + span(r, 0.2, 4) * air
    return x * p ** r.uniform(1, 2.5) * (1 + r.choice([0, 0.7]) * sine(phase(3 + span(r, 6, 25) * p)))


@MODELS("reverse effect")
def reverse_effect(r: Rng, t: Wave) -> Wave:
    u = axis(t[-1] / r.integers(1, 4))
    x = place(u, [(0, modes(r, span(r, 100, 700) * np.r_[1, r.uniform(1.2, 8, 6)], u[-1] / 4))])
    x += span(r, 0.02, 1) * noise(r, u, span(r, 100, 3000), 6000) * np.exp(-u / u[-1] * r.uniform(4, 7))
    return np.resize(x[::-1], len(t))


@MODELS("cinematic hit")
def cinematic_hit(r: Rng, t: Wave) -> Wave:
    boom = sine(phase(span(r, 30, 55) * (1 + 2 * np.exp(-t / span(r, 0.03, 0.2))))) * np.exp(-t / 0.8)
    body = noise(r, t, 50, 500) * np.exp(-t / span(r, 0.25, 0.9))
    crack = noise(r, t, 400, 5000) * np.exp(-t / span(r, 0.04, 0.4))
    return place(t, [(r.uniform(0, 0.4), np.tanh(boom + 0.4 * body + span(r, 0.1, 0.5) * crack))])


@MODELS("power down")
def power_down(r: Rng, t: Wave) -> Wave:
    u = axis(t[-1] * r.uniform(0.45, 0.95))
    p = u / u[-1]
    hz = span(r, 200, 1500) * span(r, 0.04, 0.2) ** (p ** span(r, 0.6, 1.5))
    x = buzz(r, hz, r.uniform(0.8, 2)) + r.random() * sine(phase(hz * r.uniform(1.4, 4)))
    return place(t, [(0.05, x * (1 - p) * (1 + 0.6 * r.random() * sine(phase(hz / 25))))])


@MODELS("failure jingle")
def failure_jingle(r: Rng, t: Wave) -> Wave:
    step, hz, count, slope = span(r, 0.14, 0.42), span(r, 220, 700), r.integers(3, 6), r.uniform(0.9, 2)
    fall, even, events = r.integers(1, 4), r.choice([0, 1]), []
    for i in range(count):
        last = i == count - 1
        u = axis(step * (3 if last else 0.9))
        pitch = hz * 2 ** (-i * fall / 12) * (1 + last * (0.02 * sine(6 * u) - 0.05 * u))
        events.append((0.05 + i * step, buzz(r, pitch, slope, even, 0) * held(u, 0.01, u[-1] / 2)))
    return place(t, events)


@MODELS("game jump")
def game_jump(r: Rng, t: Wave) -> Wave:
    u = axis(span(r, 0.12, 0.35))
    x = buzz(r, span(r, 150, 500) * span(r, 1.8, 4) ** (u / u[-1]), r.uniform(1, 2), r.choice([0, 1]), 0.1)
    return repeat(r, t, beats(r, t, span(r, 0.7, 4), 0.2), x * held(u, 0.003, u[-1] * 0.7))


@MODELS("game pickup")
def game_pickup(r: Rng, t: Wave) -> Wave:
    u, step = axis(span(r, 0.25, 0.6)), span(r, 0.04, 0.09)
    notes = np.cumsum(np.r_[0, r.choice([3, 4, 5, 7], r.integers(1, 4))])
    hz = span(r, 600, 1300) * 2 ** (notes[np.minimum((u / step).astype(int), len(notes) - 1)] / 12)
    x = buzz(r, hz, r.uniform(1, 2.5), 0, 0.1) * (1 - u / u[-1]) ** 2
    return repeat(r, t, beats(r, t, span(r, 0.7, 4), 0.2), x)
