import json
import os
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from support import DOG, PHONE, load, names, run, scene, write

import eargrep

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these names and special files need Linux")
ODD_NAMES = [
    os.fsdecode(b"caf\xe9 latin.wav"),
    "cafe\u0301 split.wav",
    "two\nlines.wav",
    "me@1-2.wav",
    "\x1b[31mred.wav",
]
DOGS = {"opposed.wav", "poly.wav", "quiet.wav", "UPPER.WAV", "wrong.mp3", "no extension", "film.mp4", "fast.wav"}


def video(path, sound=None):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", 5, width=32, height=32)
        audio = container.add_stream("aac", 16_000, layout="mono") if sound is not None else None
        container.mux(
            picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))) + picture.encode(None)
        )
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate = 16_000
            container.mux(audio.encode(frame) + audio.encode(None))


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    folder, dog = tmp_path_factory.mktemp("x"), load(DOG)
    write(folder / "opposed.wav", [dog, -dog])
    write(folder / "poly.wav", np.vstack([np.zeros((5, len(dog))), dog]))
    write(folder / "quiet.wav", dog * 1e-3, codec="pcm_s24le")
    write(folder / "fast.wav", load(DOG, 192_000), 192_000)
    for name in ("UPPER.WAV", "wrong.mp3", "no extension"):
        shutil.copy(DOG, folder / name)
    for name in ODD_NAMES:
        shutil.copy(PHONE, folder / name)
    video(folder / "film.mp4", dog)
    video(folder / "mute.mp4")
    write(folder / "silent.wav", np.zeros(32_000))
    write(folder / "tiny.wav", dog[5000:5320])
    write(folder / "exact.flac", np.zeros(120 * 8000), 8000)
    write(folder / "nan.wav", np.where(np.arange(8000) % 99, scene(0.5, []), np.nan), codec="pcm_f32le")
    (folder / "empty.wav").touch()
    (folder / "._UPPER.WAV").write_bytes(b"\x00\x05\x16\x07" + bytes(99))
    (folder / "notes.bin").write_bytes(b"nothing to hear" * 99)
    whole = write(folder / "cut.flac", dog, title="Walrus on ice").read_bytes()
    (folder / "cut.flac").write_bytes(whole[: whole.index(b"\xff\xf8")])
    os.mkfifo(folder / "pipe.wav")
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(folder.parent)
    with eargrep.Library(tmp_path_factory.mktemp("y")) as library:
        yield library, folder, library.index(folder, speech="never")


def test_bad_files_are_listed_with_their_cause_and_not_tried_again(messy):
    library, folder, report = messy
    skipped = {Path(path).name: cause for path, cause in report.skipped}
    assert set(skipped) == {"empty.wav", "mute.mp4", "cut.flac", "pipe.wav"}
    assert "empty" in skipped["empty.wav"] and "no audio track" in skipped["mute.mp4"] and "pipe" in skipped["pipe.wav"]
    again = library.index(folder, speech="never")
    assert (again.indexed, again.unchanged, again.skipped) == (0, report.indexed, report.skipped)
    assert report.indexed == len(DOGS) + len(ODD_NAMES) + 4


def test_no_mix_level_or_name_hides_the_sound(messy):
    hits = [hit for hit in messy[0].search("dog barking") if not hit.path.endswith("tiny.wav")]
    assert set(names(hits)) == DOGS
    assert hits[0].score - hits[-1].score < 0.1


def test_silent_and_undecodable_files_are_found_by_name_and_tags(messy):
    library, folder, _ = messy
    assert names(library.search("walrus")) == ["cut.flac"]
    assert names(library.search("name:silent"))[0] == "silent.wav"
    assert [part.kind for part in library.describe(folder / "silent.wav").timeline] == ["silence"]
    assert library.describe(folder / "exact.flac").duration == 120
    assert library.describe(folder / "tiny.wav").duration == 0.02


def test_odd_names_are_found_shown_safely_and_exported(messy):
    library, folder, _ = messy
    assert names(library.search("name:café"))[0] == ODD_NAMES[1]
    assert set(names(library.search(f'like:"{folder / "me@1-2.wav"}"'))) == set(ODD_NAMES)
    table = run("search", "telephone", library=library).stdout
    assert len(table.splitlines()) == len(ODD_NAMES) and "\x1b" not in table and "caf\\xe9" in table
    printed = run("search", "telephone", "--json", library=library).stdout
    assert {json.loads(line)["path"] for line in printed.splitlines()} == {str(folder / name) for name in ODD_NAMES}
    assert len(library.save_clips(library.search("telephone"), folder.with_suffix(".clips"))) == len(ODD_NAMES)
