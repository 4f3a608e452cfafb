"""CLAP as a sound model: it hears the audio itself, and takes any text as a label."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from eargrep.audio.source import Source
from eargrep.errors import ModelError
from eargrep.features import Features
from eargrep.layer.vocabulary import vocabulary
from eargrep.models import hub
from eargrep.progress import Progress, on_all_cores
from eargrep.sound.clap_networks import RATE, WINDOW_SECONDS, Networks, fetch
from eargrep.timeline import Segment
from eargrep.vectors import softmax

DEFAULT_CLAP = "Xenova/clap-htsat-unfused"
KNOWN_SOUNDS = {path.stem.replace("-", " "): path for path in sorted(Path(__file__).with_name("known").glob("*.opus"))}
"""A few clear recordings, by what they hold."""

_RECIPE = "clap1"  # Change it whenever the audio vectors would change.
_PROMPT = "This is a sound of {}."
_CLEAR_SHARE = 0.7
_SCALES = np.geomspace(10, 100, 50)  # CLAP's training holds its own scale to 100 at most.
_SCRAP_SECONDS = 0.25


class Clap:
    needs_audio = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.networks = Networks(name)
        self.embed_text = lru_cache(256)(self._embed_text)

    @cached_property
    def identity(self) -> str:
        return f"{_RECIPE}/{self._prepared['audio_digest']}"

    @cached_property
    def labels_identity(self) -> str:
        return hashlib.sha256(self.labels[0].tobytes()).hexdigest()[:12]

    @cached_property
    def size(self) -> int:
        return int(self.labels[0].shape[1])

    @cached_property
    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        matrix = self._prepared["labels"] * self._prepared["scale"]
        return matrix, np.zeros(len(matrix), np.float32)

    @property
    def known_vectors(self) -> np.ndarray:
        """Those of KNOWN_SOUNDS."""
        return self._prepared["known"]

    def embed_windows(self, features: Features, source: Source) -> tuple[np.ndarray, np.ndarray]:
        heard = [
            ((span.start, span.end), self.networks.embed_audio(mono))
            for span, mono in _windows(source, features.span)
            if features.during(span).levels.any()
        ]
        if not heard:
            return np.zeros((0, 2), np.float32), np.zeros((0, 0), np.float32)
        spans, vectors = zip(*heard, strict=True)
        return np.array(spans, np.float32), np.array(vectors)

    def _embed_text(self, text: str) -> tuple[np.ndarray, float]:
        return self.networks.embed_text(_PROMPT.format(text)) * self._prepared["scale"], 0.0

    def prepare(self, progress: Progress) -> Path:
        """Download it, embed the vocabulary and calibrate it, unless that is cached. Gives the cache's folder."""
        paths = fetch(self.name)
        prompts = [_PROMPT.format(label.name) for label in vocabulary().semantic]
        stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)]
        inputs = hashlib.sha256(repr((stamps, prompts, list(KNOWN_SOUNDS))).encode()).hexdigest()[:8]

        def convert(folder: Path) -> None:
            progress.begin("Preparing the sound model, once", len(prompts))
            known = np.array([self.networks.embed_audio(mono) for mono in known_audio()])
            labels = self._embed_all(prompts, progress)
            progress.end()
            if known.shape[1:] != labels.shape[1:]:
                raise ModelError(f"the audio and text networks of {self.name} give vectors of different sizes")
            with paths[0].open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
            scale = calibrate(known @ labels.T)
            np.savez(folder / "prepared.npz", labels=labels, known=known, scale=scale, audio_digest=digest)

        return hub.converted(self.name, f"{_RECIPE}-{inputs}", convert)

    @cached_property
    def _prepared(self) -> dict[str, np.ndarray]:
        with np.load(self.prepare(Progress()) / "prepared.npz") as arrays:
            return dict(arrays)

    def _embed_all(self, texts: list[str], progress: Progress) -> np.ndarray:
        first = self.networks.embed_text(texts[0])  # Alone, so that the network is loaded just once.
        return np.array([first, *on_all_cores(self.networks.embed_text, texts[1:], progress)])


def calibrate(cosines: np.ndarray) -> np.float32:
    """The scale at which a clear sound's best label takes most of the layer, from [sounds, labels].

    The exports leave out CLAP's own temperature, which in any case suits captions and not a vocabulary.
    """
    top_shares = softmax(_SCALES[:, None, None] * cosines).max(axis=2).mean(axis=1)
    return np.float32(np.interp(_CLEAR_SHARE, top_shares, _SCALES))


def known_audio() -> list[np.ndarray]:
    return [next(_windows(Source(str(path)), Segment(0, WINDOW_SECONDS)))[1] for path in KNOWN_SOUNDS.values()]


def _windows(source: Source, span: Segment) -> Iterator[tuple[Segment, np.ndarray]]:
    """Windows end to end, and their audio. The last reaches back, to be of full length too."""
    from eargrep.audio.decode import Decoder, resample

    with Decoder(source) as decoder:
        before = np.zeros(0, np.float32)
        end = span.start
        for chunk in decoder.chunks(span, WINDOW_SECONDS):
            seconds = len(chunk) / decoder.rate
            if len(before) and seconds < _SCRAP_SECONDS:
                return
            end += seconds
            mono = np.concatenate([before[len(chunk) :], chunk])
            yield Segment(end - len(mono) / decoder.rate, end).within(span), resample(mono, decoder.rate, RATE)
            before = chunk


@cache
def clap(name: str) -> Clap:
    """`name` is a hub id or a folder's absolute path. Nothing is loaded until it is needed."""
    return Clap(name)
