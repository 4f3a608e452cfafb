"""How long teaching takes, and a scan of 100 hours.

The hours are the stored features of one real hour, repeated with noise added: they have no audio of their own.
"""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import events_audio
from benchmarks.common import command_seconds, report
from benchmarks.events_scoring import tally
from eargrep import Library
from eargrep.audio.source import Source
from eargrep.events import loading, reading, scanning
from eargrep.features import PARTS
from eargrep.hits import THRESHOLD, Hit
from eargrep.progress import Progress
from eargrep.store import detectors, files, recordings
from eargrep.store.database import Database

HOURS = 100
WORD = "stop"


def measure(data: Path, work: Path) -> None:
    words, words_library = events_audio.prepared(events_audio.english, data, work)
    _scenes, scenes_library = events_audio.prepared(events_audio.scenes, data, work)
    folder = work / "events/hundred"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(words_library, folder, ignore=shutil.ignore_patterns("cache"))
    teach = ("teach", WORD, *words.examples[WORD], "--library", folder)
    report("Teaching from 10 examples, as a command: seconds", command_seconds(*teach))

    db = Database(folder)
    spoken = reading.searchable(db)[0].tolist()
    filling = _fill(db, Database(scenes_library))
    search = ("search", f"event:{WORD}", "--library", folder)
    report(f"Scanning {HOURS} hours, as a command: seconds", command_seconds(*search))
    report("The same search again: seconds", command_seconds(*search))

    truth = [word for word in words.truth if word[3] == WORD]
    costs = []
    with db.reading():
        model = loading.load(db, detectors.named(db, WORD), Progress()).models[0]
        for exhaustive in (False, True):
            way = "every stage everywhere" if exhaustive else "the cascade"
            began = time.process_time()
            list(scanning.find_in(db, model, filling[:1], set(), Progress(), exhaustive=exhaustive))
            costs.append(time.process_time() - began)
            finds = np.concatenate(list(scanning.find_in(db, model, spoken, set(), Progress(), exhaustive=exhaustive)))
            hits = [Hit(truth[0][0], *find[1:], []) for find in finds.tolist() if find[3] >= THRESHOLD]
            report(f"CPU seconds an hour, and recall: {way}", f"{costs[-1]:.3f}, {tally(hits, truth).recall:.3f}")
    report("Times faster with the cascade", costs[1] / costs[0])
    db.close()
    shutil.rmtree(folder)


def _fill(db: Database, source: Database) -> list[int]:
    """Add recordings of an hour each, and give their ids."""
    rng = np.random.default_rng(0)
    parts = [part for one in reading.searchable(source)[0].tolist() for part in recordings.parts(source, one)]
    parts = [part for part in parts if part.duration >= PARTS.step]
    noise = rng.integers(0, 4, (2 * len(parts[0].frames), parts[0].frames.shape[1]), np.int8)
    added, count = [], round(3600 / PARTS.step)
    for hour in range(HOURS):
        with db.writing():
            path = str(db.folder / f"hour{hour}.wav")
            added.append(recordings.find_or_add(db, rng.bytes(16), Source(path, 16_000, 1, 3600)))
            for number in range(count):
                part = parts[rng.integers(len(parts))]
                frames = part.frames ^ noise[rng.integers(len(part.frames)) :][: len(part.frames)]
                recordings.save_features(db, added[-1], number, replace(part, frames=frames))
            recordings.finish(db, added[-1], count)
            files.save(db, path, files.Stamp(0, 0), added[-1], None)
    with Library(db.folder) as library:
        library.search("path:hour")  # Brings the derived indexes up to date, as indexing would have.
    return added
