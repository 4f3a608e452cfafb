"""`--speech never` holds until the same path, or one in it, is indexed otherwise."""

import os
import shutil

import pytest
from support import DOG, SPEECH, names

from eargrep.speech.choices import Choices


@pytest.mark.parametrize(
    ("runs", "transcribed"),
    [
        ("a/b never, a auto", "a/1"),
        ("a/b never, a as-before", "a/1"),
        ("a/b never, a/b/c as-before", "a/1"),
        ("a/b never, a/b auto", "a/1 a/b/2 a/b/c/3"),
        ("a/b never, a always", "a/1 a/b/2 a/b/c/3"),
        ("a/b/2 never, a auto", "a/1 a/b/c/3"),
        ("a never, a/b/c auto, a as-before", "a/b/c/3"),
        ("a never, a/b auto, a/b/c never", "a/b/2"),
        ("a never, a/b auto, a never", ""),
        ("a/b never, a never, a auto", "a/1 a/b/2 a/b/c/3"),
    ],
)
def test_the_nearest_choice_decides(runs, transcribed):
    choices = Choices({})
    for path, mode in map(str.split, runs.split(", ")):
        choices = choices.after([os.path.abspath(path)], mode)
    paths = ["a/1", "a/b/2", "a/b/c/3"]
    assert [path for path in paths if choices.accepts(os.path.abspath(path))] == transcribed.split()
    assert bool(choices.accepted_within([os.path.abspath("a")])) == bool(transcribed)


def test_a_folder_above_leaves_a_declined_one_alone(samples, folder, caplog):
    (folder / "songs").mkdir()
    shutil.copy(SPEECH, folder / "songs/a.m4a")
    shutil.copy(DOG, folder / "b.wav")
    samples.index(folder / "songs", speech="never")
    waiting = samples.status().untranscribed_seconds
    with caplog.at_level("INFO", "eargrep"):
        samples.index(folder, speech="as-before")
        samples.index(folder)
    assert samples.search("said:hold") == [] and samples.status().untranscribed_seconds < waiting
    assert caplog.text.count(str(folder / "songs")) == 1

    samples.forget(folder / "songs")
    samples.index(folder)
    assert names(samples.search("said:hold", folder)) == ["a.m4a"]


@pytest.mark.parametrize(
    ("new", "declined"),
    [("music/a.m4a", "music"), ("music/b.m4a", "music/b.m4a"), ("a.m4a", "a.m4a"), ("dogs/a.m4a", "dogs/a.m4a")],
)
def test_what_was_declined_stays_so_when_it_is_moved(samples, folder, new, declined):
    for name, sample in (("songs/a.m4a", SPEECH), ("dogs/b.wav", DOG)):
        (folder / name).parent.mkdir()
        shutil.copy(sample, folder / name)
    samples.index(folder / "songs", speech="never")
    samples.index(folder)
    os.renames(folder / "songs/a.m4a", folder / new)
    samples.index(folder)
    assert samples.search("said:hold") == []
    places = {place for place in Choices.of(samples._db).places if place.startswith(str(folder))}
    assert places == {str(folder / "songs"), str(folder / declined)}
