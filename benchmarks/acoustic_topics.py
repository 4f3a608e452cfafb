"""Audio to layer on ESC-50: the paper's acoustic topic model (MFCC words, LDA, SVM) beside `learn`."""

import csv
import shutil
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.fft import dct
from sklearn.cluster import MiniBatchKMeans

from benchmarks.common import esc50_library, load, parser, read_csv, report
from eargrep import Library
from eargrep.hits import THRESHOLD
from eargrep.layer.methods import METHODS, Corpus
from eargrep.models.trunk import mel_power

ACOUSTIC_WORDS = 500
TOPICS = 100
COEFFICIENTS = 13
HITS_PER_CLASS = 50

Clips = list[dict[str, str]]


class AcousticText(Corpus):
    """Each text is a clip's acoustic words."""

    @cached_property
    def stems(self) -> list[list[str]]:
        return [text.split() for text in self.texts]


def cepstra(path: Path) -> np.ndarray:
    """MFCCs and their slopes every 20 ms, leaving out the silence that pads short clips."""
    power = mel_power(load(path), 40)[::2]
    mfcc = dct(np.log(power / power.max() + 1e-8), norm="ortho")[:, :COEFFICIENTS]
    return np.hstack([mfcc, np.gradient(mfcc, axis=0)])[power.sum(axis=1) >= 1e-5 * power.sum(axis=1).max()]


def acoustic_topics(clips: Clips) -> float:
    frames = [cepstra(Path(clip["file"])) for clip in clips]
    spread = np.concatenate(frames).std(axis=0)
    frames = [own / spread for own in frames]
    codebook = MiniBatchKMeans(ACOUSTIC_WORDS, n_init=1, random_state=0).fit(np.concatenate(frames)[::5])
    texts = [" ".join(map(str, codebook.predict(own))) for own in frames]
    labels, folds = (np.array([clip[column] for clip in clips]) for column in ("label", "fold"))
    prepared = METHODS["lda-gibbs"].prepare(AcousticText(texts, embed=np.asarray), TOPICS)
    return prepared.accuracy(labels[:, None] == np.unique(labels), [np.flatnonzero(folds == f) for f in set(folds)])


def ours(indexed: Path, clips: Clips, fold: str | None) -> np.ndarray:
    """The counts of [clips, clips put in their class, default hits, right default hits].

    Rows name the files outside `fold`, and those in it are scored. With None the rows name no file.
    """
    truth = {clip["file"]: clip["label"] for clip in clips if fold in (None, clip["fold"])}
    rows = [("" if clip["file"] in truth else clip["file"], clip["label"]) for clip in clips]
    found = []
    with tempfile.TemporaryDirectory() as folder, Library(shutil.copytree(indexed, Path(folder, "copy"))) as library:
        with Path(folder, "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("file", "category"), *rows])
        library.learn(Path(folder, "catalogue.csv"))
        for label in sorted(set(truth.values())):
            limit = HITS_PER_CLASS * (1 if fold else 2)
            hits = library.search(f'category:"{label}"', truth, limit=limit, min_score=0)
            found += [(hit.score, hit.path, label) for hit in hits]
    guesses = {path: label for _score, path, label in sorted(found)}
    default = {(path, label) for score, path, label in found if score >= THRESHOLD}
    return np.array([len(truth), len(guesses.items() & truth.items()), len(default), len(default & truth.items())])


def main() -> None:
    options = parser(__doc__).parse_args()
    clips = read_csv(options.data / "esc50/labels.csv")
    clips = [{**clip, "file": str(options.data / "esc50" / clip["file"])} for clip in clips]
    esc50_library(options.data, options.work).close()
    report("Acoustic topic model: accuracy", acoustic_topics(clips))
    folds = sorted({clip["fold"] for clip in clips})
    for title, held_out in (("learn, rows name the other folds' files", folds), ("learn, class names alone", [None])):
        total, right, hits, right_hits = sum(ours(options.work / "esc50.eargrep", clips, fold) for fold in held_out)
        report(f"{title}: accuracy", right / total)
        report("  default threshold: precision / recall", f"{right_hits / hits:.3f} / {right_hits / total:.3f}")


if __name__ == "__main__":
    main()
