"""Audio and commands that many tests share."""

import hashlib
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import numpy as np

from eargrep.audio import decode
from eargrep.audio.source import Source

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
DOG, THUNDER, SIREN = SAMPLES / "ZOOM0042.WAV", SAMPLES / "0113.ogg", SAMPLES / "0127.ogg"
PHONE, BIRDS, SPEECH = SAMPLES / "REC_0023.mp3", SAMPLES / "REC_0019.mp3", SAMPLES / "memo_004.m4a"
RATE = 16_000
COMMAND = [sys.executable, "-m", "eargrep"]


def load(path, rate=RATE):
    samples, own_rate = decode.read(Source(str(path)))
    return decode.resample(decode.downmix(samples), own_rate, rate)


def scene(seconds, events, *, noise=0.002, rate=RATE):
    """Faint noise with each (time, samples or path) mixed in."""
    mix = np.random.default_rng(0).normal(0, noise, round(seconds * rate)).astype(np.float32)
    for time, sound in events:
        sound = sound if isinstance(sound, np.ndarray) else load(sound, rate)
        mix[round(time * rate) :][: len(sound)] += 0.5 * sound
    return mix


def write(path, samples, rate=RATE, *, codec=None, bit_rate=None, **tags):
    """Encode mono or [channels, samples] floats in the format that the suffix names."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo"}.get(len(samples), f"{len(samples)} channels")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec or container.default_audio_codec, rate, layout=layout)
        if bit_rate:
            stream.bit_rate = bit_rate
        for first in range(0, samples.shape[1], 1 << 15):
            frame = av.AudioFrame.from_ndarray(
                samples[:, first : first + (1 << 15)].T.reshape(1, -1).copy(), "flt", layout
            )
            frame.sample_rate, frame.pts = rate, first
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def run(*arguments, library=None, cwd=None):
    """The `eargrep` command as a new process."""
    environment = os.environ | ({"EARGREP_LIBRARY": str(getattr(library, "folder", library))} if library else {})
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=300, check=False)


def names(hits):
    return [Path(hit.path).name for hit in hits]


def contents(folder):
    """What a library holds, without its row ids, which depend on the order in which workers finish."""
    tables = {
        "files": "SELECT path, size, problem, text, vector, folders, tags FROM files"
        " LEFT JOIN meanings ON meanings.id = meaning LEFT JOIN details ON file = files.id",
        "audio": "SELECT path, recordings.duration, part, levels, cells, wavelets, frames, spans, acoustics, vectors"
        " FROM files JOIN recordings ON recordings.id = files.recording AND sequence"
        " JOIN parts ON parts.recording = recordings.id JOIN windows USING (part)"
        " WHERE windows.recording = recordings.id",
    }
    with closing(sqlite3.connect(Path(folder, "library.sqlite"))) as connection:
        # A digest for each row keeps a failure's report short.
        return {
            name: sorted((row[0], hashlib.sha256(repr(row).encode()).hexdigest()) for row in connection.execute(sql))
            for name, sql in tables.items()
        }


def start(command, **options):
    """In a process group of its own that heeds Ctrl-C, which a shell's background jobs don't."""
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, start_new_session=True, preexec_fn=heed, **options)
