"""The one facade. The command line and the page call nothing below it.

Methods import what they need as they are called: a search shouldn't pay for the indexer's start-up.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Event
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from eargrep.errors import InputError
from eargrep.examples import Example, ExampleReader
from eargrep.hits import DEFAULT_LIMIT, Hit, Hits
from eargrep.paths import PathLike, Paths, absolute, absolute_all
from eargrep.progress import PATIENCE, Progress
from eargrep.store import places
from eargrep.store.database import Database

if TYPE_CHECKING:
    from eargrep.events.detectors import Detectors, TeachReport
    from eargrep.indexing.report import IndexReport
    from eargrep.learning.report import LearnReport
    from eargrep.media import Media
    from eargrep.reports.describe import Description
    from eargrep.reports.explain import Explanation
    from eargrep.reports.status import Status
    from eargrep.store.view import View

Examples = PathLike | Hit | Iterable[PathLike | Hit]


class Library:
    """A folder that holds the index of any number of audio files. Threads may share one.

    Without a `folder` it is the one in `EARGREP_LIBRARY`, or else the user's data folder.
    """

    def __init__(self, folder: PathLike | None = None, *, progress: Progress | None = None) -> None:
        folder = folder or os.environ.get("EARGREP_LIBRARY")
        if not folder:
            import platformdirs

            folder = platformdirs.user_data_dir("eargrep")
        self.folder = Path(absolute(folder))
        if not Database.exists_in(self.folder):
            from eargrep.indexing.scan import holds_media

            if holds_media(self.folder):
                raise InputError(f"{self.folder} holds audio: a library needs a folder of its own, for the index")
        self._db = Database(self.folder)
        self._progress = progress or Progress()
        self._view: View | None = None

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._view = None
        self._db.close()

    def index(
        self,
        paths: Paths,
        *,
        speech: str = "auto",
        language: str | None = None,
        catalogue: PathLike | None = None,
        sound_model: str | None = None,
        speech_model: str | None = None,
        text_model: str | None = None,
        cluster: str | None = None,
        wait: float | None = None,
    ) -> "IndexReport":
        """Add or refresh files and folders. A model that isn't named stays as the library has it.

        It waits for any other indexer to finish, or raises BusyError after `wait` seconds.
        """
        from eargrep.refresh import indexer

        options = indexer.Options(speech, language, catalogue, sound_model, speech_model, text_model, cluster, wait)
        return indexer.index(self._db, self._known(paths), options, self._progress)

    def watch(self, paths: Paths, *, stop: Event | None = None, **options: Any) -> Iterator["IndexReport"]:
        """Index, and again whenever files change, until `stop` is set. It takes the options of `index`."""
        from eargrep.refresh import indexer, watching

        return watching.watch(self._db, self._known(paths), indexer.Options(**options), self._progress, stop)

    def search(
        self,
        query: str,
        paths: Paths | None = None,
        *,
        limit: int | None = DEFAULT_LIMIT,
        min_score: float | None = None,
        example: ExampleReader = Example.parse,
    ) -> Hits:
        """Hits among what is indexed, or among what is indexed under `paths`, best first.

        `limit=None` gives every hit. `min_score=None` is the default threshold, and 0 ranks everything.
        `example` reads the value of `like:`: replace it to keep an untrusted query from naming any file.
        """
        from eargrep.search import engine, parser

        if limit is not None and limit < 1:
            raise InputError(f"the limit must be at least 1, not {limit}")
        if min_score is not None and not 0 <= min_score <= 1:
            raise InputError(f"the lowest score must be from 0 to 1, not {min_score}")
        parsed = parser.parse(query, example)
        with self._reading() as view:
            roots = None if paths is None else self._known(paths)
            hits = engine.search(view, parsed, roots, limit, min_score, self._progress)
            if not hits:
                from eargrep.reports.hints import hints

                hits.notes += dict.fromkeys(hints(self._db, parsed, roots))
            return hits

    def check(self, query: str) -> None:
        """Raise QueryError if the query has a mistake, without running it."""
        from eargrep.search import parser

        parser.parse(query)

    def describe(self, path: PathLike) -> "Description":
        """A file's metadata, and its labels and words over time. It is indexed first if it has to be."""
        from eargrep.reports.describe import describe
        from eargrep.store import files

        (path,) = self._known(path)
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder: describe takes one file")
        known = files.by_path(self._db, path)
        skipped: dict[str, str] = {}
        if known is None or (os.path.exists(path) and not known.is_current()):
            skipped = dict(self.index(path, speech="as-before", wait=PATIENCE).skipped)
            known = files.by_path(self._db, path)
        if known is None or known.problem == "":
            raise InputError(f"can't describe {path}: {skipped.get(path, 'it holds no audio')}")
        with self._reading() as view:
            return describe(view, path, self._progress)

    def explain(self, query: str, *, example: ExampleReader = Example.parse) -> "Explanation":
        """How a query is parsed, and where it lands on the layer."""
        from eargrep.reports.explain import explain

        with self._reading() as view:
            return explain(view, query, example)

    def status(self) -> "Status":
        from eargrep.reports.status import status

        with self._db.reading():
            return status(self._db)

    def forget(self, paths: Paths) -> int:
        """Take files or folders out of the library, and give the number of files. The audio isn't touched."""
        from eargrep.refresh.forgetting import forget

        given = absolute_all(paths)
        return forget(self._db, absolute_all(given + self._known(given)), self._progress)

    def teach(
        self,
        name: str,
        examples: Examples = (),
        counter_examples: Examples = (),
        *,
        labels: Paths | None = None,
        label: str | None = None,
        false_alarms: float | None = None,
    ) -> "TeachReport":
        """Make a detector for `event:NAME`, or add to the one of that name.

        An example is a file, a folder, `FILE@1.5-3.2` or a hit. `label` marks the target in `labels`.
        """
        right, wrong = _written(examples), _written(counter_examples)
        return self.detectors.teach(name, right, wrong, labels=labels, label=label, false_alarms=false_alarms)

    @cached_property
    def detectors(self) -> "Detectors":
        """List, remove, export and import taught detectors."""
        from eargrep.events.detectors import Detectors

        return Detectors(self._db, self._reading, self._progress)

    def learn(self, catalogue: PathLike, *, method: str | None = None) -> "LearnReport":
        """Fit the layer to the categories and onomatopoeias of a catalogue."""
        from eargrep.learning.learn import learn

        return learn(self._db, Path(absolute(catalogue)), method, self._progress)

    def export(self, hits: Hit | Iterable[Hit], format: str, *, padding: float = 0.0) -> str:
        """The hits as a table, playlist or project, in one of `eargrep.export.FORMATS`."""
        from eargrep.export.formats import render

        return render(self._db, _each(hits), format, padding)

    def save_clips(self, hits: Hit | Iterable[Hit], folder: PathLike, *, padding: float = 0.0) -> list[Path]:
        """Cut each hit out of its file, into a new WAV in `folder`."""
        from eargrep.export.clips import save_clips

        return save_clips(self._db, _each(hits), Path(absolute(folder)), padding, self._progress)

    @cached_property
    def media(self) -> "Media":
        """Indexed files by id: their audio, waveforms and spectrograms."""
        from eargrep.media import Media

        return Media(self._db, self._reading)

    def _known(self, paths: Paths) -> list[str]:
        return places.as_known(self._db, absolute_all(paths))

    @contextmanager
    def _reading(self) -> Iterator["View"]:
        from eargrep.store.view import View

        if self._view is None:
            from eargrep.refresh.upgrade import catch_up

            catch_up(self._db, self._progress)
        with self._db.reading():
            view = self._view
            if view is None or view.generation != self._db.get("generation"):
                view = self._view = View(self._db)
            yield view


def _each(hits: Hit | Iterable[Hit]) -> list[Hit]:
    return [hits] if isinstance(hits, Hit) else list(hits)


def _written(examples: Examples) -> list[PathLike]:
    listed = [examples] if isinstance(examples, str | os.PathLike | Hit) else examples
    return [f"{one.path}@{one.start:.6f}-{one.end:.6f}" if isinstance(one, Hit) else one for one in listed]
