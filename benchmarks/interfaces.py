"""Every command as a new process, its API call warm, and the page's routes: wall and CPU milliseconds.

The small library holds samples/ and an hour of ESC-50's clips end to end. Both libraries are timed on copies.
"""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.common import COMMAND, command_seconds, esc50_library, load, parser, read_csv, report, seconds
from eargrep import Library
from eargrep.export import FORMATS
from eargrep.export.wave import write_wave
from eargrep.web.desk import Desk
from eargrep.web.server import Server

SAMPLES = Path(__file__).parents[1] / "samples"
SHORT, QUERY = SAMPLES / "ZOOM0042.WAV", "dog"


def measure(name: str, work: Callable[[], object], runs: int) -> None:
    """The least of the runs, so that a first one which fills caches doesn't count."""
    cpu = lambda: time.process_time() + os.times().children_user + os.times().children_system  # noqa: E731
    laps = [(cpu(), seconds(work), cpu()) for _ in range(runs)]
    wall, used = min(lap[1] for lap in laps), min(after - before for before, _, after in laps)
    report(name, f"{wall * 1000:7.1f} {used * 1000:7.1f}")


def fetch(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read()


def serve_once(folder: Path) -> None:
    command = [*COMMAND, "serve", "--port", "0", "--json", "--library", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            fetch(json.loads(server.stdout.readline())["url"] + f"api/search?q={QUERY}")
        finally:
            server.terminate()


def routes(size: str, folder: Path, files: dict[str, Path]) -> None:
    with closing(Desk(folder)) as desk, Server(desk, port=0) as server:
        (thread := threading.Thread(target=server.run)).start()
        asked = [f"search?q={QUERY}", f"explain?q={QUERY}", f"export?format=csv&q={QUERY}", "status", "map"]
        named = {route: route for route in asked}
        for length, path in files.items():
            file, end = f"files/{desk.library.media.find(str(path))}", desk.library.describe(path).duration
            named |= {f"files/ID, {length}": file, f"clips, {length}": f"clips?limit=20&q={QUERY}+path:{path.name}"}
            for start in dict.fromkeys([0, max(0, end - 30)]):
                for route in ("waveform", "spectrogram", "audio")[: 3 if end - start <= 30 else 2]:
                    named[f"{route}, {end - start:.0f} s of {length}"] = f"{file}/{route}?start={start}&end={end}"
        try:
            for name, route in named.items():
                measure(f"{size}: GET {name}", partial(fetch, f"{server.url}api/{route}"), 4)
        finally:
            server.stop()
            thread.join()


def interfaces(size: str, library: Library, files: dict[str, Path], catalogue: Path) -> None:
    def both(name: str, arguments: list[object], call: Callable[[], object], runs: int = 2) -> None:
        measure(f"{size}: eargrep {name}", lambda: command_seconds(*arguments, "--library", library.folder), runs)
        measure(f"{size}: API {name}", call, runs + 1)

    search, clips = partial(library.search, QUERY), library.folder.with_name("clips")
    both("search", ["search", QUERY], search)
    for form in FORMATS:
        exported = ["search", QUERY, "--format", form]
        both(f"search --format {form}", exported, lambda form=form: library.export(search(limit=None), form), 1)
    for length, path in files.items():
        cut = ["search", f"{QUERY} path:{path.name}", "--limit=20", "--clips", clips]
        both(f"search --clips, {length}", cut, lambda path=path: library.save_clips(search(path), clips))
        both(f"describe, {length}", ["describe", path], partial(library.describe, path))
    both("explain", ["explain", QUERY], partial(library.explain, QUERY))
    both("status", ["status"], library.status)
    both("detectors list", ["detectors", "list"], library.detectors.list)
    measure(f"{size}: eargrep serve, its first hits, and its stop", partial(serve_once, library.folder), 1)
    routes(size, library.folder, files)
    both("learn", ["learn", catalogue], partial(library.learn, catalogue), 1)
    for length, path in files.items():
        both(f"describe after learn, {length}", ["describe", path], partial(library.describe, path), 1)
    measure(f"{size}: eargrep forget", lambda: command_seconds("forget", SHORT, "--library", library.folder), 1)
    measure(f"{size}: API forget", partial(library.forget, SAMPLES / "0113.ogg"), 1)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--library", type=Path, help="the large one; by default, ESC-50's")
    options = arguments.parse_args()
    hour, small = options.work.resolve() / "interfaces-hour.wav", options.work / "interfaces.eargrep"
    with Library(small) as library:
        if not hour.exists():
            clips = sorted((options.data / "esc50/audio").iterdir())[:720]
            with hour.open("wb") as file:
                write_wave(file, (load(clip)[None, :80_000] for clip in clips), 16_000, "mono", "pcm_s16le")
        library.index([SAMPLES, hour], speech="never")
    if not (large := options.library):
        with esc50_library(options.data, options.work) as library:
            large = library.folder
    rows = [row for row in read_csv(options.data / "text/bbc-sound-effects.csv") if row["category"]][::60]
    for size, source, files in (
        ("small", small, {"a clip": SHORT, "an hour": hour}),
        ("large", large, {"a clip": SHORT}),
    ):
        with tempfile.TemporaryDirectory() as scratch, Library(shutil.copytree(source, f"{scratch}/copy")) as library:
            with (catalogue := Path(scratch, "catalogue.csv")).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
            library.index(SAMPLES, speech="never")
            report(f"{size}: {library.status().files:,} files", "wall ms  CPU ms")
            interfaces(size, library, files, catalogue)


if __name__ == "__main__":
    main()
