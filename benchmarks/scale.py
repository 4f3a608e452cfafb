"""Speed and size on large libraries.

No audio that long is at hand, so the library is filled with ESC-50's real stored rows, their vectors
perturbed: ten windows to a file, and a name made of the vocabulary's words on every other file.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import COMMAND, command_seconds, esc50_library, parser, report, seconds
from eargrep import Library
from eargrep.audio.source import Source
from eargrep.features import Windows
from eargrep.layer.audio import probabilities
from eargrep.layer.text import place
from eargrep.layer.vocabulary import vocabulary
from eargrep.progress import Progress
from eargrep.search.evidence import Context
from eargrep.search.sound import label_share
from eargrep.store import files, places, recordings
from eargrep.store.database import Database
from eargrep.store.view import View
from eargrep.vectors import best, pack, unit

WINDOWS_PER_FILE = 10
QUERIES = [
    "dog barking", "a storm far away", "kaboom", "creaky wooden door -knock", "water path:0007", "engine duration:10..",
    "category:animals", "feel:eerie", "children shouting channels:1 rate:44100..", "tick tock", "heavy rain on a roof",
    "crowd", "a small bell", "glass", "people laughing", "footsteps", "vintage typewriter", "wind -rain", "chainsaw",
]  # fmt: skip
FILE_STAMP = 1_600_000_000


def fill(source: Path, folder: Path, audio: Path, count: int) -> None:
    """Rows for `count` files, which lie in `audio` as empty stand-ins for the refresh to stat."""
    db = Database(shutil.copytree(source, folder))
    rng = np.random.default_rng(0)
    with db.reading():
        real = {name: np.array(column) for name, column in View(db).windows.items()}
        meanings = [word for label in vocabulary().semantic for word in label.words]
    starts = np.arange(WINDOWS_PER_FILE) * 2.0
    spans = np.column_stack([starts, starts + 5])
    with db.writing():
        places.add(db, "roots", [str(audio)])
        for index in range(count):
            name = f"{meanings[index // 2 % len(meanings)]} {index}" if index % 2 else f"{index:08x}"
            path = audio / f"{index // 1000:04}/{name.replace('/', ' ')}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            os.utime(path, (FILE_STAMP, FILE_STAMP))
            rows = rng.integers(len(real["scale"]), size=WINDOWS_PER_FILE)
            vectors = pack(unit(real["vector"][rows]) + rng.normal(0, 0.025, (len(rows), real["vector"].shape[1])))
            recording = recordings.find_or_add(db, index.to_bytes(16), Source("", 48_000, 1, 23.0))
            recordings.save_windows(db, recording, 0, Windows(spans, vectors, real["acoustics"][rows]))
            sql = "UPDATE recordings SET part_count = 1, analysed = 1, sequence = ? WHERE id = ?"
            db.execute(sql, db.count("sequence"), recording)
            file = files.save(db, str(path), files.Stamp.of(path.stat()), recording, None)
            files.save_details(db, file, str(path), files.Details([path.parent.name]))
    db.close()


def exact_recall(library: Library) -> float:
    """Of the ten best windows by an exact scan of every label, the share that the index puts in its ten best."""
    db = Database(library.folder)
    with db.reading():
        view = View(db)
        queries = ["dog barking", "a storm far away", "kaboom", "tick tock", "a small bell", "people laughing"]
        relevance = np.array([place(query).relevance for query in queries]).T
        vectors = view.windows["vector"]
        shares = np.concatenate(
            [
                probabilities(vectors[first : first + 20_000], view.sound_model.labels) @ relevance
                for first in range(0, len(vectors), 20_000)
            ]
        )
        found = []
        for query, share in zip(queries, shares.T, strict=True):
            ours = label_share(Context(view, view.exists, 0.5, 10, Progress(), []), place(query).relevance)
            found.append(np.isin(best(share, 10), best(ours, 10)).mean())
    db.close()
    return float(np.mean(found))


def bare_scan() -> float:
    vectors = np.random.default_rng(0).random((1_000_000, 256), np.float32)
    return min(seconds(lambda: best(vectors @ vectors[0], 100)) for _ in range(7))


def new_process(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    began = time.perf_counter()
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = subprocess.run(
        [sys.executable, "-c", script, *COMMAND, *map(str, arguments)], capture_output=True, check=True
    )
    return time.perf_counter() - began, int(peak.stdout) / 1024


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--windows", type=int, nargs="+", default=[100_000, 1_000_000])
    options = arguments.parse_args()
    esc50_library(options.data, options.work).close()
    scan = bare_scan()
    report("bare float32 scan of a million vectors, ms", scan * 1000)

    for count in options.windows:
        folder, audio = options.work / f"scale{count}.eargrep", options.work / f"scale{count}"
        if not folder.exists():
            fill(options.work / "esc50.eargrep", folder, audio, count // WINDOWS_PER_FILE)
        with Library(folder) as library:
            library.index(audio, speech="never")
            queries = [*QUERIES, f'like:"{next((options.data / "esc50/audio").iterdir())}"']
            library.search(queries[0])
            times = [seconds(lambda query=query: library.search(query)) for _ in range(3) for query in queries]
            report(f"{count:,} windows: warm query, median, ms", float(np.median(times)) * 1000)
            report(f"{count:,} windows: warm query, p95, ms", float(np.percentile(times, 95)) * 1000)
            report(f"{count:,} windows: p95 over the bare scan of a million", float(np.percentile(times, 95)) / scan)
            report(f"{count:,} windows: recall@10 of exact", exact_recall(library))
        runs = [new_process("search", query, "--library", folder) for query in QUERIES[:5]]
        report(f"{count:,} windows: search as a new process, median, s", float(np.median([run[0] for run in runs])))
        report(f"{count:,} windows: its peak memory, MB", max(run[1] for run in runs))

        extra = options.work / "extra.opus"
        shutil.copyfile(next((options.data / "keywords-english/yes").iterdir()), extra)
        report(
            f"{count:,} windows: adding one file, s",
            command_seconds("index", extra, "--speech", "never", "--library", folder),
        )
        command_seconds("forget", extra, "--library", folder)
        refresh = min(command_seconds("index", audio, "--speech", "never", "--library", folder) for _ in range(2))
        find = min(
            seconds(
                lambda audio=audio: subprocess.run(
                    ["find", audio, "-printf", "%s %T@\n"], capture_output=True, check=True
                )
            )
            for _ in range(2)
        )
        report(f"refreshing {count // WINDOWS_PER_FILE:,} unchanged files, s", refresh)
        report("  over `find` with a stat of each", refresh / find)


if __name__ == "__main__":
    main()
