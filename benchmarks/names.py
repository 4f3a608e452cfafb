"""How well files are found by their names and keywords: Clotho's captions as queries."""

import csv
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.common import average_precision, parser, read_csv, report
from eargrep import Library


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="use every Nth caption")
    options = arguments.parse_args()
    folder = options.work / "clotho/audio"
    folder.mkdir(parents=True, exist_ok=True)
    catalogue = options.work / "clotho/keywords.csv"
    # The data holds no audio, so each name goes on a moment of silence.
    with catalogue.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "keywords"])
        for row in read_csv(options.data / "text/clotho-files.csv"):
            if not (path := folder / row["file_name"]).exists():
                soundfile.write(path, np.zeros(800), 8000, format="WAV")
            table.writerow([path, row["keywords"]])

    with Library(options.work / "clotho.eargrep") as library:
        library.index(folder, catalogue=catalogue, speech="never")
        precisions = []
        for row in read_csv(options.data / "text/clotho-captions.csv")[:: options.every]:
            hits = library.search(row["caption"], folder, limit=10, min_score=0)
            precisions.append(average_precision([Path(hit.path).name == row["file_name"] for hit in hits], 1))
    report(f"mAP@10, {len(precisions)} captions against names and keywords", float(np.mean(precisions)))


if __name__ == "__main__":
    main()
