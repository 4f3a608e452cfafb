import struct
import subprocess
import sys

import numpy as np
import pytest
from support import COMMAND, DOG, load, scene, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files, and peak memory in kB")
PEAK_KB = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def fifteen_hour_mp3(folder):
    """Silence, which is quick to analyse, then a minute with a bark at 30 s."""
    frame, frame_seconds = b"\xff\xe3\x18\xc4" + bytes(68), 576 / 8000
    count = round(15 * 3600 / frame_seconds)
    ending = write(folder / "end.mp3", scene(60, [(30, DOG)], noise=0, rate=8000), 8000, bit_rate=32_000).read_bytes()
    (folder / "long.mp3").write_bytes(frame * count + ending)
    return folder / "long.mp3", count * frame_seconds + 30


def hour_at_192_khz(folder):
    rate, seconds = 192_000, 3600
    with (folder / "long.wav").open("wb") as file:
        layout = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate * 2, 2, 16)
        file.write(b"RIFF" + struct.pack("<I", 36 + rate * seconds * 2) + b"WAVEfmt " + layout)
        file.write(b"data" + struct.pack("<I", rate * seconds * 2))
        file.seek((seconds - 30) * rate * 2, 1)
        file.write((load(DOG, rate) * 20_000).astype(np.dtype("<i2")).tobytes())
        file.truncate(44 + rate * seconds * 2)
    return folder / "long.wav", seconds - 30


@pytest.mark.parametrize("make", [fifteen_hour_mp3, hour_at_192_khz])
def test_memory_stays_flat_and_the_last_minute_is_found_at_its_time(library, folder, make):
    path, bark = make(folder)
    command = [*COMMAND, "index", path, "--speech", "never", "--library", library.folder]
    peak = subprocess.run([sys.executable, "-c", PEAK_KB, *command], capture_output=True, check=True).stdout
    assert int(peak) < 450_000
    (hit,) = library.search("dog", min_score=0.3)
    assert (hit.start, hit.end) == pytest.approx((bark + 0.25, bark + 2.25), abs=0.4)
    path.unlink()
    library.forget(path)
    library.close()
    assert library.status().bytes < 1e6
