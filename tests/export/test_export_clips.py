import os

import numpy as np
import pytest
import soundfile
from wavinfo import WavInfoReader

from eargrep import InputError, Library, Progress
from eargrep.audio import decode
from eargrep.audio.source import Source


def test_lossless_files_are_cut_bit_for_bit(shelf, folder):
    for name, (rate, channels, subtype) in shelf.lossless.items():
        (clip,) = shelf.library.save_clips([shelf.hit(name, 0.7, 1.9)], folder)
        info = soundfile.info(clip)
        assert (info.samplerate, info.channels, info.subtype) == (rate, channels, subtype.replace("S8", "U8")), name
        original = soundfile.read(shelf.folder / name)[0][round(0.7 * rate) : round(1.9 * rate)]
        assert np.array_equal(soundfile.read(clip)[0], original), name


def test_a_lossy_file_is_cut_where_it_was_searched(shelf, folder):
    (clip,) = shelf.library.save_clips([shelf.hit("phone.mp3", 1, 1.5)], folder)
    whole, rate = decode.read(Source(str(shelf.folder / "phone.mp3")))
    assert np.allclose(soundfile.read(clip)[0], whole[0, rate : round(1.5 * rate)], atol=1e-4)


def test_padding_stops_at_the_ends_of_the_file(shelf, folder):
    clips = shelf.library.save_clips([shelf.hit("16.wav"), shelf.hit("16.wav", 1.5, 1.75)], folder, padding=0.5)
    assert [soundfile.info(clip).duration for clip in clips] == [1.25, 1.0]
    assert clips[0].name == "16_0m00.00s-0m01.25s.wav"


def test_a_hit_on_a_whole_file_keeps_its_last_samples(shelf, folder):
    (clip,) = shelf.library.save_clips([shelf.hit("16.wav", 0, 1.9995)], folder)
    assert soundfile.info(clip).frames == soundfile.info(shelf.folder / "16.wav").frames


def test_the_broadcast_chunk_says_where_and_when(shelf, folder):
    hit = shelf.hit("clock.wav", 1.5, 2)
    bext = WavInfoReader(shelf.library.save_clips([hit], folder)[0]).bext
    assert bext.description == f"{hit.path}@1.500-2.000"
    assert (bext.originator_date, bext.originator_time, bext.time_reference) == ("2024-06-01", "00:00:00", 1_024_000)


def test_names_are_legal_on_windows(shelf, folder):
    clips = shelf.library.save_clips([shelf.hit(name) for name in shelf.awkward], folder)
    assert sorted(clips) == sorted(folder.iterdir()) and len(clips) == len(shelf.awkward)
    assert all(clip.name.isprintable() and not set(clip.name) & set('<>:"/\\|?*') for clip in clips)
    assert clips[1].name.startswith("_con.")


def test_nothing_is_overwritten_whatever_its_case(shelf, folder):
    mine = folder / "16_0M00.25S-0M00.75S.WAV"
    mine.write_text("mine")
    clips = shelf.library.save_clips([shelf.hit("16.wav"), shelf.hit("16.flac")], folder)
    assert [clip.name for clip in clips] == ["16_0m00.25s-0m00.75s (2).wav", "16_0m00.25s-0m00.75s (3).wav"]
    assert mine.read_text() == "mine"


def test_no_hits_make_no_files(shelf, folder):
    assert shelf.library.save_clips([], folder / "new") == []
    with pytest.raises(InputError, match="no audio at"):
        shelf.library.save_clips([shelf.hit("16.wav", 5, 6)], folder / "new")
    assert not list(folder.iterdir())


def test_a_changed_file_is_noted_and_the_rest_are_cut(shelf, folder):
    notes = []
    progress = Progress()
    progress.note = notes.append
    changed = shelf.folder / "32.wav"
    before = changed.stat()
    os.utime(changed, (0, 0))
    try:
        with Library(shelf.library.folder, progress=progress) as library:
            assert len(library.save_clips([shelf.hit("32.wav"), shelf.hit("16.wav")], folder)) == 1
    finally:
        os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(notes) == 1 and "32.wav: it has changed" in notes[0]


def test_stopping_leaves_no_half_clip(shelf, folder):
    class Impatient(Progress):
        def advance(self, amount):
            raise KeyboardInterrupt

    with Library(shelf.library.folder, progress=Impatient()) as library, pytest.raises(KeyboardInterrupt):
        library.save_clips([shelf.hit("24.wav")], folder)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("padding", [-1, float("nan"), 1e9])
def test_a_bad_padding_is_refused(shelf, folder, padding):
    with pytest.raises(InputError, match="padding"):
        shelf.library.save_clips([shelf.hit("16.wav")], folder, padding=padding)


def test_a_file_in_place_of_the_folder_is_refused(shelf):
    with pytest.raises(InputError, match="isn't a folder"):
        shelf.library.save_clips([shelf.hit("16.wav")], shelf.folder / "16.wav")
