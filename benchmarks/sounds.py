"""How well unnamed sounds are found: ESC-50 by words, by example, and as taught by named files."""

import shutil
from pathlib import Path

import numpy as np

from benchmarks.common import average_precision, esc50_library, parser, read_csv, report
from eargrep import Library


def ranked_files(library: Library, query: str, min_score: float | None = 0, folder: Path | None = None) -> list[str]:
    hits = library.search(query, folder, limit=None, min_score=min_score)
    return list(dict.fromkeys(Path(hit.path).name for hit in hits))


def mean_precision(rankings: list[tuple[str, list[str]]], label: dict[str, str]) -> float:
    """Over the files in `label` only."""
    totals = {name: list(label.values()).count(name) for name in set(label.values())}
    return float(
        np.mean(
            [
                average_precision([label[file] == wanted for file in files if file in label], totals[wanted])
                for wanted, files in rankings
            ]
        )
    )


def linked(clips: Path, folder: Path, names: dict[str, str]) -> Path:
    """A folder of the clips under other names. Their content is known, so indexing it analyses nothing."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, new_name in names.items():
        shutil.copyfile(clips / name, folder / new_name)
    return folder


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--examples", type=int, default=150, help="how many clips serve as like: queries")
    options = arguments.parse_args()
    clips = options.data / "esc50/audio"
    rows = read_csv(options.data / "esc50/labels.csv")
    label = {Path(row["file"]).name: row["label"] for row in rows}
    fold = {Path(row["file"]).name: row["fold"] for row in rows}
    queries = read_csv(options.data / "esc50/queries.csv")
    classes = [row["label"] for row in queries]

    with esc50_library(options.data, options.work) as library:
        for column, measure in (
            ("label", "class names"),
            ("naive", "everyday sentences"),
            ("onomatopoeia", "onomatopoeias"),
        ):
            rankings = [(row["label"], ranked_files(library, row[column])) for row in queries if row[column]]
            report(f"mAP, {measure}", mean_precision(rankings, label))

        precisions = []
        for name in np.random.default_rng(0).choice(sorted(label), options.examples, replace=False):
            others = {file: label[file] for file in label if fold[file] != fold[name]}
            precisions.append(mean_precision([(label[name], ranked_files(library, f'like:"{clips / name}"'))], others))
        report("mAP, one clip as like:, against the other folds", float(np.mean(precisions)))

        found = [label[file] == name for name in classes for file in ranked_files(library, name, None)]
        report("default threshold, precision", sum(found) / len(found))
        report("default threshold, recall", sum(found) / len(label))
        absent = [
            not library.search(name, [clips / file for file in label if label[file] != name], limit=1)
            for name in classes
        ]
        report("classes left out that give nothing", float(np.mean(absent)))

    taught = []
    for named, scored in (("1", "2"), ("2", "3"), ("3", "1")):
        names = {file: f"{label[file]} {index}.opus" for index, file in enumerate(label) if fold[file] == named}
        unnamed = {file: label[file] for file in label if fold[file] == scored}
        folder = linked(clips, options.work / "take", names | {file: file for file in unnamed})
        shutil.rmtree(options.work / "taught.eargrep", ignore_errors=True)
        with Library(shutil.copytree(options.work / "esc50.eargrep", options.work / "taught.eargrep")) as library:
            library.index(folder, speech="never")
            library.forget(clips)
            taught.append(mean_precision([(name, ranked_files(library, name)) for name in classes], unnamed))
    report("mAP, one fold named by class, another unnamed and scored", float(np.mean(taught)))


if __name__ == "__main__":
    main()
