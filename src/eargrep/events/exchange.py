"""The file that a detector is exported to: its examples, its settings and its fitted arrays."""

import os
import re
from dataclasses import dataclass

import numpy as np

from eargrep.audio.decode import MIN_RATE
from eargrep.errors import InputError, cause_of
from eargrep.events import cascade, decoder, packing, svm
from eargrep.events.background import stock
from eargrep.events.candidates import PARTS, PLANES
from eargrep.events.clips import CONTEXT_SECONDS, MAX_CLIP_RATE, MAX_CLIPS, MAX_SECONDS, Clip
from eargrep.events.model import Model, made_with
from eargrep.events.report import TeachReport
from eargrep.events.settings import Settings
from eargrep.events.sheet import Sheet, Stretch
from eargrep.timeline import Segment

FORMAT = 1


@dataclass(frozen=True)
class Bundle:
    format: int
    settings: Settings
    report: TeachReport
    clips: list[Clip]
    model: np.ndarray
    """The bytes of the packed models, which another release may be unable to use."""


def write(path: str, bundle: Bundle) -> None:
    """Over an earlier export, but never over anything else."""
    if os.path.lexists(path) and (not os.path.isfile(path) or os.path.getsize(path)):
        try:
            read(path)
        except InputError as error:
            raise InputError(f"{path} exists and isn't an exported detector: choose another name") from error
    data = packing.pack(bundle, compress=True)
    try:
        with open(path, "wb") as file:
            file.write(data)
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from error


def read(path: str) -> Bundle:
    try:
        if not os.path.isfile(path):
            raise packing.PackingError("it isn't a file" if os.path.exists(path) else "there is no such file")
        if os.path.getsize(path) > packing.MAX_BYTES:
            raise packing.PackingError(f"it is larger than {packing.MAX_BYTES >> 30} GB")
        with open(path, "rb") as file:
            bundle = packing.unpack(file.read(), Bundle)
        if bundle.format != FORMAT:
            raise packing.PackingError(f"it has format {bundle.format}, from another release of eargrep")
        if len(bundle.clips) > MAX_CLIPS or not all(map(_is_sound, bundle.clips)):
            raise packing.PackingError("its examples are damaged")
        if not any(clip.positive for clip in bundle.clips):
            raise packing.PackingError("it holds no examples")
    except (packing.PackingError, OSError) as error:
        raise InputError(f"can't import {path} as a detector: {cause_of(error)}") from error
    return bundle


def usable_models(bundle: Bundle) -> list[Model]:
    """The fitted models, if they are of this release and run."""
    try:
        models = packing.unpack(bundle.model.tobytes(), list[Model])
        return models if len(models) <= 2 and all(map(_runs, models)) else []
    except (ValueError, IndexError, AttributeError):
        return []


def _runs(model: Model) -> bool:
    target, keys = model.target, model.key_events
    candidates = [model.screen.candidate, model.likenesses.candidate, *(key.candidate for key in keys)]
    if not (
        model.made_with == made_with()
        and target.kind in ("event", "sound", "genre")
        and (4 <= target.window <= 100 and 0 < target.bands <= 40 and 0 < model.threshold <= 10)
        and 0 < len(keys) <= 20
        and all(key.kernel in (*svm.KERNELS, svm.MATCHED) and key.share > 0 for key in keys)
        and all(one.plane in PLANES and one.part in PARTS and 0 < one.cells <= 16 for one in candidates)
        and model.likenesses.reach.shape == (len(model.likenesses.vectors), 2)
    ):
        return False
    features = stock().features.during(Segment(0, 5))
    sheet = Sheet([Stretch(features, lambda _: (np.ones(800, np.float32), 8000))], target.window, target.bands)
    decoder.decode(model, sheet, cascade.observe(model, sheet, exhaustive=True))
    model.likenesses.nearest_reach(sheet, sheet.starts)
    if model.neighbours:
        model.neighbours.reconsider(sheet, sheet.starts, np.ones(1))
    return True


def _is_sound(clip: Clip) -> bool:
    if clip.samples.ndim != 1 or clip.samples.dtype != "<i2" or not MIN_RATE <= clip.rate <= MAX_CLIP_RATE:
        return False
    if not re.fullmatch("[0-9a-f]{32}", clip.digest):
        return False
    seconds = len(clip.samples) / clip.rate
    fits = 0 <= clip.inside.start < clip.inside.end <= seconds + 1e-3 <= MAX_SECONDS + 2 * CONTEXT_SECONDS + 1
    return fits and 0 <= clip.span.start < clip.span.end < 1e9 and bool(clip.samples.any()) and "\0" not in clip.path
