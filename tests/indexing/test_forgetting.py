import shutil

import pytest
from support import DOG, THUNDER, names

SECRETS = [b"quokka", b"zanzibar", b"wombat", b"numbat"]


@pytest.mark.parametrize("before", ["nothing", "deleted", "copied and deleted"])
def test_nothing_of_a_forgotten_file_stays_readable(samples, folder, before):
    (private := folder / "private").mkdir()
    shutil.copy(DOG, private / "quokka.wav")
    (private / "quokka.srt").write_text("1\n00:00:00,100 --> 00:00:00,500\nzanzibar\n")
    (private / "wombat.wav").write_text("not audio")
    (folder / "a.csv").write_text("file,description\nquokka.wav,numbat\n")
    samples.forget(DOG)
    samples.index(folder, catalogue=folder / "a.csv", speech="never")

    def readable():
        stored = b"".join(path.read_bytes() for path in samples.folder.rglob("*") if path.is_file())
        return [secret for secret in SECRETS if secret in stored]

    assert readable() == SECRETS
    if before != "nothing":
        if before == "copied and deleted":
            (folder / "other").mkdir()
            samples.index(shutil.copy(DOG, folder / "other/b.wav"), speech="never")
        shutil.rmtree(private)
        samples.index(folder, speech="never")
        private = folder / "other" if before == "copied and deleted" else private
    samples.forget(private)
    assert readable() == []
    assert samples.index(DOG, speech="never").analysed == 1


def test_forgetting_one_path_spares_what_waits_for_another(library, folder, tmp_path):
    for sample in (DOG, THUNDER):
        shutil.copy(sample, folder)
    library.index(folder, speech="never")
    moved = (folder / DOG.name).rename(tmp_path / DOG.name)
    library.index(folder, speech="never")
    assert library.forget([folder / "typo", folder / THUNDER.name]) == 1
    assert library.index(moved, speech="never").analysed == 0


def test_a_folder_is_one_folder_through_any_link(samples, folder, tmp_path):
    shutil.copy(DOG, folder / "a.wav")
    (link := tmp_path / "link").symlink_to(folder)
    assert samples.index([link, folder], speech="never").indexed == 1
    assert samples.index(folder, speech="never").unchanged == 1
    assert [hit.path for hit in samples.search("dog", folder / "a.wav")] == [str(link / "a.wav")]
    assert samples.forget(folder) == 1
    assert "a.wav" not in names(samples.search("dog"))


def test_a_link_above_a_known_folder_leads_to_it(samples, folder, tmp_path):
    (folder / "inner").mkdir()
    samples.index(shutil.copy(DOG, folder / "inner/a.wav").parent, speech="never")
    (link := tmp_path / "link").symlink_to(folder)
    assert samples.index(link, speech="never").unchanged == samples.forget(link) == 1
