"""`auto` when the hub doesn't serve CLAP. The hub here is a server of the test's own."""

import os
import time

import pytest
from huggingface_hub import constants
from stand_ins import Notes, local_hub
from support import DOG

import eargrep
from eargrep.sound import choice
from eargrep.sound.builtin import builtin


@pytest.fixture
def hub(indexed_samples, monkeypatch, tmp_path):
    """The samples are indexed first, which fetches the other models from the real hub."""
    with local_hub(monkeypatch, tmp_path) as server:
        yield server


def test_a_refusal_is_told_in_one_line_and_remembered_for_some_days(hub):
    progress = Notes()
    assert [choice.choose("auto", progress) for _ in range(2)] == [builtin()] * 2
    assert hub.requests == 1
    assert progress.notes[0] == progress.notes[1]
    assert "built-in" in progress.notes[0]
    assert "403" in progress.notes[0]
    assert "\n" not in progress.notes[0]

    os.utime(choice._refusal(), (0, time.time() - choice.REMEMBER_DAYS * 86400 - 60))
    choice.choose("auto", progress)
    assert hub.requests == 2


def test_asking_for_clap_always_tries_and_never_falls_back(hub):
    choice.choose("auto", Notes())
    with pytest.raises(eargrep.ModelError, match="can't download"):
        choice.choose("clap", Notes())
    assert hub.requests > 1


def test_a_passing_fault_is_not_remembered(hub):
    hub.refusal = 503
    assert [choice.choose("auto", Notes()) for _ in range(2)] == [builtin()] * 2
    assert hub.requests == 2


def test_offline_it_falls_back_without_a_request(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    progress = Notes()
    assert choice.choose("auto", progress) is builtin()
    assert (hub.requests, choice._refusal().exists()) == (0, False)
    assert "can't be reached" in progress.notes[0]


def test_a_library_keeps_its_model(hub, samples):
    samples.index(DOG, speech="never", sound_model="auto")
    assert (hub.requests, samples.status().sound_model) == (0, "builtin")
