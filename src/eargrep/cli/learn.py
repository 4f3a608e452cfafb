"""`eargrep learn`."""

from itertools import islice
from typing import TYPE_CHECKING

import click

from eargrep.cli.options import with_library
from eargrep.cli.output import plural, show, show_json, show_table

if TYPE_CHECKING:
    from eargrep import Library

_NAMES_SHOWN = 8


@click.command()
@click.argument("catalogue", metavar="CATALOGUE.csv")
@click.option(
    "--method",
    metavar="M",
    help="combined, embeddings, lsa, lda-gibbs or lda-variational. [default: the most accurate]",
)
@with_library
def learn(library: "Library", as_json: bool, catalogue: str, method: str | None) -> None:
    """Fit the layer to your own categories and onomatopoeias.

    The catalogue has a `category` or an `onomatopoeia` column, with descriptions, file names or both.
    From then on `category:` and `ono:` take its labels, and find unnamed audio too.
    """
    report = library.learn(catalogue, method=method)
    if as_json:
        show_json(report)
        return
    show(f"Learned from {plural(report.rows, 'row')}, which name {plural(report.files, 'file')} of the library")
    for field, axis in report.axes.items():
        names = ", ".join(islice(axis.labels, _NAMES_SHOWN)) + (", ..." if len(axis.labels) > _NAMES_SHOWN else "")
        show()
        show(f"{plural(len(axis.labels), f'{field} label')}: {names}")
        if not axis.accuracy:
            show("Too few labels or descriptions to measure accuracy")
            continue
        show(f"Accuracy on {plural(axis.examples, 'description')}, cross-validated in {axis.folds} folds:")
        rows = [(name, f"{share:.1%}", "kept" if name == axis.method else "") for name, share in axis.accuracy.items()]
        show_table(("method", "accuracy", ""), rows)
