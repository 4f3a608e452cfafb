"""The speed of indexing speech beside faster-whisper with the same model, and the memory that it takes."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import loky
import numpy as np
import psutil
import soundfile

from eargrep import Library
from eargrep.speech.model import DEFAULT_SPEECH_MODEL, prepare
from eargrep.text.spoken import tokens
from eargrep.timeline import Segment

from .common import COMMAND, load, parser, report
from .speech import transcripts, word_recall
from .speech_audio import RATE, Placed, join, librispeech

_MEASURES = ("long", "short", "memory")


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall seconds, and CPU seconds with those of the workers."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def peer_model(work: Path) -> Path:
    folder = work / "faster-whisper"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        TransformersConverter(DEFAULT_SPEECH_MODEL, copy_files=["tokenizer.json"]).convert(folder, quantization="int8")
    return folder


def compare(name: str, placed: list[Placed], folder: Path, model: Path, word_times: list[bool]) -> None:
    """Both sides load their models inside the time, and detect the language."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    paths = list(dict.fromkeys(one.path for one in placed))
    audio = sum(one.span.duration for one in placed)
    with Library(folder / "library") as library:
        wall, cpu = timed(partial(library.index, paths))
        recall = word_recall(placed, transcripts(library, placed))
    report(f"{name}, {audio:.0f} s: eargrep", f"{audio / wall:.1f}x, {cpu:.1f} CPU s, word recall {recall:.3f}")

    heard: dict[str, list[str]] = {}

    def peer(with_times: bool) -> None:
        threads = loky.cpu_count()  # As many as eargrep takes.
        pipeline = BatchedInferencePipeline(WhisperModel(str(model), "cpu", compute_type="int8", cpu_threads=threads))
        for path in paths:
            segments, _ = pipeline.transcribe(load(Path(path)), beam_size=1, batch_size=8, word_timestamps=with_times)
            heard[path] = tokens(" ".join(segment.text for segment in segments))

    for with_times in word_times:
        its_wall, its_cpu = timed(partial(peer, with_times))
        label = f"{name}: faster-whisper {'with' if with_times else 'without'} word times"
        report(label, f"{audio / its_wall:.1f}x, {its_cpu:.1f} CPU s, word recall {word_recall(placed, heard):.3f}")
        report("  eargrep's speed against it", f"{its_wall / wall:.2f}x by the clock, {its_cpu / cpu:.2f}x by CPU")


def memory(speech: np.ndarray, hours: float, folder: Path) -> None:
    """The peak of all of a run's processes together."""
    path = folder / f"{hours}.flac"
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for left in range(round(hours * 3600 * RATE), 0, -len(speech)):
            file.write(speech[:left])
    command = [*COMMAND, "index", "--library", folder / f"{hours}.eargrep", path]
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
        time.sleep(0.2)
    report(f"peak memory for {hours} h of speech, MB", peak >> 20)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=float, help="use about this much speech as long files, not all of it")
    arguments.add_argument("--files", type=int, help="use about this many short files, not all of them")
    arguments.add_argument("--hours", type=float, nargs="+", default=[1, 10], help="the lengths for memory")
    arguments.add_argument("--only", nargs="+", choices=_MEASURES, default=_MEASURES[:2])
    arguments.add_argument("--word-times-only", action="store_true", help="skip the peer's run without word times")
    options = arguments.parse_args()
    prepare(DEFAULT_SPEECH_MODEL)
    word_times = [True] if options.word_times_only else [True, False]
    for measure in options.only:
        folder = options.work / f"speech-{measure}"
        shutil.rmtree(folder, ignore_errors=True)
        if measure == "long":
            placed = join(librispeech(options.data, options.minutes), folder / "audio", 2)
            compare("long files", placed, folder, peer_model(options.work), word_times)
        elif measure == "short":
            chosen = librispeech(options.data, options.files and options.files * 7.8 / 60)
            placed = [Placed(str(one.path), Segment(0, len(load(one.path)) / RATE), one.words) for one in chosen]
            compare(f"{len(placed)} short files", placed, folder, peer_model(options.work), word_times)
        else:
            speech = load(Path(join(librispeech(options.data, 10), folder, 1)[0].path))
            for hours in options.hours:
                memory(speech, hours, folder)


if __name__ == "__main__":
    main()
