"""The trunk: the first layers of Whisper's encoder, which hear everyday sound, music and words alike."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from eargrep.audio.spectrogram import mel_filters, power_spectra
from eargrep.models import hub
from eargrep.models.runtime import Network
from eargrep.timeline import Grid

TRUNK_MODEL = "openai/whisper-base"
RATE = 16_000
WIDTH = 512
FRAMES = Grid(0.04)
CELLS = Grid(1.0)
FRAMES_PER_CELL = 25
CHUNK_SECONDS = 5.0
"""The trunk hears this much at a time."""
SILENT_POWER = 1e-12

_LAYERS = 3
_MEL_HOP = 160
_MELS_PER_FRAME = 4
_AUDIBLE_RANGE = 1e-5  # Frames 50 dB under the chunk's loudest are skipped: they cost time and say nothing.


def mel_power(mono: np.ndarray, bands: int = 80) -> np.ndarray:
    """Whisper's mel spectrogram of 16 kHz audio before the logarithm: [10 ms steps, bands]."""
    return np.asarray(power_spectra(mono, 400, _MEL_HOP)[:-1] @ mel_filters(RATE, 400, bands, 0, RATE / 2))


def log_mel(power: np.ndarray) -> np.ndarray:
    """Whisper's input, [1, bands, steps], scaled as if its peak were that of normal speech."""
    decades = np.log10(np.maximum(power / max(power.max(), 1e-30), 1e-8))
    return np.ascontiguousarray((decades / 4 + 1.3).T[None], np.float32)


def salience(power: np.ndarray) -> np.ndarray:
    """How much each frame counts towards a summary: louder ones count more."""
    return np.asarray(np.where(power > SILENT_POWER, power, 0) ** 0.25)


@dataclass(frozen=True)
class Hearing:
    """The trunk's response to one chunk."""

    power: np.ndarray
    """Mean square of each frame; zero where it was skipped as silent."""
    states: np.ndarray
    """[stem and each layer, frames that weren't skipped, WIDTH]."""

    def cells(self) -> np.ndarray:
        """Each second summarised: the mean and deviation of every layer, and how fast the first changes."""
        heard = np.flatnonzero(self.power)
        weights = np.zeros((math.ceil(len(self.power) / FRAMES_PER_CELL), len(heard)), np.float32)
        weights[heard // FRAMES_PER_CELL, np.arange(len(heard))] = salience(self.power[heard])
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-20)
        mean = weights @ self.states
        deviation = np.sqrt(np.maximum(weights @ self.states**2 - mean**2, 0))
        change = weights @ np.abs(np.diff(self.states[1], axis=0, prepend=self.states[1, :1]))
        # Spreads are skewed: their roots suit a linear reduction better.
        return np.concatenate([*mean, *np.sqrt(deviation), np.sqrt(change)], axis=1)


class Trunk:
    def __init__(self) -> None:
        self._network = Network(prepare() / "trunk.onnx")

    def hear(self, mono: np.ndarray) -> Hearing:
        """Run on a chunk of 16 kHz audio, of at most 30 s. Its loudness makes no difference."""
        frame_length = _MEL_HOP * _MELS_PER_FRAME
        mono = np.pad(mono, (0, -len(mono) % frame_length if len(mono) else frame_length))
        power = np.square(mono).reshape(-1, frame_length).mean(axis=1)
        audible = power > max(power.max() * _AUDIBLE_RANGE, SILENT_POWER)
        if not audible.any():
            return Hearing(np.zeros_like(power), np.zeros((_LAYERS + 1, 0, WIDTH), np.float32))
        # One quiet frame on each side keeps attacks and endings audible as such.
        kept = np.convolve(audible, [1, 1, 1])[1:-1] > 0
        mel = mel_power(mono).reshape(len(power), _MELS_PER_FRAME, -1)[kept]
        states = self._network(mel=log_mel(mel.reshape(-1, mel.shape[2])))
        return Hearing(np.where(kept, np.maximum(power, 2 * SILENT_POWER), 0), np.concatenate(states))


def prepare() -> Path:
    """Download and convert the trunk if that hasn't been done, and give its folder."""

    def convert(folder: Path) -> None:
        from eargrep.models.whisper_graph import build_encoder

        build_encoder(TRUNK_MODEL, folder / "trunk.onnx", layers=_LAYERS, halve_rate=True)

    return hub.converted(TRUNK_MODEL, "trunk1", convert)


@cache
def trunk() -> Trunk:
    return Trunk()
