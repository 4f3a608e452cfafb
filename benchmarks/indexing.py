"""Indexing speed beside CLAP's audio tower and the bare trunk, with memory and library size."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import numpy as np
import psutil
import soundfile

from benchmarks.common import COMMAND, load, parser, report, seconds
from eargrep import Library
from eargrep.models.trunk import RATE, trunk


def index(audio: Path, library: Path) -> tuple[float, float]:
    """The whole process's seconds, and the peak MB of it and its workers together."""
    shutil.rmtree(library, ignore_errors=True)
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*COMMAND, "index", audio, "--speech", "never", "--library", library], stdout=subprocess.DEVNULL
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
    chunks = list(samples[: len(samples) // (5 * RATE) * 5 * RATE].reshape(-1, 5 * RATE)[:60])
    trunk().hear(chunks[0])
    with ThreadPoolExecutor(cpu_count()) as pool:
        return 5 * len(chunks) / seconds(lambda: list(pool.map(trunk().hear, chunks)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=int, default=30, help="the length of the long recordings")
    arguments.add_argument("--one-shots", type=int, default=2000)
    options = arguments.parse_args()
    library = options.work / "timed.eargrep"
    options.work.mkdir(parents=True, exist_ok=True)
    report(
        "--help, s",
        min(seconds(lambda: subprocess.run([*COMMAND, "--help"], capture_output=True, check=True)) for _ in range(5)),
    )
    report(
        "  of which Python's own start",
        min(seconds(lambda: subprocess.run([sys.executable, "-c", ""], check=True)) for _ in range(5)),
    )

    clips = options.data / "esc50/audio"
    ours, clap = len(list(clips.iterdir())) / index(clips, library)[0], clap_clips_per_second()
    report("ESC-50's 5 s clips, whole process, files a second", ours)
    report("CLAP's audio tower in transformers, clips a second", clap)
    report("  ratio", ours / clap)

    music = np.concatenate([load(path, 44_100) for path in sorted((options.data / "gtzan").rglob("*.opus"))[::5]])
    bare = trunk_speed(np.concatenate([load(path) for path in sorted((options.data / "gtzan").rglob("*.opus"))[::10]]))
    report("the bare trunk on all cores, times real time", bare)
    for suffix in ("wav", "flac", "mp3"):
        path = options.work / f"long{options.minutes}.{suffix}"
        if not path.exists():
            with soundfile.SoundFile(path, "w", 44_100, 2) as file:
                for second in range(options.minutes * 60):
                    block = music[second * 44_100 % (len(music) - 44_100) :][:44_100] * 0.5
                    file.write(np.column_stack([block, block[::-1] * 0.1 + block]))
        took, peak = index(path, library)
        report(f"{options.minutes} minutes of stereo {suffix.upper()}, times real time", options.minutes * 60 / took)
        report("  share of the bare trunk's speed", options.minutes * 60 / took / bare)
        report("  peak memory of all processes, MB", peak)
    with Library(library) as opened:
        report("library, MB an hour", opened.status().bytes / 1e6 / (options.minutes / 60))

    shots = options.work / f"one-shots{options.one_shots}"
    shots.mkdir(exist_ok=True)
    for shot in range(options.one_shots):
        soundfile.write(
            shots / f"hit_{shot:05}.wav", music[shot * 997 :][:13_230] * np.linspace(1, 0, 13_230) ** 2, 44_100
        )
    report(f"{options.one_shots:,} one-shots of 0.3 s, files a second", options.one_shots / index(shots, library)[0])
    with Library(library) as opened:
        budget = options.one_shots * (4000 + 0.3 * 20e6 / 3600)
        report("  library size over its budget of 20 MB an hour and 4 kB a file", opened.status().bytes / budget)


if __name__ == "__main__":
    main()
