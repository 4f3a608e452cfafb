"""What `Library` adds to the packages that it calls."""

import shutil
import threading

import pytest
from support import DOG, THUNDER, scene, write

from eargrep import InputError


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("said:roast beef", 'write said:"roast beef"'),
        ("said:thanks then applause", "THEN in capitals"),
        ("dog path:nowhere", "No file passes the filters"),
        ("dog THEN helicopter", "THEN/30"),
    ],
)
def test_finding_nothing_gives_a_likely_cause(samples, query, hint):
    hits = samples.search(query)
    assert not hits and any(hint in note for note in hits.notes)


def test_a_path_that_was_never_indexed_is_named(samples, folder):
    assert f"Nothing is indexed under {folder}" in samples.search("dog", folder).notes
    assert not any("indexed under" in note for note in samples.search("helicopter", DOG.parent).notes)


def test_a_file_that_is_not_audio_is_refused_and_leaves_no_trace(samples, folder):
    (folder / "notes.txt").write_text("Take two was best.")
    before = samples.status()
    for _ in range(2):
        with pytest.raises(InputError, match="can't describe"):
            samples.describe(folder / "notes.txt")
    assert (samples.status().roots, samples.status().skipped) == (before.roots, [])


def test_hits_are_examples(samples):
    dog, thunder = samples.search("dog barking")[0], samples.search("thunder")[0]
    samples.teach("rex", [dog], thunder)
    right, wrong = samples.detectors.examples("rex")
    assert (right.path, right.positive, wrong.path, wrong.positive) == (str(DOG), True, str(THUNDER), False)
    assert (right.start, right.end) == pytest.approx((dog.start, dog.end), abs=0.01)


def test_a_label_can_be_chosen(library, folder):
    (folder / "a.txt").write_text("0.2\t2.2\tdog\n")
    with pytest.raises(InputError, match="has no label 'wolf'"):
        library.teach("rex", DOG, labels=folder / "a.txt", label="wolf")


def test_each_stretch_of_a_timeline_has_its_own_labels(library, folder):
    write(folder / "a.wav", scene(50, [(12, DOG), (32, THUNDER)], noise=0))
    library.index(folder, speech="never")
    timeline = library.describe(folder / "a.wav").timeline
    assert [part.start for part in timeline] + [50] == [0] + [part.end for part in timeline]
    quiet, dog, between, thunder = (
        next(part for part in timeline if part.start <= time < part.end) for time in (1, 13, 24, 34)
    )
    assert quiet.kind == between.kind == "silence" and not between.semantic
    assert next(iter(dog.semantic)) == "dog bark" and "woof" in dog.onomatopoeia
    assert "thunder" in next(iter(thunder.semantic)) and thunder.impression


def test_threads_that_have_ended_hold_no_connection(samples):
    for _ in range(5):
        (thread := threading.Thread(target=samples.status)).start()
        thread.join()
    assert len(samples._db._connections) == 2


def test_a_bad_file_in_a_folder_of_examples_is_left_out(samples, folder):
    shutil.copy(DOG, folder)
    (folder / "empty.wav").touch()
    hits = samples.search(f'like:"{folder}"')
    assert hits[0].path == str(DOG) and "empty.wav" in hits.notes[0]
