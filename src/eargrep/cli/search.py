"""`eargrep search`."""

import os
import re
import sys
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from eargrep.cli.index import list_skipped, summary
from eargrep.cli.options import index_options, keep_speech_choice, with_library
from eargrep.cli.output import plural, say, show_json, show_table
from eargrep.errors import BusyError, InputError
from eargrep.export import FORMATS, MAX_PADDING
from eargrep.hits import DEFAULT_LIMIT, in_words
from eargrep.progress import PATIENCE

if TYPE_CHECKING:
    from eargrep import Hit, Library


# A query may begin with an exclusion, which looks like an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"At most N hits; 0 for all. [default: {DEFAULT_LIMIT}; exports hold all]",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="The lowest score shown; 0 ranks everything. [default: 0.5, if the best is sure]",
)
@click.option("--format", "form", type=click.Choice(["table", "json", *FORMATS]), help="Print the hits in this form.")
@click.option("--clips", metavar="DIR", help="Cut each hit out of its file, into a new WAV in DIR.")
@click.option(
    "--padding",
    type=click.FloatRange(0, MAX_PADDING),
    default=0.0,
    metavar="SECONDS",
    help="Add this much at each end of a clip, or of an exported hit.",
)
@index_options
@with_library
def search(
    library: "Library",
    as_json: bool,
    query: str,
    paths: tuple[str, ...],
    limit: int | None,
    min_score: float | None,
    form: str | None,
    clips: str | None,
    padding: float,
    **options: Any,
) -> int:
    """Find moments by words, by an example or by a detector.

    With PATHs, index what is new there, then search only there.

    \b
      goat bleating indoors      by sound, names, tags and speech
      "door slam"  rain -thunder a phrase; an exclusion
      sound:  name:  said:       by one kind of evidence
      by:name old door           the same, for all plain words
      like:take3.wav@4-6.5       by example
      category:  ono:  feel:  genre:   by a label
      event:piha                 by a taught detector
      footsteps THEN door slam   one after the other
      duration:..3  path:foley  channels:2  rate:96000..
    """
    is_export = bool(clips) or form in FORMATS
    _refuse_mistakes(query, paths, as_json, form, options)
    if clips and clips.startswith("--"):
        raise click.UsageError(f"--clips needs a folder before {clips}")
    if padding and not is_export:
        raise click.UsageError("--padding is for --clips, or an export with --format")
    library.check(query)
    if paths:
        if "said:" not in query.lower():
            keep_speech_choice(options)
        _index_first(library, paths, options)

    most = (None if is_export else DEFAULT_LIMIT) if limit is None else limit or None
    hits = library.search(query, paths or None, limit=most, min_score=min_score)
    for note in hits.notes:
        say(note)
    if not hits:
        say(_nothing_found(library, min_score))
        return 1

    if form in FORMATS:
        sys.stdout.buffer.write(library.export(hits, form, padding=padding).encode(errors="surrogateescape"))
        if form in ("audacity", "srt") and (count := len({hit.path for hit in hits})) > 1:
            say(f"This mixes the times of {count:,} files, but the format is for one: give that file as the PATH.")
    elif as_json or form == "json":
        for hit in hits:
            show_json(hit.to_json())
    else:
        show_table(("score", "time", "file", "why"), map(_row, hits))
    sys.stdout.flush()
    if clips:
        say(f"Saved {plural(len(library.save_clips(hits, clips, padding=padding)), 'clip')} in {clips}")
        if not padding and any(hit.span.duration < 1 and hit.why[0].source == "speech" for hit in hits if hit.why):
            say("A clip holds only the words that you sought. For those around them, add --padding 5.")
    if hits.truncated and limit is None:
        say(f"These are the best {len(hits)}; there are more. Use --limit N, or --limit 0 for all.")
    return 0


def _index_first(library: "Library", paths: tuple[str, ...], options: dict[str, Any]) -> None:
    try:
        report = library.index(paths, wait=PATIENCE, **options)
    except BusyError:
        say("It is still busy, so this searches what is indexed so far: new files may be missing.")
        return
    except InputError as error:
        if paths[0].lstrip("-").isalpha() and not os.path.lexists(paths[0]):
            raise InputError(
                f"{error}\nIf {paths[0]!r} belongs to the query, put the whole query in quotes."
            ) from error
        raise
    list_skipped(report, most=10)
    if report.indexed or report.removed:
        say(summary(report))


def _refuse_mistakes(
    query: str, paths: tuple[str, ...], as_json: bool, form: str | None, options: dict[str, Any]
) -> None:
    context = click.get_current_context()
    for word in (query, *paths):
        if re.match("--|-[a-zA-Z]$", word) and not os.path.lexists(word):
            raise click.NoSuchOption(word.partition("=")[0], ctx=context)
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} ask for different output")
    given = [name for name in options if context.get_parameter_source(name) is ParameterSource.COMMANDLINE]
    if given and not paths:
        raise click.UsageError(f"--{given[0].replace('_', '-')} is about indexing, so it needs a PATH")


def _nothing_found(library: "Library", min_score: float | None) -> str:
    if not library.status().files:
        return f"Nothing found: the library is empty ({library.folder}). Add audio with `eargrep index PATH`."
    return "Nothing found." + ("" if min_score == 0 else " To see the nearest misses, add --min-score 0.")


def _row(hit: "Hit") -> tuple[str, str, str, str]:
    here = os.path.join(os.getcwd(), "")
    path = hit.path.removeprefix(here) + (" (offline)" if hit.offline else "")
    return f"{hit.score:.2f}", str(hit.span), path, in_words(hit.why)
