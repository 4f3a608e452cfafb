"""What a worker does for the speech pass. It is pure and picklable, so it runs alike on any worker."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.errors import AudioError
from eargrep.indexing.analyse import ensure_unchanged
from eargrep.indexing.meanings import embed_texts
from eargrep.models.trunk import RATE
from eargrep.speech.plan import Stretch
from eargrep.speech.recogniser import Recogniser, Window, recogniser
from eargrep.store.files import Stamp
from eargrep.text.passage import Word, divide, pack_words

_SHORT_RECORDING = 30.0
"""Up to this many seconds, care costs little, and a word that is missed is unlikely to be said again."""


@dataclass(frozen=True)
class Job:
    """The stretches of one part of a recording: the unit in which work is saved."""

    recording: int
    part: int
    source: Source
    stamp: Stamp
    language: str
    stretches: list[Stretch]

    @property
    def seconds(self) -> float:
        return sum(stretch.own.duration for stretch in self.stretches)


@dataclass(frozen=True)
class Transcribed:
    passages: list[list[Word]]
    vectors: np.ndarray
    language: str | None
    """The one that most of it is in."""


def transcribe(jobs: list[Job], model: str, text_model: str) -> list[Transcribed | Exception]:
    """Jobs come together only for speed: the result of each is what it would be alone."""
    listener = recogniser(model)
    prepared: list[list[Window] | Exception] = []
    for group, job in enumerate(jobs):
        try:
            prepared.append([_window(listener, job, stretch, group) for stretch in job.stretches])
            ensure_unchanged(job.source.path, job.stamp)
        except (AudioError, OSError) as error:
            prepared[group:] = [error]
    listener.recognise([window for windows in prepared if isinstance(windows, list) for window in windows])
    return [_result(windows, text_model) if isinstance(windows, list) else windows for windows in prepared]


def _window(listener: Recogniser, job: Job, stretch: Stretch, group: int) -> Window:
    with decode.Decoder(job.source) as decoder:
        mono = np.concatenate([np.zeros(0, np.float32), *decoder.chunks(stretch.heard, 2.0)])
        mono = decode.resample(mono, decoder.rate, RATE)
    return listener.window(mono, stretch, job.language, group, hurried=job.source.duration > _SHORT_RECORDING)


def _result(windows: list[Window], text_model: str) -> Transcribed:
    passages = divide([word for window in windows for word in window.words])
    texts = [pack_words(passage)[0] for passage in passages]
    languages = Counter(window.language for window in windows for _word in window.words)
    vectors = embed_texts(text_model, texts) if texts else np.zeros((0, 0), np.int8)
    return Transcribed(passages, vectors, max(languages, key=languages.__getitem__, default=None))
