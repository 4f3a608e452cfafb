"""Saves a small library of today's format, for every later release to open. Needs to write to /sounds."""

import shutil
import tempfile
from pathlib import Path

import eargrep
from eargrep.store.database import FORMAT_VERSION

HERE = Path(__file__).parent
# A library records absolute paths, so the audio goes where the path says nothing about the machine.
AUDIO = Path("/sounds")

if __name__ == "__main__":
    AUDIO.mkdir()
    try:
        for name in ("ZOOM0042.WAV", "memo_004.m4a", "take_07.flac"):
            shutil.copy(HERE.parent.parent / "samples" / name, AUDIO)
        (AUDIO / "take_07.srt").write_text("1\n00:00:00,100 --> 00:00:00,500\nFeed me now\n")
        (AUDIO / "catalogue.csv").write_text("file,description,category\nZOOM0042.WAV,Rex at the gate,Pets\n")
        with tempfile.TemporaryDirectory() as folder:
            with eargrep.Library(folder) as library:
                library.index(AUDIO, catalogue=AUDIO / "catalogue.csv", sound_model="builtin")
                library.teach("rex", [f"{AUDIO}/ZOOM0042.WAV@0.2-2.2"])
            for derived in ("vectors", "cache"):
                shutil.rmtree(Path(folder, derived), ignore_errors=True)
            (HERE / "formats").mkdir(exist_ok=True)
            shutil.make_archive(str(HERE / f"formats/{FORMAT_VERSION}"), "zip", folder)
    finally:
        shutil.rmtree(AUDIO)
