"""CLAP end to end, on a small model whose weights are random but for the known sounds."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from stand_ins import Notes, local_hub
from support import DOG, SAMPLES, load, names, scene, write

import eargrep
from eargrep.audio.decode import survey
from eargrep.layer.audio import probabilities
from eargrep.listening import extract
from eargrep.models import hub
from eargrep.sound import choice
from eargrep.sound.builtin import builtin
from eargrep.sound.clap import KNOWN_SOUNDS, Clap, calibrate, clap
from eargrep.sound.clap_networks import files_of
from eargrep.store.database import Database
from eargrep.timeline import Segment
from eargrep.vectors import softmax

pytest.importorskip("torch")
pytest.importorskip("transformers")
toy_clap = pytest.importorskip("toy_clap")


class StopMidway(eargrep.Progress):
    stage, steps = "", 0

    def begin(self, stage, total):
        self.stage = stage

    def advance(self, amount):
        self.steps += self.stage == "Listening" and amount > 0
        if self.steps == 2:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """The model's folder. What is cached for it is cleared afterwards."""
    yield str(toy_clap.exported(tmp_path_factory.getbasetemp()))
    for cached in hub.cache_folder().glob("toy-clap-*"):
        shutil.rmtree(cached)


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("x")
    for number, path in enumerate(KNOWN_SOUNDS.values()):
        shutil.copyfile(path, folder / f"{number}.opus")
    write(folder / "4.wav", np.zeros(32_000))
    return folder


def test_a_model_that_knows_the_known_sounds_passes_the_check(toy):
    progress = Notes()
    model = choice.choose(toy, progress)
    assert (model.name, model.size, progress.notes) == (toy, toy_clap.SIZE, [])
    assert probabilities(model.known_vectors, model.labels).max(axis=1).mean() >= 0.69


def test_a_model_that_mixes_them_up_fails_it(toy, monkeypatch):
    monkeypatch.setattr(Clap, "known_vectors", clap(toy).known_vectors[::-1])
    progress = Notes()
    assert choice.choose(toy, progress) is clap(toy)
    assert "doesn't find 'cat meowing'" in progress.notes[0]


def test_a_model_that_finds_an_absent_sound_fails_it(toy, monkeypatch):
    monkeypatch.setattr(choice, "ABSENT_SOUND", "glass breaking")
    assert "where there is none" in choice.check(clap(toy))


def test_auto_downloads_clap_and_takes_it_only_if_it_passes(toy, tmp_path, monkeypatch):
    assert choice.check(clap(toy)) is None  # This fetches the layer's own text model from the real hub.
    with local_hub(monkeypatch, tmp_path) as server:
        for name in files_of(choice.DEFAULT_CLAP):
            server.files[f"/{name}"] = Path(toy, name.replace("_quantized", "")).read_bytes()
        model = choice.choose("auto", Notes())
        assert (model.name, model.identity) == (choice.DEFAULT_CLAP, clap(toy).identity)

        server.requests, progress = 0, Notes()
        monkeypatch.setattr(choice, "ABSENT_SOUND", "glass breaking")
        assert choice.choose("auto", progress) is builtin()
        assert (server.requests, len(progress.notes), choice._refusal().exists()) == (0, 1, True)


def test_calibration_gives_flat_and_sharp_models_the_same_shares():
    cosines = np.random.default_rng(0).normal(0, 0.1, (4, 500))
    cosines[:, 0] = 0.35
    flat, sharp = (softmax(calibrate(one) * one).max(axis=1) for one in (cosines / 2, cosines))
    np.testing.assert_allclose(flat, sharp, atol=0.01)


@pytest.mark.parametrize(
    ("span", "windows"),
    [
        (Segment(0, 120), [(0, 10), (20, 30), (24, 34)]),
        (Segment(1.5, 3), [(1.5, 3)]),
        (Segment(0, 10.1), [(0, 10)]),
        (Segment(10, 20), []),
    ],
)
def test_windows_are_whole_and_leave_out_silence(toy, folder, span, windows):
    source = survey(str(write(folder / "a.wav", scene(34, [(1, DOG), (26, DOG)], noise=0))))
    spans, vectors = clap(toy).embed_windows(extract(source, span), source)
    np.testing.assert_allclose(spans, np.reshape(windows, (-1, 2)), atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), np.ones(len(windows)), atol=1e-4)


def test_switching_is_resumable_and_redoes_only_the_sound_vectors(toy, sounds, library, folder):
    (folder / "c.csv").write_text("file,description\n4.wav,room tone\n")
    library.index(sounds, speech="never", catalogue=folder / "c.csv")
    db = Database(library.folder)
    parts = db.rows("SELECT rowid, * FROM parts")

    with eargrep.Library(library.folder, progress=StopMidway()) as stopping, pytest.raises(KeyboardInterrupt):
        stopping.index(sounds, speech="never", sound_model=toy)
    assert (library.status().sound_model, library.status().unanalysed) == (toy, 3)
    assert library.index(sounds, speech="never", sound_model="auto").analysed == 3
    assert (library.status().sound_model, library.status().unanalysed) == (toy, 0)
    assert db.rows("SELECT rowid, * FROM parts") == parts
    db.close()

    for number, text in enumerate(KNOWN_SOUNDS):
        assert names(library.search(text)) == [f"{number}.opus"]
    assert not library.search("helicopter")
    assert names(library.search("category:animals")) == ["0.opus"]
    assert names(library.search('name:"room tone"')) == ["4.wav"]
    for example in (sounds / "2.opus", KNOWN_SOUNDS["glass breaking"]):
        assert names(library.search(f'like:"{example}"')) == ["2.opus"]
    assert next(iter(library.describe(sounds / "2.opus").timeline[0].semantic)) == "glass break"
    assert [part.kind for part in library.describe(sounds / "4.wav").timeline] == ["silence"]

    script = """import sys, eargrep
from eargrep.sound.clap import clap
assert eargrep.Library(sys.argv[1]).search("glass breaking")
assert "_audio" not in vars(clap(sys.argv[2]).networks) and not {"torch", "huggingface_hub"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script, library.folder, toy], check=True)

    assert library.index(sounds, speech="never", sound_model="builtin").analysed == 5
    assert names(library.search("woman speaking"))[0] == "3.opus"


def test_named_files_teach_with_clap_too(toy, library, folder):
    glass = load(KNOWN_SOUNDS["glass breaking"], 48_000)
    for name, gain in (("zorblax 1", 0.99), ("zorblax 2", 0.98), ("0", 1)):
        write(folder / f"{name}.wav", gain * glass, 48_000)
    shutil.copyfile(KNOWN_SOUNDS["cat meowing"], folder / "1.opus")
    library.index(folder, speech="never", sound_model=toy)
    assert names(library.search("zorblax"))[2:] == ["0.wav"]


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "can't load the tokenizer"),
        (lambda folder: (folder / "onnx/audio_model.onnx").write_text("no"), "can't load the model file"),
        (lambda folder: shutil.copy(folder / "onnx/text_model.onnx", folder / "onnx/audio_model.onnx"), "isn't an"),
        (shutil.rmtree, "isn't there"),
    ],
)
def test_a_broken_model_is_refused_and_changes_nothing(toy, samples, tmp_path, damage, problem):
    damage(shutil.copytree(toy, tmp_path / "broken"))
    with pytest.raises(eargrep.ModelError, match=problem):
        samples.index(SAMPLES, speech="never", sound_model=str(tmp_path / "broken"))
    assert (samples.status().sound_model, samples.status().unanalysed) == ("builtin", 0)


def test_only_a_long_run_is_warned_of(toy):
    progress = Notes()
    choice.warn_of_long_run(clap(toy), [str(DOG), str(SAMPLES / "CREDITS.md")], 2, progress)
    assert not progress.notes
    choice.warn_of_long_run(clap(toy), [str(DOG)] * 1_000_000, 2, progress)
    assert "with CLAP" in progress.notes[0]
    assert "--sound-model builtin" in progress.notes[0]
