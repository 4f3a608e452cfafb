"""A user who reads notes, and a model hub of the test's own."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from huggingface_hub import constants

import eargrep
from eargrep.sound import choice


class Notes(eargrep.Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += not self.path.startswith("/api/")  # The client also asks about itself.
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content else self.server.refusal)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@contextmanager
def local_hub(monkeypatch, folder):
    """It serves what is put in its `files`, and refuses the rest."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusal, server.files = 0, 403, {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(choice, "DEFAULT_CLAP", f"nobody/toy-clap-{server.server_port}")
        monkeypatch.setattr(choice, "_refusal", lambda: folder / "refused")
        try:
            yield server
        finally:
            server.shutdown()
