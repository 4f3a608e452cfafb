"""The short way through a refresh, which must notice all that the long way would."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from support import DOG, SAMPLES, THUNDER, names

from eargrep.refresh import update


@pytest.fixture
def long_ways(samples, folder, monkeypatch):
    """A list that grows with each run that takes the long way, after `folder` is indexed."""
    (folder / "inner").mkdir()
    shutil.copy(DOG, folder / "inner/a.wav")
    shutil.copy(THUNDER, folder / "b.ogg")
    (folder / "gone.wav").symlink_to("nowhere")
    samples.index(folder, speech="never")
    runs, compare = [], update.compare
    monkeypatch.setattr(update, "compare", lambda *arguments: runs.append(1) or compare(*arguments))
    return runs


def test_both_ways_give_the_same_report(samples, folder, long_ways):
    (folder / "broken.wav").write_text("not audio")
    (folder / "notes").write_text("nor this")
    samples.index(folder, speech="never")
    short = samples.index(folder, speech="as-before")
    assert len(long_ways) == 1 and (short.unchanged, len(short.skipped)) == (2, 2)
    samples.forget(THUNDER)
    assert samples.index(folder, speech="never") == short and len(long_ways) == 2


def test_folders_may_take_turns(samples, folder, long_ways):
    for root in (SAMPLES, folder, SAMPLES, folder):
        samples.index(root, speech="never")
    assert len(long_ways) == 1


def test_a_file_rewritten_in_place_is_noticed(samples, folder, long_ways):
    path = folder / "inner/a.wav"
    before = path.stat()
    path.write_bytes(path.read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + 1000))
    assert samples.index(folder, speech="never").indexed == 1


def test_new_subtitles_are_noticed(samples, folder, long_ways):
    samples.index(folder / "b.ogg", speech="never")
    (folder / "b.srt").write_text("1\n00:00:00,100 --> 00:00:00,500\nbananas\n")
    samples.index(folder / "b.ogg", speech="never")
    assert names(samples.search("said:bananas")) == ["b.ogg"]


def test_a_change_to_the_library_is_noticed(samples, folder, long_ways):
    samples.forget(folder / "inner")
    assert samples.index(folder, speech="never").indexed == 1


def test_a_hidden_file_that_was_named_is_still_followed(samples, folder, long_ways):
    samples.index(hidden := shutil.copy(DOG, folder / ".hidden.wav"), speech="never")
    assert samples.index(folder, speech="never").removed == 0
    os.remove(hidden)
    assert samples.index(folder, speech="never").removed == 1


def test_the_analysis_of_a_deleted_file_still_expires(samples, folder, long_ways, monkeypatch):
    samples.forget(SAMPLES)
    (folder / "b.ogg").unlink()
    samples.index(folder, speech="never")
    next_week = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: next_week)
    samples.index(folder, speech="never")
    assert samples._db.value("SELECT count(*) FROM recordings") == 1


def test_the_short_way_imports_no_numpy(samples, folder, long_ways):
    command = [sys.executable, "-X", "importtime", "-m", "eargrep", "index", folder, "--speech", "never"]
    done = subprocess.run([*command, "--library", samples.folder], capture_output=True, text=True, check=True)
    assert "2 unchanged" in done.stdout and " numpy\n" not in done.stderr


def test_named_files_that_are_not_audio_are_reported_but_not_kept(samples, folder):
    shutil.copy(DOG, folder / "dog.txt")
    (folder / "dog.srt").write_text("1\n00:00:00,100 --> 00:00:00,500\nbananas\n")
    (folder / "notes.csv").write_text("file,description\n")
    for _run in range(2):
        report = samples.index(sorted(folder.iterdir()), speech="never")
        assert report.skipped == [(str(folder / "notes.csv"), "it holds no audio")]
    assert samples.index(folder, speech="never").skipped == [] and not samples.status().skipped
    assert names(samples.search("said:bananas")) == ["dog.txt"]
