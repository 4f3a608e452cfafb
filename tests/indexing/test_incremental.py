import shutil
import sqlite3
import threading

import numpy as np
import pytest
from support import DOG, PHONE, SAMPLES, THUNDER, load, names, write

import eargrep
from eargrep.indexing import lock, scan
from eargrep.progress import Progress
from eargrep.refresh import watching


def counts(report):
    return report.indexed, report.analysed, report.unchanged, report.removed, report.offline


@pytest.fixture
def library(samples, folder):
    """It holds two files in `folder`. The audio of samples/ is known to it, which saves time."""
    shutil.copy(DOG, folder / "a.wav")
    shutil.copy(THUNDER, folder / "b.ogg")
    assert counts(samples.index(folder, speech="never")) == (2, 0, 0, 0, 0)
    samples.forget(SAMPLES)
    return samples


def test_changes_are_followed(library, folder):
    assert counts(library.index(folder, speech="never")) == (0, 0, 2, 0, 0)
    (folder / "a.wav").rename(folder / "c.wav")
    shutil.copy(PHONE, folder / "b.ogg")
    assert counts(library.index(folder, speech="never")) == (2, 1, 0, 1, 0)
    assert names(library.search("dog")) == ["c.wav"] and names(library.search("telephone")) == ["b.ogg"]
    assert library.search("thunder") == []
    (folder / "c.wav").unlink()
    assert counts(library.index(folder, speech="never")) == (0, 0, 1, 1, 0)
    assert library.search("dog") == []


def test_an_unplugged_drive_is_offline_and_a_moved_one_is_not_analysed_again(library, folder):
    catalogue = folder.with_suffix(".csv")
    catalogue.write_text("My sounds\n\nFile Name;Description;Category\nA.WAV;Rex at the gate;Pets\n")
    library.index(folder, catalogue=catalogue, speech="never")
    elsewhere = folder.rename(folder.with_suffix(".moved"))
    assert counts(library.index(folder, speech="never")) == (0, 0, 0, 0, 2)
    folder.mkdir()  # A bare mount point.
    assert counts(library.index(folder, speech="never")) == (0, 0, 0, 0, 2)
    assert library.search("dog")[0].offline and library.status().offline == 2

    assert counts(library.index(elsewhere, speech="never")) == (2, 0, 0, 2, 0)
    (hit,) = library.search("rex")
    assert hit.path == str(elsewhere / "a.wav") and not hit.offline


def test_an_unreadable_folder_is_not_a_deletion(library, folder, monkeypatch):
    (folder / "inner").mkdir()
    (folder / "a.wav").rename(folder / "inner/a.wav")
    library.index(folder, speech="never")
    opened = scan._opened

    def refusing(path):  # Permissions don't stop root, who runs CI.
        if str(path).endswith("inner"):
            raise PermissionError(13, "Permission denied")
        return opened(path)

    with monkeypatch.context() as patch:
        patch.setattr(scan, "_opened", refusing)
        report = library.index(folder, speech="never")
    assert counts(report) == (0, 0, 1, 0, 1)
    assert report.skipped == [(str(folder / "inner"), "it can't be read (Permission denied)")]
    assert counts(library.index(folder, speech="never")) == (0, 0, 2, 0, 0)
    assert not library.search("dog")[0].offline


def test_mistakes_change_nothing(library, folder):
    before = library.search("dog")
    for options, problem in [
        ({"speech": "maybe"}, "speech must be"),
        ({"catalogue": folder / "a.wav"}, "a.wav"),
        ({"text_model": str(folder)}, "config.json"),
    ]:
        with pytest.raises(eargrep.EargrepError, match=problem):
            library.index(folder, **options)
    with pytest.raises(eargrep.InputError, match="no such file or folder"):
        library.index(folder / "typo")
    assert library.search("dog") == before


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda vectors: next(vectors.glob("windows/vector.*")).write_bytes(b"")]
)
def test_the_vector_index_rebuilds_itself(samples, damage):
    before = samples.search("dog", min_score=0)
    samples.close()
    damage(samples.folder / "vectors")
    assert samples.search("dog", min_score=0) == before


def test_a_new_head_needs_no_audio(library, folder):
    before = library.search("dog")
    library.close()
    with sqlite3.connect(library.folder / "library.sqlite") as connection:
        connection.execute("UPDATE settings SET value = 'builtin/older' WHERE key = 'sound_model_identity'")
        connection.execute("UPDATE windows SET vectors = zeroblob(length(vectors))")
    connection.close()
    shutil.rmtree(folder)
    assert library.search("dog") == before


def test_a_second_indexer_waits_while_searches_go_on(library, folder):
    waiting = threading.Event()

    class Listener(Progress):
        def note(self, message):
            waiting.set()

    with eargrep.Library(library.folder, progress=Listener()) as second:
        thread = threading.Thread(target=second.index, args=(folder,), kwargs={"speech": "never"})
        with lock.sole_writer(library._db, Progress()):
            thread.start()
            assert waiting.wait(60) and names(library.search("dog")) == ["a.wav"]
            with pytest.raises(eargrep.BusyError):
                second.index(folder, wait=0)
        thread.join()


@pytest.mark.parametrize(("name", "codec"), [("c.wav", None), ("c.mp3", None), ("c.m4a", "aac"), ("c.ogg", "libopus")])
def test_new_tags_cost_no_analysis_but_one_new_stretch_of_audio_does(library, folder, name, codec):
    samples = np.tile(load(PHONE), 2)
    write(folder / name, samples, codec=codec, title="first")
    assert library.index(folder, speech="never").analysed == 1
    write(folder / name, samples, codec=codec, title="Rex", comment="and a long note " * 500)
    assert counts(library.index(folder, speech="never")) == (1, 0, 2, 0, 0)
    assert names(library.search("name:rex")) == [name]
    samples[-4000:-3000] = 0.5
    write(folder / name, samples, codec=codec, title="Rex")
    assert library.index(folder, speech="never").analysed == 1


def test_a_folder_that_was_indexed_by_name_leaves_the_list_when_it_moves(library, folder):
    (inner := folder / "inner").mkdir()
    (folder / "a.wav").rename(inner / "a.wav")
    library.index(inner, speech="never")
    inner.rename(folder / "other")
    library.index(folder, speech="never")
    assert library.status().roots == [str(folder)]


def test_watch_leaves_a_growing_file_alone(library, folder, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0.5)
    data, stop, index = PHONE.read_bytes(), threading.Event(), watching.index
    pieces = [data[piece * len(data) // 4 : (piece + 1) * len(data) // 4] for piece in range(4)]

    def grow_and_index(*arguments):  # It has grown at each look, however slow the machine.
        if pieces:
            with (folder / "c.mp3").open("ab") as file:
                file.write(pieces.pop(0))
        return index(*arguments)

    reports = library.watch(folder, stop=stop, speech="never")
    next(reports)
    monkeypatch.setattr(watching, "index", grow_and_index)
    assert counts(next(reports)) == (1, 1, 2, 0, 0)
    assert library.describe(folder / "c.mp3").duration == pytest.approx(1.8, abs=0.05)
    assert (folder / "c.mp3").read_bytes() == data
    stop.set()
    assert list(reports) == []


def test_a_catalogue_entry_follows_its_audio_through_swaps_and_absences(library, folder):
    catalogue = folder.with_suffix(".csv")
    catalogue.write_text("file,description\na.wav,Rex\nb.ogg,Zeus\n")
    library.index(folder, catalogue=catalogue, speech="never")
    for old, new in (("a.wav", "spare"), ("b.ogg", "a.wav"), ("spare", "b.ogg")):
        (folder / old).rename(folder / new)
    library.index(folder, speech="never")
    assert (names(library.search("name:rex")), names(library.search("name:zeus"))) == (["b.ogg"], ["a.wav"])
    away = (folder / "b.ogg").rename(folder.with_suffix(".wav"))
    assert library.index(folder, speech="never").removed == 1
    assert library.index(away, speech="never").analysed == 0
    assert names(library.search("name:rex")) == [away.name]


def test_a_database_put_back_from_a_backup_gets_no_other_files_windows(library, folder):
    library.close()
    backup = (library.folder / "library.sqlite").read_bytes()
    library.index(PHONE, speech="never")
    library.close()
    (library.folder / "library.sqlite").write_bytes(backup)
    library.index(SAMPLES / "take_12.flac", speech="never")
    assert library.search("telephone") == [] and names(library.search("glass")) == ["take_12.flac"]


def test_folder_names_do_not_depend_on_the_order_of_indexing(samples, folder):
    (folder / "Kennels").mkdir()
    samples.index(shutil.copy(DOG, folder / "Kennels/a.wav"), speech="never")
    samples.index(folder, speech="never")
    assert samples.search("name:kennel")[0].why[0].detail == "folder: Kennels"


def test_the_library_may_not_be_the_audio_folder(samples):
    with pytest.raises(eargrep.InputError, match="own folder"):
        samples.index(samples.folder)


def test_no_library_is_made_among_audio(folder):
    shutil.copy(DOG, folder)
    with pytest.raises(eargrep.InputError, match="holds audio"):
        eargrep.Library(folder)
    assert [path.name for path in folder.iterdir()] == [DOG.name]
