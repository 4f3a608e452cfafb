"""CLAP's two networks, run from their ONNX exports. Each is loaded when it is first used."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eargrep.audio.spectrogram import mel_filters, power_spectra
from eargrep.errors import ModelError
from eargrep.models import hub
from eargrep.models.runtime import Network
from eargrep.vectors import unit

RATE = 48_000
WINDOW_SECONDS = 10.0
_FFT, _HOP, _BANDS, _LOW, _HIGH = 1024, 480, 64, 50, 14_000
_MAX_TOKENS = 77


def log_mel(mono: np.ndarray) -> np.ndarray:
    """The input for up to 10 s at 48 kHz, [1, 1, steps, bands]. A shorter clip is repeated, as in training."""
    length = round(WINDOW_SECONDS * RATE)
    tiled = np.tile(mono[:length], max(1, length // max(len(mono), 1)))
    power = power_spectra(np.pad(tiled, (0, length - len(tiled))), _FFT, _HOP)
    mel = power @ mel_filters(RATE, _FFT, _BANDS, _LOW, _HIGH)
    return np.asarray(10 * np.log10(np.maximum(mel, 1e-10)), np.float32)[None, None]


def files_of(model: str) -> tuple[str, str, str]:
    """The audio network, the text network and the tokenizer. A folder without int8 twins gives float32 ones."""

    def named(ending: str) -> tuple[str, str, str]:
        return f"onnx/audio_model{ending}.onnx", f"onnx/text_model{ending}.onnx", "tokenizer.json"

    int8 = named("_quantized")
    is_float = os.path.isdir(model) and not all(Path(model, name).is_file() for name in int8[:2])
    return named("") if is_float else int8


def fetch(model: str) -> list[Path]:
    """The paths of `files_of`. They are noted down, since importing the hub's client would slow every search."""

    def note_down(folder: Path) -> None:
        paths = [os.path.abspath(hub.fetch(model, name)) for name in files_of(model)]
        (folder / "paths.json").write_text(json.dumps(paths), encoding="ascii")

    if os.path.isdir(model):
        return [hub.fetch(model, name) for name in files_of(model)]
    if os.path.isabs(model):
        raise ModelError(f"the sound model's folder {model} isn't there: choose a model with --sound-model")
    noted = map(Path, json.loads((hub.converted(model, "paths", note_down) / "paths.json").read_bytes()))
    return [
        path if path.is_file() else hub.fetch(model, name) for path, name in zip(noted, files_of(model), strict=True)
    ]


class Networks:
    """Each takes one item at a time: in a batch, int8 would make an output depend on its neighbours."""

    def __init__(self, model: str) -> None:
        self._model = model

    def embed_audio(self, mono: np.ndarray) -> np.ndarray:
        return self._run(self._audio, "audio_embeds", input_features=log_mel(mono), is_longer=np.zeros((1, 1), bool))

    def embed_text(self, text: str) -> np.ndarray:
        encoded = self._tokenizer.encode(text[: _MAX_TOKENS * 16].encode(errors="replace").decode())
        ids = np.array([encoded.ids], np.int64)
        return self._run(self._text, "text_embeds", input_ids=ids, attention_mask=np.ones_like(ids))

    @cached_property
    def _audio(self) -> Network:
        return Network(fetch(self._model)[0], optimise=True)

    @cached_property
    def _text(self) -> Network:
        # Not optimised: for a search's one query, that takes longer than it saves.
        return Network(fetch(self._model)[1])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        path = fetch(self._model)[2]
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # It raises no class of its own.
            raise ModelError(f"can't load the tokenizer {path}: {error}") from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer

    def _run(self, network: Network, output: str, **offered: np.ndarray) -> np.ndarray:
        """Exports differ in which of the offered inputs they take."""
        try:
            vector = network([output], **{name: offered[name] for name in network.inputs if name in offered})[0][0]
        except Exception as error:  # ONNX Runtime's errors share no base class.
            cause = " ".join(str(error).split())
            raise ModelError(f"{self._model} isn't an unfused CLAP that gives {output}: {cause}") from error
        if not np.isfinite(vector).all():
            raise ModelError(f"{self._model} gives {output} that aren't numbers")
        return unit(vector)
