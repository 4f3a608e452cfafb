"""The speech benchmarks' audio: utterances with what is said in them, and long files joined from them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from eargrep.text.spoken import tokens
from eargrep.timeline import Segment

from .common import load

RATE = 16_000


@dataclass(frozen=True)
class Utterance:
    path: Path
    words: tuple[str, ...]


@dataclass(frozen=True)
class Placed:
    """An utterance in a file that is indexed."""

    path: str
    span: Segment
    words: tuple[str, ...]


def librispeech(data: Path, minutes: float | None, skip: int = 0) -> list[Utterance]:
    """About so many minutes, spread evenly over the speakers, or all of it. Another `skip` gives others."""
    found = []
    for transcript in sorted((data / "librispeech").glob("*/*/*.trans.txt")):
        for line in transcript.read_text().splitlines():
            name, text = line.split(" ", 1)
            found.append(Utterance(transcript.with_name(f"{name}.mp3"), tuple(tokens(text))))
    return found if minutes is None else found[skip :: max(1, round(len(found) * 7.8 / 60 / minutes))]


def festvox(folder: Path, minutes: float | None) -> list[Utterance]:
    """From Debian's festvox-ru, unpacked in `folder`. A plus in its text marks the stress."""
    transcript = next(folder.glob("**/etc/txt.done.data"))
    lines = re.findall(r'\( (\S+) "(.*)" \)', transcript.read_text(encoding="utf-8"))
    wavs = transcript.parent.parent / "wav"
    found = [Utterance(wavs / f"{name}.wav", tuple(tokens(text.replace("+", "")))) for name, text in lines]
    return found if minutes is None else found[-round(minutes * 60 / 9.6) :]


def join(utterances: list[Utterance], folder: Path, files: int, music: list[Path] | None = None) -> list[Placed]:
    """End to end, in so many files. With `music`, one track after another plays at the power of the speech."""
    folder.mkdir(parents=True, exist_ok=True)
    tracks = iter(music or [])
    placed = []
    for number, indices in enumerate(np.array_split(np.arange(len(utterances)), files)):
        path, at = folder / f"{number:02}.flac", 0.0
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            for index in indices:
                samples = load(utterances[index].path)
                if music:
                    track = np.resize(load(next(tracks)), len(samples))
                    samples = (samples + track * samples.std() / track.std()) / 2
                file.write(np.clip(samples, -1, 1))
                placed.append(Placed(str(path), Segment(at, at := at + len(samples) / RATE), utterances[index].words))
    return placed


def splice_keywords(data: Path, folder: Path, each: int) -> list[Placed]:
    """Single words at random times over faint noise. A word is the run within 25 dB of its clip's peak."""
    rng = np.random.default_rng(0)
    spoken = [path for word in sorted((data / "keywords-english").glob("*/")) for path in sorted(word.iterdir())[:each]]
    folder.mkdir(parents=True, exist_ok=True)
    path, pieces, placed, at = folder / "00.flac", [], [], 0
    for index in rng.permutation(len(spoken)):
        samples = load(spoken[index])
        power = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
        floor = max(power.max() * 10**-2.5, 4 * np.percentile(power, 10))
        loud = np.flatnonzero(power >= min(floor, power.max()))
        runs = np.split(
            loud, np.flatnonzero(np.diff(loud) > 15) + 1
        )  # A click or a breath apart from it isn't the word.
        loud = max(runs, key=lambda run: power[run].sum())
        span = Segment(loud[0] / 100, (loud[-1] + 1) / 100).shifted(at / RATE)
        placed.append(Placed(str(path), span, (spoken[index].parent.name,)))
        pieces.append(np.pad(samples * 0.5 / np.abs(samples).max(), (0, round(rng.uniform(0.2, 2) * RATE))))
        at += len(pieces[-1])
    soundfile.write(path, np.concatenate(pieces) + rng.normal(0, 1e-3, at), RATE)
    return placed
