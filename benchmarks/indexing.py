"""Indexing speed beside CLAP's audio tower and the bare trunk, with memory and library size."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path

import numpy as np
import psutil

from benchmarks import indexing_audio
from benchmarks.common import COMMAND, load, parser, report, seconds
from eargrep import Library
from eargrep.models.runtime import Network
from eargrep.models.trunk import RATE, log_mel, mel_power, prepare

_MEASURES = ("start", "clips", "long", "mixed", "one-shots")


def index(audio: Path, library: Path, speech: str = "never") -> tuple[float, float]:
    """The whole process's seconds, and the peak MB of it and its workers together."""
    shutil.rmtree(library, ignore_errors=True)
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*COMMAND, "index", audio, "--speech", speech, "--library", library], stdout=subprocess.DEVNULL
    )
    while True:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            process.wait(0.5)
            return time.perf_counter() - began, peak / 1e6
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            if process.poll() is not None:
                return time.perf_counter() - began, peak / 1e6


def clap_clips_per_second() -> float:
    """The tower alone, at its best batch size: no decoding and no features. Random weights time the same."""
    import torch
    from transformers import ClapAudioConfig, ClapAudioModelWithProjection

    tower = ClapAudioModelWithProjection(ClapAudioConfig()).eval()
    speeds = []
    with torch.inference_mode():
        for batch in (1, 1, 4):
            features = torch.randn(batch, 1, 1001, 64)
            speeds.append(12 / seconds(lambda features=features: [tower(features) for _ in range(12 // len(features))]))
    return max(speeds)


def trunk_speed(samples: np.ndarray) -> float:
    """The network alone, on ready spectrograms."""
    network = Network(prepare() / "trunk.onnx")
    mels = [log_mel(mel_power(chunk)) for chunk in samples[: 60 * 5 * RATE].reshape(-1, 5 * RATE)]
    with ThreadPoolExecutor(cpu_count()) as pool:
        return 5 * len(mels) / seconds(lambda: list(pool.map(lambda mel: network(mel=mel), mels)))


def made(make: Callable[[Path, Path, int], None], data: Path, path: Path, size: int) -> Path:
    if not path.exists():
        make(data, unfinished := path.with_stem(f"partial-{path.stem}"), size)
        unfinished.rename(path)
    return path


def start() -> None:
    for name, command in (
        ("--help, s", [*COMMAND, "--help"]),
        ("  of which Python's own start", [sys.executable, "-c", ""]),
    ):
        report(name, min(seconds(partial(subprocess.run, command, capture_output=True, check=True)) for _ in range(5)))


def clips(data: Path, library: Path) -> None:
    audio = data / "esc50/audio"
    ours, clap = len(list(audio.iterdir())) / index(audio, library)[0], clap_clips_per_second()
    report("ESC-50's 5 s clips, whole process, files a second", ours)
    report("CLAP's audio tower in transformers, clips a second", clap)
    report("  ratio", ours / clap)


def long_files(data: Path, library: Path, minutes: int) -> None:
    excerpt = np.concatenate([load(path) for path in sorted((data / "gtzan").rglob("*.opus"))[::9]])
    bare = max(trunk_speed(excerpt) for _ in range(3))
    report("the bare trunk on all cores, times real time", bare)
    for suffix in ("wav", "flac", "mp3", "mp4"):
        make = indexing_audio.video if suffix == "mp4" else indexing_audio.long_music
        took, peak = index(made(make, data, library.with_name(f"long{minutes}.{suffix}"), minutes), library)
        report(f"{minutes} minutes of stereo {suffix.upper()}, times real time", minutes * 60 / took)
        report("  share of the bare trunk's speed", minutes * 60 / took / bare)
        report("  peak memory of all processes, MB", peak)
    with Library(library) as opened:
        report("library, MB an hour", opened.status().bytes / 1e6 / (minutes / 60))


def mixed(data: Path, library: Path, minutes: int = 15) -> None:
    path = made(indexing_audio.programme, data, library.with_name(f"programme{minutes}.flac"), minutes)
    report(
        f"{minutes} minutes of speech and music, transcribed, times real time",
        minutes * 60 / index(path, library, "auto")[0],
    )


def one_shots(data: Path, library: Path, count: int) -> None:
    folder = made(indexing_audio.one_shots, data, library.with_name(f"named-one-shots{count}"), count)
    report(f"{count:,} one-shots of 0.3 s, files a second", count / index(folder, library, "auto")[0])
    with Library(library) as opened:
        budget = count * (4000 + 0.3 * 20e6 / 3600)
        report("  library size over its budget of 20 MB an hour and 4 kB a file", opened.status().bytes / budget)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=int, default=60, help="the length of the long recordings")
    arguments.add_argument("--one-shots", type=int, default=20_000)
    arguments.add_argument("--only", nargs="+", choices=_MEASURES, default=_MEASURES)
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    places = options.data, options.work / "timed.eargrep"
    if "start" in options.only:
        start()
    if "clips" in options.only:
        clips(*places)
    if "long" in options.only:
        long_files(*places, options.minutes)
    if "mixed" in options.only:
        mixed(*places)
    if "one-shots" in options.only:
        one_shots(*places, options.one_shots)


if __name__ == "__main__":
    main()
