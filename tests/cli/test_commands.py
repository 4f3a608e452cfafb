import json
import os
import shutil
import subprocess
import sys

import pytest
from support import COMMAND, DOG, SAMPLES, run


def test_the_main_job(library, folder):
    shutil.copy(DOG, folder / "0001.wav")
    done = run("search", "dog barking", ".", "--json", "--speech", "never", library=library, cwd=folder)
    (hit,) = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0 and "Indexed 1 file" in done.stderr
    assert list(hit) == ["path", "start", "end", "score", "why"] and hit["path"] == str(folder / "0001.wav")
    assert hit["why"] == [{"source": "sound", "detail": "sounds like dog bark"}]


def test_nothing_found_is_status_one_with_a_hint(samples):
    done = run("search", "helicopter", library=samples)
    assert (done.returncode, done.stdout) == (1, "") and "--min-score 0" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "dog duration:x"], "    ^"),
        (["search", "dog", "barking"], "whole query in quotes"),
        (["search", "dog", "--limt", "3"], "No such option"),
        (["search", "dog", "--speech", "never"], "needs a PATH"),
        (["search", "dog", "-o", "hits.csv"], "No such option"),
        (["search", "dog", "--clips", "--json"], "--clips needs a folder"),
        (["search", "dog", "--padding", "2"], "--padding is for"),
        (["dog barking", "samples"], "eargrep search 'dog barking' samples"),
        (["serach", "dog"], "eargrep search dog"),
        (["forget", ""], "a path is empty"),
        (["search", "dog", ""], "a path is empty"),
        (["describe", "missing.wav"], "no such file"),
    ],
)
def test_an_error_is_status_two_and_names_its_cause(samples, arguments, message):
    done = run(*arguments, library=samples)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr and "Traceback" not in done.stderr


def test_an_empty_library_is_named(library):
    assert f"empty ({library.folder})" in run("search", "dog", library=library).stderr


def test_a_query_may_begin_with_minus_h(samples):
    assert "ZOOM0042" in run("search", "-horse dog", library=samples).stdout
    assert "Commands:" in run("-h", library=samples).stdout


def test_a_clip_of_one_word_suggests_padding(samples, folder):
    shutil.copy(DOG, folder / "a.wav")
    (folder / "a.srt").write_text("1\n00:00:01,000 --> 00:00:01,500\nMarguerite\n")
    done = run("search", "Marguerite", folder, "--speech", "never", "--clips", folder / "clips", library=samples)
    assert "Saved 1 clip" in done.stderr and "--padding" in done.stderr


def test_labels_of_several_files_are_warned_of(samples):
    assert "mixes the times of 14 files" in run("search", "duration:0..", "--format", "srt", library=samples).stderr


def test_a_cut_list_says_so(samples, folder):
    for copy in range(25):
        shutil.copy(DOG, folder / f"{copy}.wav")
    cut = run("search", "-thunder dog", folder, "--speech", "never", library=samples)
    assert len(cut.stdout.splitlines()) == 20 and "there are more" in cut.stderr
    assert len(run("search", "dog", "--format", "csv", library=samples).stdout.splitlines()) == 1 + 26


def test_status_describe_explain_and_forget(samples):
    assert "dog bark" in run("describe", DOG, library=samples).stdout
    assert (
        json.loads(run("explain", "kaboom", "--json", library=samples).stdout)["terms"][0]["onomatopoeia"]["boom"] == 1
    )
    assert json.loads(run("forget", DOG, "--json", library=samples).stdout) == {"removed": 1}
    status = json.loads(run("status", "--json", library=samples).stdout)
    assert (status["files"], status["sound_model"], status["roots"]) == (13, "builtin", [str(SAMPLES)])
    assert DOG.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table(samples):
    reader, terminal = os.openpty()
    subprocess.run([*COMMAND, "search", "dog", "--library", samples.folder], stdout=terminal, cwd=SAMPLES, check=True)
    shown = os.read(reader, 4096).decode()
    assert "score" in shown and "ZOOM0042.WAV" in shown and "\t" not in shown


def test_a_search_loads_nothing_that_it_does_not_need(samples):
    script = f"import sys, eargrep; assert eargrep.Library({str(samples.folder)!r}).search('dog'); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "onnxruntime" in loaded
    assert not loaded & {"av", "fastapi", "huggingface_hub", "onnx", "scipy", "sklearn", "torch"}
