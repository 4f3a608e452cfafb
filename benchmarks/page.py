"""The page in headless Chromium, on a library of 10,000 files: keystroke to results, and key press to sound."""

import io
import itertools
import json
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import COMMAND, esc50_library, load, parser, read_csv, report
from eargrep import Library
from eargrep.export.text import legal_name

FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
)
# The page isn't instrumented: this watches it from outside. Times run from the key event's own timestamp.
STOPWATCH = """
let pressed, done;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
window.expect = (what) => { window.lap = new Promise((resolve) => (done = { what, resolve })); };
const finish = (what, later = 0) => done?.what === what && done.resolve(performance.now() + later - pressed);
addEventListener("DOMContentLoaded", () => {
  // A task queued from an animation frame runs once that frame is painted.
  new MutationObserver(() => main.ariaBusy === "false" && requestAnimationFrame(() => setTimeout(finish, 0, "results")))
    .observe(main, { attributeFilter: ["aria-busy"] });
});
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  finish("sound", 1000 * (when - this.context.currentTime + this.context.baseLatency));
  return start.call(this, when);
};
"""


def make_files(data: Path, folder: Path, count: int) -> None:
    """Hard links to ESC-50's clips: a third named by class, a tenth by a BBC description, the rest by number."""
    labels = read_csv(data / "esc50/labels.csv")
    described = [row["description"] for row in read_csv(data / "text/bbc-sound-effects.csv")][::16]
    firsts: dict[str, Path] = {}
    for number, row in zip(range(count), itertools.cycle(labels)):
        words = row["label"] if number % 3 == 0 else "ZOOM"
        if number % 10 == 1:
            words = legal_name(described[number // 10 % len(described)], 80)
        path = folder / f"{number // 500:02}" / f"{words} {number:05}.opus"
        path.parent.mkdir(parents=True, exist_ok=True)
        first = firsts.setdefault(row["file"], path)
        if not path.exists():
            if first == path:
                shutil.copy(data / "esc50" / row["file"], path)
            else:
                os.link(first, path)


def make_tape(data: Path, path: Path, hours: float) -> None:
    """A variable-rate MP3 that is silent, to be quick to index, but for a dog every half hour."""

    def minute(samples: np.ndarray) -> bytes:
        file = io.BytesIO()
        with av.open(file, "w", "mp3", container_options={"write_xing": "0", "id3v2_version": "0"}) as container:
            stream = container.add_stream("mp3", 8000, layout="mono", bit_rate=32_000 if samples.any() else 8000)
            frame = av.AudioFrame.from_ndarray(np.pad(samples, (0, 480_000 - len(samples)))[None], "fltp", "mono")
            frame.sample_rate = 8000
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return file.getvalue()

    dogs = [row["file"] for row in read_csv(data / "esc50/labels.csv") if row["label"] == "dog"]
    silence = minute(np.zeros(1, np.float32))
    barks = (minute(load(data / "esc50" / dog, 8000)) for dog in dogs[: round(2 * hours)])
    path.write_bytes(b"".join(silence * 29 + bark for bark in barks))


def lap(page: Page, what: str, key: str) -> float:
    page.evaluate("expect", what)
    page.keyboard.press(key)
    return float(page.evaluate("Promise.race([lap, new Promise((_, fail) => setTimeout(fail, 30000, 'no answer'))])"))


def summarise(measure: str, milliseconds: list[float]) -> None:
    median, high = np.percentile(milliseconds, [50, 95])
    report(f"{measure}, ms (median, 95th percentile, of)", f"{median:.0f}, {high:.0f}, {len(milliseconds)}")


def measure(page: Page, queries: list[str]) -> None:
    page.get_by_role("searchbox").fill("rain")
    page.wait_for_selector(".hit")
    typing, following, jumping, deep = [], [], [], []
    for query in queries:
        page.get_by_role("searchbox").fill("")
        for letter in query:
            typing.append(lap(page, "results", letter))
            page.wait_for_timeout(150)
        if page.locator(".hit").count() > 12:
            for key in ["ArrowDown"] * 3 + ["PageDown"]:
                page.wait_for_timeout(400)
                (following if key == "ArrowDown" else jumping).append(lap(page, "sound", key))
            page.keyboard.press("Escape")
    summarise("Keystroke to painted results", typing)
    summarise("Arrow key to sound", following)
    summarise("Key to sound, for a hit that wasn't fetched ahead", jumping)

    page.get_by_role("searchbox").fill("")
    page.get_by_role("searchbox").fill("sound:dog path:long-tape")
    page.wait_for_selector(".hit")
    for _ in range(min(12, page.locator(".hit").count())):
        lap(page, "sound", "ArrowDown")
        page.wait_for_timeout(200)
        deep.append(lap(page, "sound", "ArrowRight"))  # A seek is never fetched ahead.
    summarise("Key to sound, seeking in the long MP3", deep)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--files", type=int, default=10_000)
    arguments.add_argument("--hours", type=float, default=10, help="of the long MP3; at most 12")
    arguments.add_argument("--queries", type=int, default=10)
    options = arguments.parse_args()
    folder, audio = options.work / "page.eargrep", options.work / "page"
    if not folder.exists():  # Analysis is by content, so the links need none of their own.
        esc50_library(options.data, options.work).close()
        shutil.copytree(options.work / "esc50.eargrep", folder)
    make_files(options.data, audio, options.files)
    if not (audio / "long-tape.mp3").exists():
        make_tape(options.data, audio / "long-tape.mp3", options.hours)
    with Library(folder) as library:
        library.index(audio, speech="never")
        library.forget(options.data / "esc50/audio")
        report("Files", library.status().files)

    classes = sorted({row["label"].replace("_", " ") for row in read_csv(options.data / "esc50/labels.csv")})
    queries = [*classes[:: max(1, len(classes) // options.queries)], "heavy door creaks then slams"]
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    command = [*COMMAND, "serve", "--port", "0", "--json", "--library", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as playwright:
        try:
            with closing(playwright.chromium.launch(executable_path=chromium, args=FLAGS)) as browser:
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.add_init_script(STOPWATCH)
                page.goto(json.loads(server.stdout.readline())["url"])
                measure(page, queries)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
