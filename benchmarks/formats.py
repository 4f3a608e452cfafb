"""Real files from recorders and editors: is each indexed, and found by the text that it is known to hold?"""

import csv
import re
import shutil

from benchmarks.common import parser, report
from eargrep import Library

_TECHNICAL = re.compile("channels|samplerate|duration|frame|loudness|timeReference", re.IGNORECASE)


def main() -> None:
    options = parser(__doc__).parse_args()
    folder = options.data / "formats"
    shutil.rmtree(options.work / "formats.eargrep", ignore_errors=True)
    with (folder / "EXPECTED.tsv").open(encoding="utf-8", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if not _TECHNICAL.search(row["field"])
        ]
    with Library(options.work / "formats.eargrep") as library:
        indexed = library.index(folder, speech="never")
        report("files indexed", indexed.indexed)
        for path, cause in indexed.skipped:
            report(f"  skipped {path.removeprefix(str(folder))}", cause)
        missed = [
            row
            for row in rows
            if not library.search(f'name:"{row["value"].replace(chr(34), " ")}"', folder / row["file"])
        ]
    report("expected values that find their file", f"{len(rows) - len(missed)} of {len(rows)}")
    for row in missed:
        report(f"  missed {row['file']}", f"{row['field']}: {row['value']}")


if __name__ == "__main__":
    main()
