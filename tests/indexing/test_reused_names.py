"""A catalogue entry stays with an edited file, but not with other audio under its name."""

import os
import shutil

import numpy as np
import pytest
from support import BIRDS, DOG, RATE, SIREN, load, names, write

import eargrep
from eargrep.progress import Progress
from eargrep.refresh import update

TONE = 0.3 * np.sin(np.arange(2 * RATE) * np.pi / 8)


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def test_only_edits_keep_their_entry_even_if_the_run_is_stopped(folder, tmp_path, monkeypatch):
    dog, birds, siren = load(DOG), load(BIRDS), load(SIREN)
    versions = {
        "quieter.wav": (dog, dog / 4),
        "trimmed.wav": (birds, birds[5000 : len(birds) * 2 // 3]),
        "retagged.wav": (TONE, TONE),
        "backed_up.wav": (siren, np.pad(siren, 7000)),
        "reused.wav": (dog[: 2 * RATE], birds[: 2 * RATE]),
    }
    catalogue = tmp_path / "catalogue.csv"
    catalogue.write_text("file,description\n" + "".join(f"{name},Rex\n" for name in versions))
    for name, (old, _new) in versions.items():
        write(folder / name, old)
    progress = Notes()
    with eargrep.Library(tmp_path / "library", progress=progress) as library:
        library.index(folder, catalogue=catalogue, speech="never")
        shutil.copy(folder / "backed_up.wav", tmp_path / "backup.wav")
        shutil.copy(folder / "reused.wav", tmp_path / "first.wav")
        for name, (_old, new) in versions.items():
            write(folder / name, new, title="Second")
        shutil.copy(folder / "reused.wav", folder / "the_same.wav")

        def stop(*_arguments):
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(update, "settle_doubts", stop)
            library.index(folder, speech="never")
        library.index(folder, speech="never")
        assert set(names(library.search("name:rex"))) == versions.keys() - {"reused.wav"}
        described, dropped = progress.notes
        assert "describes 5" in described and "reused.wav" in dropped

        library.index([tmp_path / "backup.wav", tmp_path / "first.wav"], speech="never")
        assert {"backed_up.wav", "backup.wav", "first.wav"} <= set(names(library.search("name:rex")))


def test_an_entry_passes_to_a_copy_or_a_conversion_that_outlives_its_file(library, folder, tmp_path):
    dog, birds = load(DOG), load(BIRDS)
    originals = {"copied.wav": dog, "forgotten.wav": TONE, "converted.wav": birds, "replaced.wav": load(SIREN)}
    catalogue = tmp_path / "catalogue.csv"
    catalogue.write_text("file,description\n" + "".join(f"{name},Rex\n" for name in originals))
    for name, samples in originals.items():
        write(folder / name, samples)
    for name, samples in {"copy.wav": dog, "kept.wav": TONE, "converted.mp3": birds, "replaced.mp3": dog[::-1]}.items():
        write(folder / name, samples)
    library.index(folder, catalogue=catalogue, speech="never")
    library.forget(folder / "forgotten.wav")
    for name in originals:
        (folder / name).unlink()
    library.index(folder, speech="never")
    assert set(names(library.search("name:rex"))) == {"copy.wav", "kept.wav", "converted.mp3"}


def test_a_catalogue_replaces_only_the_fields_that_it_has(samples, tmp_path):
    def entry_after(text):
        (tmp_path / "a.csv").write_text(text)
        samples.index(DOG, catalogue=tmp_path / "a.csv", speech="never")
        return samples.describe(DOG).catalogue

    entry_after(f"file,description\n{DOG.name},Rex\n")
    assert entry_after(f"file,category\n{DOG.name},Pets\n") == {"description": "Rex", "category": "Pets"}
    assert entry_after(f"file,notes,category\n{DOG.name},Fido,\n{SIREN.name},,Cars\n") == {"description": "Fido"}


def entries(library, folder):
    return {path.name: library.describe(path).catalogue.get("description") for path in folder.iterdir()}


@pytest.mark.parametrize("refreshed_between", [False, True])
def test_identical_files_keep_their_own_entries_through_moves(samples, folder, tmp_path, refreshed_between):
    (old := folder / "old").mkdir()
    for number in range(4):
        os.utime(shutil.copy(DOG, old / f"{number}.wav"), (number, number))
    (tmp_path / "a.csv").write_text("file,description\n0.wav,terrier\n1.wav,poodle\n2.wav,beagle\n")
    samples.index(folder, catalogue=tmp_path / "a.csv", speech="never")
    new = old.rename(tmp_path / "new")
    (folder / "notes.txt").touch()
    if refreshed_between:
        samples.index(folder, speech="never")
    samples.index(new, speech="never")
    assert {name: entry for name, entry in entries(samples, new).items() if name != "3.wav"} == {
        "0.wav": "terrier",
        "1.wav": "poodle",
        "2.wav": "beagle",
    }
    (new / "0.wav").unlink()
    (new / "2.wav").rename(new / "9.wav")
    samples.index(new, speech="never")
    assert entries(samples, new)["9.wav"] == "beagle"


def test_a_copy_takes_nothing_from_a_drive_that_is_away(samples, folder, tmp_path):
    (tmp_path / "a.csv").write_text("file,description\ntake.wav,terrier\n")
    (drive := folder / "drive").mkdir()
    samples.index(shutil.copy(DOG, drive / "take.wav").parent, catalogue=tmp_path / "a.csv", speech="never")
    away = drive.rename(tmp_path / "away")
    assert samples.index(shutil.copy(DOG, tmp_path / "scene.wav"), speech="never").removed == 0
    assert samples.index(drive, speech="never").offline == samples.index(folder, speech="never").offline == 1
    samples.index(away.rename(drive), speech="never")
    assert set(names(samples.search("name:terrier"))) == {"take.wav", "scene.wav"}


def test_a_copy_takes_its_originals_entry_and_not_a_deleted_twins(samples, folder, tmp_path):
    def describe(text):
        (tmp_path / "a.csv").write_text(f"file,description\n{text}\n")
        samples.index(folder, catalogue=tmp_path / "a.csv", speech="never")

    samples.forget(DOG)  # A third copy would inherit the deleted one's entry, and ties go by path.
    for name in ("a.wav", "b.wav"):
        shutil.copy(DOG, folder / name)
    describe("b.wav,stale")
    (folder / "b.wav").unlink()
    describe("a.wav,right")
    shutil.copy(DOG, folder / "c.wav")
    assert entries(samples, folder) == {"a.wav": "right", "c.wav": "right"}
