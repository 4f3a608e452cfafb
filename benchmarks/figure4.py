"""Text to layer on the BBC catalogue: accuracy by method, and figure 4 of Kim et al. drawn again."""

import csv
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

from benchmarks.common import parser, read_csv, report
from eargrep import Library
from eargrep.layer.methods import METHODS, Corpus
from eargrep.learning.examples import Examples, groups_of
from eargrep.models.text_encoder import DEFAULT_TEXT_MODEL
from eargrep.text.catalogue import CatalogueRow
from eargrep.text.words import stem_all, stems, words

CATEGORIES = 21
ROWS_PER_ONOMATOPOEIA = 120  # Which brings the whole near the paper's 2,140.
SIZES = (10, 25, 50, 100, 200)
LINES = {"lsa": ("LSA", "C0o--"), "lda-variational": ("LDA, variational", "C3s-"), "lda-gibbs": ("LDA, Gibbs", "C2^-")}

Curves = dict[str, list[float]]


def by_category(rows: list[dict[str, str]]) -> dict[str, tuple[str, str]]:
    """The category (the part before the colon) and CD of each distinct description in the largest categories."""
    found: dict[str, tuple[str, str]] = {}
    for row in rows:
        if row["category"].strip():
            found.setdefault(row["description"], (row["category"].split(":")[0].strip(), row["CDNumber"]))
    largest = dict(Counter(category for category, _cd in found.values()).most_common(CATEGORIES))
    return {text: entry for text, entry in found.items() if entry[0] in largest}


def by_onomatopoeia(rows: list[dict[str, str]]) -> dict[str, str]:
    """Descriptions that the rules give just one onomatopoeia, with that word taken out."""
    lines = Path(__file__).with_name("figure4_onomatopoeias.tsv").read_text(encoding="utf-8").splitlines()[2:]
    rules = {
        name: [f" {' '.join(stems(cue))} " for cue in (name, *cues.split("; "))]
        for name, cues in (line.split("\t") for line in lines)
    }
    masked = set(stem_all(list(rules)))
    texts = defaultdict(set)
    for row in rows:
        said = words(row["description"])
        stemmed = stem_all(said)
        line = f" {' '.join(stemmed)} "
        fitting = [name for name, cues in rules.items() if any(cue in line for cue in cues)]
        if len(fitting) == 1:
            texts[fitting[0]].add(
                " ".join(word for word, stem in zip(said, stemmed, strict=True) if stem not in masked)
            )
    return {
        text: name
        for name, own in texts.items()
        for text in random.Random(0).sample(sorted(own), min(len(own), ROWS_PER_ONOMATOPOEIA))
    }


def examples_of(labels: dict[str, str]) -> Examples:
    return Examples.of(groups_of((CatalogueRow("", text, label, "") for text, label in labels.items()), "category"))


def learn(title: str, labels: dict[str, str]) -> None:
    """What `eargrep learn` prints for them."""
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        with Path(folder, "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("description", "category"), *labels.items()])
        axis = library.learn(Path(folder, "catalogue.csv")).axes["category"]
    report(f"{title}: labels, descriptions", f"{len(axis.labels)}, {axis.examples}")
    for method, accuracy in axis.accuracy.items():
        report(f"{title}, random folds: {method}", accuracy)


def hold_out_discs(categories: dict[str, tuple[str, str]]) -> None:
    """Takes on one CD are worded alike, so holding out whole CDs is the harder test."""
    examples = examples_of({text: category for text, (category, _cd) in categories.items()})
    discs = [categories[text][1] for text in examples.texts[: examples.described]]
    corpus = Corpus.embedded_by(DEFAULT_TEXT_MODEL, examples.texts)

    def folds(splitter: GroupKFold) -> list[np.ndarray]:
        return [held_out for _rest, held_out in splitter.split(discs, groups=discs)]

    for name, method in METHODS.items():
        prepared = method.prepare(corpus)
        report(f"Categories, folds by CD: {name}", prepared.accuracy(examples.targets, folds(GroupKFold(10))))
        if name == "combined":
            deals = (folds(GroupKFold(10, shuffle=True, random_state=seed)) for seed in range(3))
            others = ", ".join(f"{prepared.accuracy(examples.targets, deal):.3f}" for deal in deals)
            report("  with the CDs dealt in three other ways", others)


def curves(title: str, labels: dict[str, str]) -> Curves:
    examples = examples_of(labels)
    corpus = Corpus.embedded_by(DEFAULT_TEXT_MODEL, examples.texts)
    found = {}
    for name in LINES:
        found[name] = [
            METHODS[name].prepare(corpus, size).accuracy(examples.targets, examples.folds()) for size in SIZES
        ]
        report(f"{title}, {name} at {SIZES}", ", ".join(f"{accuracy:.3f}" for accuracy in found[name]))
    return found


def draw(panels: dict[str, Curves], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.3), layout="constrained")
    for axes, (title, found) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for name, (label, style) in LINES.items():
            axes.plot(SIZES, np.array(found[name]) * 100, style, label=label, markersize=4)
        axes.set(title=title, xlabel="Latent components", ylim=(0, 100))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Accuracy (%)")
    figure.axes[1].legend(loc="lower right")
    figure.savefig(path, dpi=90)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--plot", type=Path, help="also measure each latent size, and draw the figure to this file")
    options = arguments.parse_args()
    rows = read_csv(options.data / "text/bbc-sound-effects.csv")
    categories, onomatopoeias = by_category(rows), by_onomatopoeia(rows)
    semantic = {text: category for text, (category, _cd) in categories.items()}
    learn("Categories", semantic)
    hold_out_discs(categories)
    learn("Onomatopoeias", onomatopoeias)
    if options.plot:
        panels = {
            "(a) Onomatopoeic words": curves("Onomatopoeias", onomatopoeias),
            "(b) Semantic labels": curves("Categories", semantic),
        }
        draw(panels, options.plot)


if __name__ == "__main__":
    main()
