"""Finding spoken words: keywords, typed word lists, times, speech under music, and invented words."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from rapidfuzz.distance import LCSseq

from eargrep import Library
from eargrep.text.spoken import tokens

from .common import esc50_library, parser, report
from .speech_audio import Placed, festvox, join, librispeech, splice_keywords

_MEASURES = ("english", "russian", "times", "music", "invented")
_DRAWS = 200


def transcripts(library: Library, placed: list[Placed]) -> dict[str, list[str]]:
    paths = dict.fromkeys(one.path for one in placed)
    return {path: tokens(" ".join(line.text for line in library.describe(path).transcript)) for path in paths}


def word_recall(placed: list[Placed], heard: dict[str, list[str]]) -> float:
    """The share of the words said that are in the transcripts, in order."""
    said = defaultdict(list)
    for one in placed:
        said[one.path] += one.words
    return sum(LCSseq.similarity(words, heard[path]) for path, words in said.items()) / sum(map(len, said.values()))


def keyword_counts(library: Library, placed: list[Placed]) -> np.ndarray:
    """For every word of five letters or more: times said, found, found wrongly, and found exactly."""
    counts = []
    for word in sorted({word for one in placed for word in one.words if len(word) >= 5}):
        left = Counter({one: one.words.count(word) for one in placed if word in one.words})
        said, found, wrong, exact = left.total(), 0, 0, 0
        for hit in library.search(f"said:{word}", limit=None):
            there = [one for one in +left if one.path == hit.path and one.span.intersects(hit.span)]
            left.subtract(there[:1])
            found, wrong = found + bool(there), wrong + (not there)
            exact += bool(there) and not hit.why[0].detail.startswith("sounds like")
        counts.append((said, found, wrong, exact))
    return np.array(counts)


def keywords(name: str, placed: list[Placed], folder: Path) -> None:
    with Library(folder / "library") as library:
        library.index(folder / "audio")
        report(f"{name}: minutes", sum(one.span.duration for one in placed) / 60)
        report(f"{name}: word recall", word_recall(placed, transcripts(library, placed)))
        counts = keyword_counts(library, placed)
    said, found, wrong, exact = counts.sum(axis=0)
    report(f"{name}: {len(counts)} keywords, recall", float(found / said))
    report(f"{name}: keywords, precision", float(found / (found + wrong)))
    report(f"{name}: keywords, recall of exact matches alone", float(exact / said))
    rng = np.random.default_rng(0)
    for size in (5, 10, 20):
        lists = np.array([counts[rng.choice(len(counts), size, replace=False)].sum(axis=0) for _ in range(_DRAWS)])
        report(f"{name}: {size} words, found", float(np.mean(lists[:, 1] / lists[:, 0])))
        false = lists[:, 2] / np.maximum(lists[:, 1] + lists[:, 2], 1)
        report(f"{name}: {size} words, false acceptance (share of hits)", float(false.mean()))


def times(placed: list[Placed], folder: Path) -> None:
    placed = [one for one in placed if one.words != ("other",)]
    errors = []
    with Library(folder / "library") as library:
        library.index(folder / "audio")
        for word in sorted({one.words[0] for one in placed}):
            for hit in library.search(f"said:{word}", limit=None):
                spans = [one.span for one in placed if one.words == (word,)]
                errors.append(min(max(abs(hit.start - span.start), abs(hit.end - span.end)) for span in spans))
    report(f"times: hits for {len(placed)} spliced words", len(errors))
    report("times: share of all hits within 0.3 s at both ends", float(np.mean(np.array(errors) <= 0.3)))
    report("times: hits over 1.5 s off, which are other words", int(np.sum(np.array(errors) > 1.5)))


def under_music(placed: list[Placed], folder: Path) -> None:
    recalls = {}
    with Library(folder / "library") as library:
        for mode in ("auto", "always"):
            library.index(folder / "audio", speech=mode)
            recalls[mode] = word_recall(placed, transcripts(library, placed))
            report(f"music at 0 dB: word recall, --speech {mode}", recalls[mode])
    report("music at 0 dB: auto against always", recalls["auto"] / recalls["always"])


def invented(data: Path, work: Path, folder: Path) -> None:
    with esc50_library(data, work) as shared:
        source = shared.folder
    clips = sorted((data / "esc50/audio").iterdir())
    with Library(shutil.copytree(source, folder / "library")) as library:
        library.index(data / "esc50/audio")
        worded = {clip.name: lines for clip in clips if (lines := library.describe(clip).transcript)}
    for name, lines in worded.items():
        report(f"  {name}", " ".join(line.text for line in lines))
    report(f"ESC-50: clips with words, of {len(clips)}", len(worded))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=float, help="use about this much of each corpus, not all of it")
    arguments.add_argument("--festvox", type=Path, help="where Debian's festvox-ru is unpacked, for Russian")
    arguments.add_argument("--only", nargs="+", choices=_MEASURES, default=_MEASURES)
    options = arguments.parse_args()
    data, minutes = options.data, options.minutes
    for measure in options.only:
        folder = options.work / f"speech-{measure}"
        shutil.rmtree(folder, ignore_errors=True)
        audio = folder / "audio"
        if measure == "english":
            keywords("English", join(librispeech(data, minutes, skip=1), audio, 2), folder)
        elif measure == "russian" and options.festvox:
            keywords("Russian", join(festvox(options.festvox, minutes), audio, 2), folder)
        elif measure == "times":
            times(splice_keywords(data, audio, round((minutes or 32) * 2.5)), folder)
        elif measure == "music":
            tracks = sorted((data / "gtzan").glob("*/*.opus"), key=lambda path: path.name.split(".")[1])
            under_music(join(librispeech(data, minutes, skip=1), audio, 2, tracks * 4), folder)
        elif measure == "invented":
            invented(data, options.work, folder)


if __name__ == "__main__":
    main()
