"""Short phrases and sound effects rendered from Debian's General MIDI sound fonts.

The labels are model-labelled from preset names. Rendering needs tinysoundfont; its PyAudio
dependency is only for playback, so `pip install --no-deps tinysoundfont` is enough.
"""

import random
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .debian_sounds import unpack

RATE = 32000
GENERAL_FONTS = ("fluid-soundfont-gm", "musescore-general-soundfont-small", "timgm6mb-soundfont")
EFFECTS_FONT = "fluid-soundfont-gs"
SCALE = (0, 2, 4, 5, 7, 9, 11, 12)

# fmt: off
# Program: label, lowest key of the octave played.
INSTRUMENTS = {
    0: ("piano", 55), 4: ("electric piano", 55), 5: ("electric piano", 60),
    6: ("harpsichord", 55), 9: ("glockenspiel", 79), 10: ("music box", 72),
    11: ("vibraphone", 60), 13: ("xylophone", 72), 16: ("organ", 55), 19: ("organ", 48),
    21: ("accordion", 55), 22: ("harmonica", 60), 24: ("acoustic guitar", 48),
    25: ("acoustic guitar", 52), 27: ("electric guitar", 52), 30: ("electric guitar", 45),
    32: ("double bass", 31), 33: ("bass guitar", 31), 38: ("synth bass", 33),
    40: ("violin", 64), 42: ("cello", 43), 43: ("double bass", 31),
    45: ("plucked strings", 55), 46: ("harp", 58), 47: ("timpani", 40),
    48: ("string section", 53), 52: ("choir", 55), 56: ("trumpet", 60), 57: ("trombone", 46),
    58: ("tuba", 34), 60: ("french horn", 53), 61: ("brass fanfare", 55),
    65: ("saxophone", 56), 66: ("saxophone", 48), 68: ("oboe", 64), 71: ("clarinet", 55),
    73: ("flute", 69), 78: ("whistling", 74), 81: ("synth lead", 60), 89: ("synth pad", 52),
    104: ("sitar", 53), 105: ("banjo", 55), 107: ("plucked strings", 57), 108: ("kalimba", 62),
    109: ("bagpipes", 62), 114: ("steel drum", 60),
}
# Key in the standard drum kit: label.
DRUMS = {
    39: "hand clap", 51: "ride cymbal", 54: "tambourine", 56: "cowbell", 63: "hand drum",
    70: "shaker", 72: "referee whistle", 74: "guiro", 76: "wood block", 81: "triangle",
    83: "sleigh bells",
}
# (Bank, program): label. Bank 0 is General MIDI; the others are its GS variations.
EFFECTS = {
    (0, 122): "sea waves", (0, 123): "songbird", (0, 124): "telephone ring",
    (0, 125): "helicopter", (0, 126): "applause", (1, 122): "rain", (1, 123): "dog bark",
    (1, 124): "telephone ring", (1, 125): "engine start", (1, 126): "laughter",
    (2, 122): "thunder", (2, 123): "horse hooves", (2, 124): "door creak",
    (2, 125): "tyre skid", (2, 126): "scream", (3, 122): "wind", (3, 123): "songbird",
    (3, 124): "door slam", (3, 125): "car passing", (3, 126): "punch", (4, 122): "stream",
    (4, 124): "record scratch", (4, 125): "car crash", (4, 126): "heartbeat",
    (5, 122): "bubbles", (5, 124): "wind chimes", (5, 125): "emergency siren",
    (5, 126): "footsteps hard floor", (6, 125): "train passing", (7, 125): "jet plane",
    (8, 125): "spaceship",
}
# fmt: on

Notes = list[tuple[int, float]]  # key, seconds


def _scores(package: str) -> Iterator[tuple[int, int, str, Notes]]:
    """Yield (bank, program, label, notes) for each clip to render from a font."""
    rng = random.Random(package)
    for (bank, program), label in EFFECTS.items():
        if (bank > 0) == (package == EFFECTS_FONT):
            for key in (58, 61):
                yield bank, program, label, [(key, 4.0)]
    if package == EFFECTS_FONT:
        return
    for program, (label, low) in INSTRUMENTS.items():
        for count, beat in ((3, 0.7), (8, 0.25)):
            notes = [(low + rng.choice(SCALE), beat * rng.choice((1, 2))) for _ in range(count)]
            yield 0, program, label, notes
    for key, label in DRUMS.items():
        yield 128, 0, label, [(key, rng.choice((0.25, 0.5))) for _ in range(5)]


def _load(root: Path) -> tuple[Any, int]:
    import tinysoundfont

    synth = tinysoundfont.Synth(samplerate=RATE)
    return synth, synth.sfload(str(min(root.glob("usr/share/sounds/sf?/*.sf?"))))


def _render(font: tuple[Any, int], bank: int, program: int, notes: Notes, path: Path) -> None:
    synth, font_id = font
    synth.program_select(0, font_id, bank, program, is_drums=bank == 128)
    blocks = []
    for key, seconds in notes:
        synth.noteon(0, key, 100)
        blocks.append(bytes(synth.generate_simple(int(seconds * RATE))))
        synth.noteoff(0, key)
    blocks.append(bytes(synth.generate_simple(RATE // 2)))
    synth.sounds_off(0)
    synth.generate_simple(RATE)  # Let the voices die before the next clip.
    audio = np.frombuffer(b"".join(blocks), np.float32).reshape(-1, 2).mean(axis=1)
    if not audio.any():
        raise ValueError(f"bank {bank}, program {program} is silent: {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    with wave.open(str(partial), "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes((audio / np.abs(audio).max() * 29000).astype("<i2").tobytes())
    partial.rename(path)


def collect(cache: Path) -> list[tuple[Path, str, list[str]]]:
    """Return (audio file, source name, labels) for every clip, rendering those not cached."""
    clips = []
    for package in (*GENERAL_FONTS, EFFECTS_FONT):
        font = None
        for bank, program, label, notes in _scores(package):
            keys = "_".join(str(key) for key, _ in notes)
            path = cache / "rendered" / package / f"{bank}-{program}-{keys}.wav"
            if not path.exists():
                font = font or _load(unpack(package, cache))
                _render(font, bank, program, notes, path)
            clips.append((path, f"deb-{package}", [label]))
    return clips
