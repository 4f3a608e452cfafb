"""Key events: how well taught detectors find words, genres, sounds, birds and tones, and how fast."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import common, events_audio, events_speed, events_words
from benchmarks.common import report
from benchmarks.events_scoring import Tally, found_at, tally, word_scores
from eargrep import Library
from eargrep.hits import THRESHOLD, Hit


@dataclass(frozen=True)
class Run:
    data: Path
    work: Path
    features: str
    targets: int | None
    """How many words or classes to teach; None for all."""

    @contextmanager
    def copy_of(self, folder: Path) -> Iterator[Library]:
        copy = self.work / "events/scratch"
        shutil.rmtree(copy, ignore_errors=True)
        with Library(shutil.copytree(folder, copy)) as library:
            yield library

    def hits(self, library: Library, name: str, examples: list[str], paths: list[str] | None = None) -> list[Hit]:
        library.detectors.teach(name, examples, features=self.features)
        return library.search(f'event:"{name}"', paths, limit=None, min_score=0)

    def report(self, measure: str, value: object) -> None:
        report(f"{measure} [{self.features}]", value)

    def report_false_alarms(self, measure: str, library: Library, measured: list[float]) -> None:
        expected = [detector.false_alarms_per_hour for detector in library.detectors.list()]
        figures = ", ".join(f"{np.median(rates):.1f} ({np.mean(rates):.1f})" for rates in (expected, measured))
        self.report(f"{measure}: false alarms an hour, expected and measured, median (mean)", figures)


def reported(hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.score >= THRESHOLD]


def _hours(scenes: events_audio.Corpus) -> float:
    return len(scenes.truth) * 10 / 3600


def keywords(run: Run) -> None:
    for make in (events_audio.english, events_audio.arabic):
        corpus, folder = events_audio.prepared(make, run.data, run.work)
        rows, alarms = [], []
        with run.copy_of(folder) as library:
            for word in sorted(corpus.examples)[: run.targets]:
                hits = run.hits(library, word, corpus.examples[word])
                accepted = [scores >= THRESHOLD for scores in word_scores(hits, corpus.truth, word)]
                alarms.append(accepted[1].sum() * 3600 / corpus.truth[-1][2])
                default = [np.mean(some) for some in accepted]
                rows.append([*(found_at(hits, corpus.truth, word, share) for share in (0.01, 0.035)), *default])
            run.report_false_alarms(make.__name__, library, alarms)
        for count in sorted({min(count, len(rows)) for count in (5, 10, 20)}):
            figures = "{:.3f} at 1%, {:.3f} at 3.5%; by default {:.3f} at {:.2%}".format(*np.mean(rows[:count], axis=0))
            run.report(f"{make.__name__}, {count} keywords: found, at a share of other words", figures)


def genres(run: Run) -> None:
    corpus, folder = events_audio.prepared(events_audio.genres, run.data, run.work)
    with run.copy_of(folder) as library:
        for name, examples in corpus.examples.items():
            library.detectors.teach(name, examples, features=run.features)
        labelled = library.describe(corpus.truth[0][0]).events
    right = [
        any(one.detector == label and one.start <= second < one.end for one in labelled)
        for _path, start, end, label in corpus.truth
        for second in np.arange(np.ceil(start - 0.5) + 0.5, end)
    ]
    run.report("Four genres and speech: seconds labelled rightly", float(np.mean(right)))


def ten_genres(run: Run) -> None:
    """Eight tracks of each genre teach and two are tested, in as many of the five folds as `--targets` allows."""
    tracks = {folder.name: sorted(folder.glob("*.opus")) for folder in sorted((run.data / "gtzan").iterdir())}
    right = []
    for fold in range(5)[: run.targets]:
        folder = run.work / f"events/ten_genres{fold}"
        with Library(folder) as library:
            library.index([track for some in tracks.values() for track in some[fold::5]], speech="never")
        with run.copy_of(folder) as library:
            for name, some in tracks.items():
                library.detectors.teach(name, sorted(set(some) - set(some[fold::5])), features=run.features)
            for name, some in tracks.items():
                for track in some[fold::5]:
                    events = library.describe(track).events
                    seconds = {genre: sum(e.end - e.start for e in events if e.detector == genre) for genre in tracks}
                    right.append(bool(events) and max(seconds, key=seconds.__getitem__) == name)
    run.report(f"Ten genres, {len(right)} tracks: labelled rightly", float(np.mean(right)))


def sounds(run: Run) -> None:
    corpus, folder = events_audio.prepared(events_audio.scenes, run.data, run.work)
    own, everywhere = [], []
    with run.copy_of(folder) as library:
        for label in list(corpus.examples)[: run.targets]:
            truth = [event for event in corpus.truth if event[3] == label]
            hits = reported(run.hits(library, label, corpus.examples[label]))
            own.append(tally([hit for hit in hits if hit.path == truth[0][0]], truth).f_score)
            everywhere.append(tally(hits, truth))
        run.report_false_alarms("ESC-50 in ambience", library, [one.false / _hours(corpus) for one in everywhere])
    run.report(f"ESC-50 in ambience, {len(own)} classes: F-score beside 3 other classes", float(np.mean(own)))
    f_score = float(np.mean([one.f_score for one in everywhere]))
    run.report(f"ESC-50 in ambience, {len(own)} classes: F-score beside 44", f_score)


def birds(run: Run) -> None:
    """Each recording teaches in turn with its first five calls. The scenes are the hour of other sound."""
    rows = common.read_csv(run.data / "birds/labels.csv")
    calls = [(str(run.data / "birds" / row["file"]), float(row["start"]), float(row["end"]), "") for row in rows]
    scenes, folder = events_audio.prepared(events_audio.scenes, run.data, run.work)
    hours = _hours(scenes)
    tallies, elsewhere = [], []
    with run.copy_of(folder) as library:
        library.index(run.data / "birds", speech="never")
        for number, teacher in enumerate(sorted({call[0] for call in calls})[: run.targets]):
            examples = [f"{path}@{start}-{end}" for path, start, end, _ in calls if path == teacher][:5]
            hits = [hit for hit in reported(run.hits(library, f"piha{number}", examples)) if hit.path != teacher]
            tallies.append(tally(hits, [call for call in calls if call[0] != teacher], 0.3))
            elsewhere.append(sum(Path(hit.path).parent.name != "birds" for hit in hits) / hours)
        run.report_false_alarms("Screaming piha", library, [one.false / hours for one in tallies])
    total = sum(tallies, Tally())
    run.report("Screaming piha: F-score at IoU 0.3", f"{total.f_score:.3f} {total}")
    run.report("Screaming piha: false alarms an hour in the other ambience", float(np.mean(elsewhere)))


def tones(run: Run) -> None:
    for make in (events_audio.dtmf, events_audio.ultrasound):
        corpus, folder = events_audio.prepared(make, run.data, run.work)
        total = Tally()
        with run.copy_of(folder) as library:
            for label in sorted(corpus.examples)[: run.targets]:
                truth = [event for event in corpus.truth if event[3] == label]
                total += tally(reported(run.hits(library, label, corpus.examples[label])), truth)
        run.report(
            f"{make.__name__}: found, and false alarms", f"{total.found} of {total.found + total.missed}, {total.false}"
        )


def main() -> None:
    parts = {part.__name__: part for part in (keywords, genres, ten_genres, sounds, birds, tones)}
    parts["speed"] = lambda run: events_speed.measure(run.data, run.work)
    parts["said"] = lambda run: events_words.compare(run.data, run.work, options.russian, run.targets)
    arguments = common.parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments.add_argument("--features", nargs="+", choices=["all", "trunk", "wavelets"], default=["all"])
    arguments.add_argument("--targets", type=int, help="teach only the first few words, classes or folds")
    arguments.add_argument("--russian", type=Path, help="the folder of festvox-ru that holds wav/ and lab/")
    options = arguments.parse_args()
    for name in options.only:
        for features in options.features:
            parts[name](Run(options.data, options.work, features, options.targets))


if __name__ == "__main__":
    main()
