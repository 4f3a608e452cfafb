"""What the benchmarks share. Run one as `python -m benchmarks.NAME --data DIR`."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from eargrep import Library
from eargrep.audio import decode
from eargrep.audio.source import Source

os.environ.setdefault("EARGREP_SOUND_MODEL", "builtin")
COMMAND = [sys.executable, "-m", "eargrep"]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--data", type=lambda path: Path(path).resolve(), required=True, help="the public data folder"
    )
    arguments.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "eargrep-benchmarks"),
        help="where made audio and libraries are kept, so that a second run needn't index again",
    )
    return arguments


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def load(path: Path, rate: int = 16_000) -> np.ndarray:
    samples, own_rate = decode.read(Source(str(path)))
    return decode.resample(decode.downmix(samples), own_rate, rate)


def esc50_library(data: Path, work: Path) -> Library:
    """ESC-50 under its meaningless names. Benchmarks share it, so copy its folder before changing it."""
    library = Library(work / "esc50.eargrep")
    library.index(data / "esc50/audio", speech="never")
    return library


def average_precision(relevant: Sequence[bool], total: int) -> float:
    """Of a ranking, given how many relevant items there are in all."""
    hits = np.asarray(relevant, bool)
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].sum() / total)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command_seconds(*arguments: object) -> float:
    """The wall time of `eargrep` as a new process."""
    began = time.perf_counter()
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - began


def report(measure: str, value: object) -> None:
    print(f"{measure:<72} {value:.3f}" if isinstance(value, float) else f"{measure:<72} {value}", flush=True)
