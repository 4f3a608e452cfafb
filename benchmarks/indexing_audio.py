"""The inputs that indexing is timed on. Each is made once, and kept in the work folder."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import soundfile

from benchmarks.common import load, read_csv

RATE = 44_100


@cache
def music(data: Path) -> np.ndarray:
    return np.concatenate([load(path, RATE) for path in sorted((data / "gtzan").rglob("*.opus"))[::5]]) * 0.5


def _stereo_seconds(data: Path, minutes: int) -> Iterator[np.ndarray]:
    blocks = music(data)[: len(music(data)) // RATE * RATE].reshape(-1, RATE)
    for block in islice(cycle(blocks), minutes * 60):
        yield np.column_stack([block, block[::-1] * 0.1 + block])


def long_music(data: Path, path: Path, minutes: int) -> None:
    with soundfile.SoundFile(path, "w", RATE, 2) as file:
        for second in _stereo_seconds(data, minutes):
            file.write(second)


def video(data: Path, path: Path, minutes: int) -> None:
    """AAC beside 25 pictures a second. The picture is one frame of noise, repeated: it only has to be read past."""
    with av.open(str(path), "w") as container:
        pictures = container.add_stream("mpeg4", 25, width=256, height=144)
        sound = container.add_stream("aac", RATE, layout="stereo", options={"aac_coder": "fast"})
        noise = np.random.default_rng(0).integers(0, 255, (144, 256, 3), np.uint8)
        picture = bytes(pictures.encode(av.VideoFrame.from_ndarray(noise))[0])
        for second, samples in enumerate(_stereo_seconds(data, minutes)):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, second * RATE
            container.mux(sound.encode(frame))
            for number in range(second * 25, second * 25 + 25):
                packet = av.Packet(picture)
                packet.stream, packet.time_base = pictures, pictures.codec_context.time_base
                packet.pts = packet.dts = number
                container.mux(packet)
        container.mux(sound.encode(None))


def programme(data: Path, path: Path, minutes: int) -> None:
    """Half a minute each of speech, of music, and of speech over music 10 dB down, in turn."""
    length, utterances = 30 * RATE, cycle(sorted((data / "librispeech").rglob("*.mp3"))[::3])
    tunes = cycle(music(data)[: len(music(data)) // length * length].reshape(-1, length))
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for voice, band in islice(cycle([(1, 0), (0, 1), (1, 0.3)]), minutes * 2):
            talk, tune = np.zeros(0, np.float32), next(tunes)
            while len(talk) < length:
                talk = np.concatenate([talk, load(next(utterances), RATE)])
            file.write(np.clip((voice * talk[:length] / talk.std() + band * tune / tune.std()) * 0.05, -1, 1))


def one_shots(data: Path, folder: Path, count: int) -> None:
    """0.3 s each, named by the first words of the BBC's descriptions."""
    folder.mkdir()
    descriptions = cycle(row["description"] for row in read_csv(data / "text/bbc-sound-effects.csv"))
    fade = np.linspace(1, 0, round(0.3 * RATE)) ** 2
    for shot, description in zip(range(count), descriptions, strict=False):
        name = "_".join([*re.findall("[A-Za-z]+", description)[:4], f"{shot:05}"])
        start = shot * 997 % (len(music(data)) - len(fade))
        soundfile.write(folder / f"{name}.wav", music(data)[start:][: len(fade)] * fade, RATE)
