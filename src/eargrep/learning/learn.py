"""`learn`: fits each method to a catalogue, and keeps the best."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from eargrep.errors import InputError
from eargrep.indexing.lock import sole_writer
from eargrep.indexing.meanings import embed_meanings
from eargrep.indexing.workers import Workers
from eargrep.layer.methods import METHODS, Corpus, Prepared
from eargrep.layer.own_labels import FIELDS, OwnLabel, labels_in, sources_of
from eargrep.learning.embedder import Embedder
from eargrep.learning.examples import MAX_OUTPUTS, Examples, Group, groups_of, outputs_among
from eargrep.learning.following import enter_rows, label_files, label_names
from eargrep.learning.report import AxisReport, LearnReport
from eargrep.progress import Progress
from eargrep.store import files, learned, settings
from eargrep.store.database import Database
from eargrep.text.catalogue import read_catalogue

_PLACED_PER_LABEL = 24
_PLACED_IN_ALL = 1000
_PLACED_WHILE_SEARCHING = 8


def learn(db: Database, catalogue: Path, method: str | None, progress: Progress) -> LearnReport:
    """What was learned before stays until the fitting is done, so a mistake or Ctrl-C loses nothing."""
    if method is not None and method not in METHODS:
        raise InputError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    rows = read_catalogue(catalogue)
    groups = {axis: found for axis in FIELDS if (found := groups_of(rows, axis))}
    if not groups:
        raise InputError(f"{catalogue} has nothing to learn: no row has a `category` or an `onomatopoeia`")
    labelled = [row for row in rows if labels_in(row.category) or labels_in(row.onomatopoeia)]
    naming = [row for row in labelled if row.file]

    try:
        embedder = Embedder(settings.text_model(db), progress)
        labels, models, reports = [], [], {}
        for axis, found in groups.items():
            outputs = outputs_among(found)
            if len(outputs) < (written := sum(group.is_written for group in found)):
                progress.note(
                    f"{written:,} labels are too many to tell apart by text: the {len(outputs)} commonest, at the "
                    f"top level, are fitted (the limit is {MAX_OUTPUTS}). `{axis}:` still takes them all"
                )
            labels += _place(axis, found, outputs, progress)
            model, reports[FIELDS[axis]] = _fit(axis, outputs, method, embedder, progress)
            models += [model] if model else []

        with sole_writer(db, progress), Workers(progress) as workers:
            with db.writing():
                learned.replace(db, catalogue, labels, models, [astuple(row) for row in naming])
                named = enter_rows(db, naming, catalogue, progress, only_new=False)
                label_files(db)
                files.delete_unused_meanings(db)
            embed_meanings(db, workers, progress)
            label_names(db, progress)
    finally:
        progress.end()
    return LearnReport(len(labelled), named, reports)


def _place(axis: str, groups: Sequence[Group], outputs: Sequence[Group], progress: Progress) -> list[OwnLabel]:
    """The labels, with the outputs' places among the built-in ones. The rest are placed when asked for."""
    progress.begin("Placing labels", len(outputs))
    positions = {group.name: position for position, group in enumerate(outputs)}
    total = sum(len(group.texts) for group in outputs)
    labels = []
    for group in groups:
        if group.name not in positions:
            labels.append(OwnLabel(axis, group.name, group.texts[:_PLACED_WHILE_SEARCHING]))
            continue
        sample = group.texts[: min(_PLACED_PER_LABEL, 3 + _PLACED_IN_ALL * len(group.texts) // max(total, 1))]
        labels.append(OwnLabel(axis, group.name, sample, positions[group.name], sources_of(group.name, sample)))
        progress.advance(1)
    return labels


def _fit(
    axis: str, outputs: list[Group], method: str | None, embedder: Embedder, progress: Progress
) -> tuple[learned.TextModel | None, AxisReport]:
    counts = {group.name: group.rows for group in outputs}
    if len(outputs) < 2:
        return None, AxisReport(counts, 0, 0, {}, None)
    examples = Examples.of(outputs)
    corpus, folds = Corpus(examples.texts, embedder), examples.folds()
    candidates = [method] if method else list(METHODS)[: None if folds else 1]

    accuracy: dict[str, float] = {}
    best: tuple[str, Prepared] | None = None
    for name in candidates:
        prepared = METHODS[name].prepare(corpus)
        if folds:
            progress.begin(f"Testing {name}", len(folds))
            accuracy[name] = round(prepared.accuracy(examples.targets, folds, progress), 4)
        if best is None or accuracy[name] > accuracy[best[0]]:
            best = name, prepared
    assert best is not None
    arrays = best[1].fit(examples.targets)
    report = AxisReport(counts, examples.described, len(folds), accuracy, best[0])
    return learned.TextModel(axis, best[0], embedder.model, arrays), report
