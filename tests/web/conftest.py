import os
import shutil
import sys
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient
from support import DOG, PHONE, SPEECH, THUNDER, scene, write

import eargrep
from eargrep.web.app import create_app
from eargrep.web.desk import Desk
from eargrep.web.server import Server

MARKUP = "<img src=x onerror=alert(1)>"
ODD_NAME = os.fsdecode(b'odd "\xe9"\n' + MARKUP.encode() + b".ogg") if sys.platform == "linux" else "odd é.ogg"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
)
# Notes each piece of sound that the page schedules.
LISTENER = """
window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  const peak = this.buffer.getChannelData(0).reduce((most, sample) => Math.max(most, sample), 0);
  heard.push({ when, seconds: this.buffer.duration, peak });
  return start.call(this, when);
};
"""


@pytest.fixture(scope="session")
def collection(indexed_samples, tmp_path_factory):
    """The samples, with a long file that browsers can't play, subtitles, an odd name and a broken file."""
    audio = tmp_path_factory.mktemp("x")
    write(audio / "tape.wma", scene(130, [(20, PHONE), (122, DOG)], noise=0), codec="wmav2", bit_rate=64_000)
    shutil.copy(THUNDER, audio / ODD_NAME)
    shutil.copy(SPEECH, audio / "call.m4a")
    (audio / "call.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nPlease hold for Marguerite &lt;b&gt;\n")
    (audio / "broken.wav").write_text("not audio")
    folder = shutil.copytree(indexed_samples, tmp_path_factory.mktemp("collection"), dirs_exist_ok=True)
    with eargrep.Library(folder) as library:
        library.index(audio, speech="never")
    return SimpleNamespace(folder=folder, audio=audio, odd=audio / ODD_NAME)


@pytest.fixture(scope="module")
def desk(collection, tmp_path_factory):
    with closing(Desk(shutil.copytree(collection.folder, tmp_path_factory.mktemp("desk"), dirs_exist_ok=True))) as desk:
        yield desk


@pytest.fixture(scope="module")
def client(desk):
    with TestClient(create_app(desk), base_url="http://127.0.0.1:8765") as client:
        yield client


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serving(desk, **options):
        with Server(desk, port=0, **options) as server:
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                yield server.url
            finally:
                server.stop()
                thread.join()

    return serving


@pytest.fixture(scope="module")
def url(desk, serving):
    with serving(desk) as url:
        yield url


# Playwright keeps an event loop running in this thread, so it mustn't outlast the module that uses it.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the page's tests need chromium or chrome on PATH")
    expect.set_options(timeout=120_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)) as one,
    ):
        yield one


@pytest.fixture
def page(browser, url):
    """A tab that fails its test on any script error, alert, or request to another host."""
    trouble = []
    with closing(browser.new_context(base_url=url, viewport={"width": 1100, "height": 760})) as context:
        context.add_init_script(LISTENER)
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and trouble.append(line.text))
        page.on(
            "request",
            lambda sent: sent.url.startswith("http") and "//127.0.0.1:" not in sent.url and trouble.append(sent.url),
        )
        yield page
    assert not trouble
