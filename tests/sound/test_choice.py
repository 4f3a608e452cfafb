"""`auto` when the hub doesn't serve CLAP. The hub here is a server of the test's own."""

import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants
from support import DOG, names

import eargrep
from eargrep.sound import choice
from eargrep.sound.builtin import builtin
from eargrep.sound.clap import KNOWN_SOUNDS


class Refuser(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Notes(eargrep.Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        server.requests, server.status = 0, 403
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(choice, "DEFAULT_CLAP", "nobody/clap")  # The real one may be in the cache.
        monkeypatch.setattr(choice, "_refusal", lambda: tmp_path / "refused")
        yield server
        server.shutdown()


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
    hub.status = 503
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


def test_the_known_sounds_are_fair_ones(library, folder):
    for number, path in enumerate(KNOWN_SOUNDS.values()):
        (folder / f"{number}.opus").write_bytes(path.read_bytes())
    library.index(folder, speech="never")
    assert [names(library.search(text)) for text in KNOWN_SOUNDS] == [[f"{number}.opus"] for number in range(4)]
    assert not library.search(choice.ABSENT_SOUND)
