"""Which sound model a library gets, and what the choice costs."""

import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from eargrep.audio.container import open_container
from eargrep.errors import AudioError, ModelError
from eargrep.layer.audio import HEARD_SHARE, probabilities, summarise, with_direct
from eargrep.layer.text import place
from eargrep.listening import features_of
from eargrep.models import hub
from eargrep.models.trunk import CHUNK_SECONDS
from eargrep.progress import Progress
from eargrep.sound.builtin import builtin
from eargrep.sound.clap import DEFAULT_CLAP, KNOWN_SOUNDS, Clap, clap, known_audio
from eargrep.sound.clap_networks import RATE, WINDOW_SECONDS, files_of
from eargrep.sound.model import SoundModel

ABSENT_SOUND = "helicopter"
REMEMBER_DAYS = 7
LONG_RUN_SECONDS = 120
_HUB_TIMEOUT = 2.0
_SAMPLED_FILES = 40
_SLOW_WINDOW = 0.5  # A run that would be short even at this many seconds a window isn't worth timing.


class _UnreachableError(ModelError):
    """The hub gave no answer. That may soon change, so it isn't remembered."""


def choose(name: str, progress: Progress) -> SoundModel:
    """`auto` for a new library, `clap`, a hub id or a folder."""
    if name == "auto":
        return _best_available(progress)
    model = clap(DEFAULT_CLAP if name == "clap" else hub.canonical(name))
    model.prepare(progress)
    if fault := check(model):
        progress.note(f"The sound model {model.name} fails a quick check ({fault}), so expect poor results")
    elif model.name == DEFAULT_CLAP:
        _refusal().unlink(missing_ok=True)
    return model


def check(model: Clap) -> str | None:
    """What is wrong, unless each known sound is found at the default threshold and an absent one isn't."""
    for index, text in enumerate(KNOWN_SOUNDS):
        if _shares(model, text)[index] < HEARD_SHARE:
            return f"it doesn't find {text!r}"
    if _shares(model, ABSENT_SOUND).max() >= HEARD_SHARE:
        return f"it finds {ABSENT_SOUND!r} where there is none"
    return None


def _shares(model: Clap, text: str) -> np.ndarray:
    vectors, (row, bias) = model.known_vectors, model.embed_text(text)
    by_labels = probabilities(vectors, model.labels) @ place(text).relevance
    return with_direct(by_labels, vectors @ row + bias - summarise(vectors, model.labels)["normaliser"])


def _best_available(progress: Progress) -> SoundModel:
    memo = _refusal()
    if memo.exists() and 0 <= time.time() - memo.stat().st_mtime < REMEMBER_DAYS * 86400:
        cause = memo.read_text(encoding="utf-8")
    else:
        try:
            return _checked_clap(progress)
        except ModelError as error:
            cause = str(error)
            if not isinstance(error, _UnreachableError):
                memo.parent.mkdir(parents=True, exist_ok=True)
                memo.write_text(cause, encoding="utf-8")
    progress.note(f"Using the built-in sound model, since {cause}. `--sound-model clap` tries again")
    return builtin()


def _refusal() -> Path:
    return hub.cache_folder() / "clap-refused.txt"


def _checked_clap(progress: Progress) -> Clap:
    from huggingface_hub import try_to_load_from_cache

    for filename in files_of(DEFAULT_CLAP):
        if not isinstance(try_to_load_from_cache(DEFAULT_CLAP, filename), str):
            _ask_hub(filename)
            progress.note("Downloading CLAP, the sound model, once. `--sound-model builtin` does without it")
            break
    model = clap(DEFAULT_CLAP)
    model.prepare(progress)
    if fault := check(model):
        raise ModelError(f"CLAP fails a quick check ({fault})")
    return model


def _ask_hub(filename: str) -> None:
    """One brief request: a download would go on retrying."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(DEFAULT_CLAP, filename), timeout=_HUB_TIMEOUT)
    except HfHubHTTPError as error:
        status = error.response.status_code
        kind = _UnreachableError if status >= 500 or status == 429 else ModelError
        raise kind(f"the model hub doesn't serve CLAP (HTTP {status})") from error
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        raise _UnreachableError("the model hub can't be reached for CLAP") from error


def warn_of_long_run(model: SoundModel, paths: list[str], workers: int, progress: Progress) -> None:
    """Say how long each model would take, from the lengths of some of the files and a trial of each."""
    if not isinstance(model, Clap) or not paths:
        return
    durations = np.array([_duration(path) for path in random.Random(0).sample(paths, min(len(paths), _SAMPLED_FILES))])
    per_worker = len(paths) / len(durations) / workers
    windows = np.ceil(durations / WINDOW_SECONDS).sum() * per_worker
    if windows * _SLOW_WINDOW < LONG_RUN_SECONDS:
        return
    mono = np.resize(np.concatenate(known_audio()), round(CHUNK_SECONDS * RATE))
    by_trunk = durations.sum() * per_worker / CHUNK_SECONDS * _seconds(lambda: features_of(mono, RATE))
    by_clap = by_trunk + windows * _seconds(lambda: model.networks.embed_audio(mono))
    if by_clap >= LONG_RUN_SECONDS:
        progress.note(
            f"Listening will take about {_roughly(by_clap)} with CLAP, and would take {_roughly(by_trunk)} "
            "with `--sound-model builtin`. You can stop, and switch or go on later"
        )


def _duration(path: str) -> float:
    with suppress(AudioError, OSError), open_container(path) as container:  # The indexer will say what is wrong.
        return max(container.duration or 0, 0) / 1e6
    return 0.0


def _seconds(work: Callable[[], object]) -> float:
    work()  # The first run loads the network.
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _roughly(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds >= 5400 else f"{math.ceil(seconds / 60)} min"
