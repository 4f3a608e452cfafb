import os
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from support import DOG, PHONE

import eargrep
from eargrep.export.wave import write_wave

# name: (rate, channels, subtype)
LOSSLESS = {
    "u8.wav": (8000, 1, "PCM_U8"),
    "s8.aiff": (8000, 1, "PCM_S8"),
    "16.wav": (44_100, 2, "PCM_16"),
    "24.wav": (96_000, 6, "PCM_24"),
    "32.wav": (48_000, 1, "PCM_32"),
    "float.wav": (48_000, 10, "FLOAT"),
    "double.wav": (22_050, 2, "DOUBLE"),
    "24.aiff": (48_000, 2, "PCM_24"),
    "16.flac": (44_100, 1, "PCM_16"),
    "24.flac": (48_000, 2, "PCM_24"),
}
AWKWARD = ["=SUM(1,2) café.wav", "con.a.wav"]
if sys.platform == "linux":
    AWKWARD += ['say "hi" <b>.wav', "two\nlines\t\x1b[31m.wav", os.fsdecode(b"latin\xe9.wav")]


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """A library of files in every depth, under awkward names, and with a recorder's clock."""
    folder = tmp_path_factory.mktemp("shelf")
    random = np.random.default_rng(0)
    for name, (rate, channels, subtype) in LOSSLESS.items():
        loudest = 1.5 if subtype in ("FLOAT", "DOUBLE") else 1
        soundfile.write(folder / name, random.uniform(-loudest, loudest, (2 * rate, channels)), rate, subtype)
    for name in AWKWARD:
        shutil.copy(DOG, folder / name)
    shutil.copy(PHONE, folder / "phone.mp3")
    clock = {"origination_date": "2024-05-31", "origination_time": "23:59:59", "time_reference": "1000000"}
    with (folder / "clock.wav").open("wb") as file:
        write_wave(file, [random.uniform(-1, 1, (1, 48_000))], 16_000, "mono", "pcm_s16le", clock)

    with eargrep.Library(tmp_path_factory.mktemp("library")) as library:
        assert not library.index(folder, speech="never").skipped

        def hit(name, start=0.25, end=0.75, detail="sounds like dog bark", band=None):
            return eargrep.Hit(str(folder / name), start, end, 0.75, [eargrep.Reason("sound", detail)], band=band)

        yield SimpleNamespace(library=library, folder=folder, hit=hit, lossless=LOSSLESS, awkward=AWKWARD)
