"""Kills the indexer at random moments, and checks that the library ends up as after one clean run."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import COMMAND, command_seconds, parser, report
from eargrep import Library

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import SAMPLES, contents, scene, start, write


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--kills", type=int, default=100)
    options = arguments.parse_args()
    audio, clean, killed = (options.work / name for name in ("kills", "clean.eargrep", "killed.eargrep"))
    for folder in (audio, clean, killed):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(SAMPLES, audio)
    write(audio / "long.flac", scene(250, [(100, SAMPLES / "memo_004.m4a")], noise=0))
    command = [*COMMAND, "index", audio, "--library", killed]
    whole = command_seconds("index", audio, "--library", clean)
    expected = contents(clean)

    rng, kills, rounds, same = np.random.default_rng(0), 0, 0, 0
    while kills < options.kills or killed.exists():
        process = start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            assert process.wait(rng.uniform(0.2, whole * 0.9) if kills < options.kills else None) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            kills += 1
            with Library(killed) as library:
                library.search("dog")
            continue
        with Library(killed) as library, Library(clean) as reference:
            searches = [
                [(hit.path, hit.span, hit.score) for query in ("dog", "said:hold") for hit in each.search(query)]
                for each in (library, reference)
            ]
        rounds += 1
        same += contents(killed) == expected and searches[0] == searches[1]
        shutil.rmtree(killed)
    report(f"libraries equal to a clean run's, after {kills} kills in all", f"{same} of {rounds}")

    process = start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    time.sleep(whole * 0.4)
    began = time.perf_counter()
    os.killpg(process.pid, signal.SIGINT)
    process.wait()
    report("from Ctrl-C to exit, s", time.perf_counter() - began)


if __name__ == "__main__":
    main()
