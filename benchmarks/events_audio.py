"""The recordings that the key-event benchmark searches, made once from the public data, with their truth."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.common import load, read_csv
from eargrep import Library

RATE = 16_000
AMBIENCES = ("rain", "wind", "sea waves", "crickets", "crackling fire")
PAPER_GENRES = ("classical", "pop", "rock", "disco")
DTMF = {key: ((697, 770, 852, 941)[at // 3], (1209, 1336, 1477)[at % 3]) for at, key in enumerate("123456789*0#")}


@dataclass
class Corpus:
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What teaches each label."""
    truth: list[tuple[str, float, float, str]] = field(default_factory=list)
    """Path, start, end and label of everything in the audio to search."""


def prepared(make: Callable[[Path, Path], Corpus], data: Path, work: Path) -> tuple[Corpus, Path]:
    """A corpus, and the folder of a library that holds its audio and no detector."""
    folder = work / "events" / make.__name__
    if not (folder / "corpus.json").exists():
        (folder / "audio").mkdir(parents=True, exist_ok=True)
        corpus = make(data, folder)
        corpus.examples = dict(corpus.examples)
        with Library(folder / "library") as library:
            library.index(folder / "audio", speech="never")
        (folder / "corpus.json").write_text(json.dumps(asdict(corpus)))
    return Corpus(**json.loads((folder / "corpus.json").read_text())), folder / "library"


def save(path: Path, samples: np.ndarray, rate: int = RATE) -> str:
    soundfile.write(path, samples * (0.9 / np.abs(samples).max()), rate)
    return str(path)


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(samples)))) + 1e-9


def trimmed(samples: np.ndarray) -> np.ndarray:
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[loud[0] : loud[-1] + 1]


def _keywords(source: Path, folder: Path) -> Corpus:
    """Ten speakers teach each word. The words of speakers who teach nothing are joined in random order."""
    rng, corpus = np.random.default_rng(0), Corpus()
    by_speaker = defaultdict(list)
    for clip in sorted(source.glob("*/*.opus")):
        by_speaker[clip.name.split("_")[0]].append(clip)
    tests = []
    for _speaker, clips in sorted(by_speaker.items(), key=lambda item: (-len({c.parent for c in item[1]}), item[0])):
        words = {clip.parent.name: clip for clip in clips if clip.parent.name != "other"}
        wanted = {word: clip for word, clip in words.items() if len(corpus.examples[word]) < 10}
        for word, clip in wanted.items():
            corpus.examples[word].append(str(clip))
        tests += [] if wanted else clips
    path, pieces, at = folder / "audio/words.flac", [], 0
    for index in rng.permutation(len(tests)):
        word = load(tests[index])
        corpus.truth.append((str(path), at / RATE, (at + len(word)) / RATE, tests[index].parent.name))
        pieces += [word / np.abs(word).max() * rng.uniform(0.3, 1), np.zeros(rng.integers(RATE // 4))]
        at += len(word) + len(pieces[-1])
    save(path, np.concatenate(pieces) + rng.normal(0, 0.001, at))
    return corpus


def english(data: Path, folder: Path) -> Corpus:
    return _keywords(data / "keywords-english", folder)


def arabic(data: Path, folder: Path) -> Corpus:
    return _keywords(data / "keywords-arabic", folder)


def ambience(clips: list[Path], seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Clips at one level, faded into each other."""
    bed, at = np.zeros(round((seconds + 6) * RATE), np.float32), 0
    while at < seconds * RATE:
        clip = trimmed(load(clips[rng.integers(len(clips))]))
        if len(clip) > 3 * RATE and np.abs(clip).max() < 12 * rms(clip):
            edge = np.minimum(np.arange(len(clip)), np.arange(len(clip))[::-1])
            bed[at : at + len(clip)] += clip / rms(clip) * np.sqrt(np.minimum(edge / RATE, 1))
            at += len(clip) - RATE
    return bed[: round(seconds * RATE)]


def scenes(data: Path, folder: Path) -> Corpus:
    """Fold 1 of ESC-50 teaches. Eight clips a class from folds 2 and 3 lie 6 dB above ambience, four classes a file."""
    rng, corpus = np.random.default_rng(0), Corpus()
    rows = read_csv(data / "esc50/labels.csv")
    beds = [data / "esc50" / row["file"] for row in rows if row["label"].replace("_", " ") in AMBIENCES]
    labels = sorted({row["label"] for row in rows if row["label"].replace("_", " ") not in AMBIENCES})
    for number, group in enumerate(np.array_split(rng.permutation(labels), 11)):
        events = []
        for label in map(str, group):
            clips = [(row["fold"], data / "esc50" / row["file"]) for row in rows if row["label"] == label]
            corpus.examples[label] = [str(clip) for fold, clip in clips if fold == "1"][:5]
            events += [(label, clip) for fold, clip in clips if fold != "1"][:8]
        path, mix = folder / f"audio/scene{number}.flac", ambience(beds, 10 * len(events), rng)
        for slot, index in enumerate(rng.permutation(len(events))):
            label, sound = events[index][0], trimmed(load(events[index][1]))
            first = round((10 * slot + rng.uniform(1.5, 3.5)) * RATE)
            under = mix[first : first + len(sound)]
            under += sound * (2 * rms(under) / rms(sound))
            corpus.truth.append((str(path), first / RATE, (first + len(sound)) / RATE, label))
        save(path, mix)
    return corpus


def genres(data: Path, folder: Path) -> Corpus:
    """Half of the tracks and speakers teach. Pieces of the others are spliced. All of it is encoded as Opus."""
    rng, corpus = np.random.default_rng(0), Corpus()
    sources = {genre: [load(track) for track in sorted(data.glob(f"gtzan/{genre}/*"))] for genre in PAPER_GENRES}
    speakers = sorted(path for path in (data / "librispeech").iterdir() if path.is_dir())
    sources["speech"] = [np.concatenate([load(clip) for clip in sorted(s.glob("*/*.mp3"))[:8]]) for s in speakers]

    def encoded(path: Path, samples: np.ndarray) -> str:
        with soundfile.SoundFile(path, "w", RATE, 1, format="OGG", subtype="OPUS") as file:
            for first in range(0, len(samples), RATE):
                file.write(samples[first : first + RATE])
        return str(path)

    pieces = []
    for label, tracks in sources.items():
        tracks = [0.08 * track[: 30 * RATE] / rms(track) for track in tracks]
        corpus.examples[label] = [encoded(folder / f"{label}{n}.opus", t) for n, t in enumerate(tracks[::2])]
        for track in tracks[1::2]:
            pieces += [(label, piece) for piece in np.split(track, [round(rng.uniform(0.35, 0.65) * len(track))])]
    path, at = folder / "audio/spliced.opus", 0
    pieces = [pieces[index] for index in rng.permutation(len(pieces))]
    for label, piece in pieces:
        corpus.truth.append((str(path), at / RATE, (at + len(piece)) / RATE, label))
        at += len(piece)
    encoded(path, np.concatenate([piece for _label, piece in pieces]))
    return corpus


def _signals(folder: Path, rate: int, sounds: dict[str, np.ndarray], targets: list[str], repeats: int) -> Corpus:
    """Five of each target teach, as spans of a file that isn't searched. Noise is white, 0 to 15 dB below them."""
    rng, corpus = np.random.default_rng(0), Corpus()
    for path, labels in ((folder / "taught.wav", targets * 5), (folder / "audio/signals.wav", list(sounds) * repeats)):
        mix = rng.normal(0, 1, (len(labels) + 1) * rate).astype(np.float32)
        for slot, label in enumerate(map(str, rng.permutation(labels))):
            sound, start = sounds[label], round(slot + rng.uniform(0.3, 0.7), 3)
            mix[round(start * rate) :][: len(sound)] += sound / rms(sound) * 10 ** (rng.uniform(0, 15) / 20)
            if path.stem == "taught":
                corpus.examples[label].append(f"{path}@{start}-{start + len(sound) / rate:.3f}")
            else:
                corpus.truth.append((str(path), start, start + len(sound) / rate, label))
        save(path, mix, rate)
    return corpus


def dtmf(data: Path, folder: Path) -> Corpus:
    time = np.arange(round(0.12 * RATE)) / RATE
    tones = {key: np.sin(2 * np.pi * np.outer(pair, time)).sum(axis=0) for key, pair in DTMF.items()}
    return _signals(folder, RATE, tones, list("0123456789"), 20)


def ultrasound(data: Path, folder: Path) -> Corpus:
    """Chirps about 40 kHz, among chirps about 25 and 65 kHz."""
    time = np.arange(round(0.05 * 192_000)) / 192_000
    sweep = 1.1 * time - 2 * time**2
    chirps = {f"{kilohertz}kHz": np.sin(2000 * np.pi * kilohertz * sweep) for kilohertz in (25, 40, 65)}
    return _signals(folder, 192_000, chirps, ["40kHz"], 50)
