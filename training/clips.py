"""The labelled clips that the head is trained on."""

import csv
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from eargrep.audio import decode
from eargrep.models.trunk import RATE
from eargrep.timeline import Segment

# The recordings in samples/, and their twins in other sources, stay out of training.
_SAMPLES = re.compile(
    r"LRBark_[13]|(^|/)Meow\.wav|Door_?Creak\.wav|break_glass|firetruck|scorched3d.*thunder2", re.IGNORECASE
)
_LONGEST = 15.0


@dataclass(frozen=True)
class Clip:
    key: str
    """Names the clip wherever the data folders are, and so seeds its scenes."""
    path: Path
    source: str
    labels: tuple[str, ...]


def shared_clips(data: Path) -> list[Clip]:
    with Path(__file__).with_name("clip_labels.tsv").open(encoding="utf-8") as file:
        labels = dict(list(csv.reader(file, delimiter="\t"))[2:])
    with (data / "training/clips.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] in labels and not _SAMPLES.search(row["original"])]
    names = [row["file"] for row in rows]
    return [Clip(name, data / "training" / name, name.split("/")[0], tuple(labels[name].split("; "))) for name in names]


def debian_clips(cache: Path) -> list[Clip]:
    from . import debian_sounds, sound_fonts

    found = debian_sounds.collect(cache) + sound_fonts.collect(cache)
    return [Clip(path.relative_to(cache).as_posix(), path, source, tuple(labels)) for path, source, labels in found]


@lru_cache(3000)
def samples(clip: Clip) -> np.ndarray:
    """The clip at the trunk's rate, without silence at its ends; from a long one, an excerpt."""
    source = decode.survey(str(clip.path))
    start = source.duration * 0.4 if source.duration > 2 * _LONGEST else 0.0
    channels, rate = decode.read(source, Segment(start, start + _LONGEST))
    mono = decode.resample(decode.downmix(channels), rate, RATE)
    loud = np.flatnonzero(np.abs(mono) > np.abs(mono).max() * 0.003)
    return mono[loud[0] : loud[-1] + 1] / np.abs(mono).max() if len(loud) else mono
