"""How long work reports on itself. The library never prints: the CLI and the page subclass this."""

import logging
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 15.0
"""How many seconds a search waits for another indexer, which may run for days."""

log = logging.getLogger("eargrep")


class Progress:
    """Pass a subclass to `Library` to follow indexing and scans. Raise from a method to stop the work."""

    def begin(self, stage: str, total: float | None) -> None:
        """A stage starts, and the one before has ended. `total` is None if its size isn't known."""

    def advance(self, amount: float) -> None:
        """`amount` more of the stage's total is done."""

    def end(self) -> None:
        """The stage has ended."""

    def note(self, message: str) -> None:
        """Something that the user should know."""
        log.info(message)


def on_all_cores(work: Callable[[T], R], items: Sequence[T], progress: Progress) -> list[R]:
    """`work` for each item, on threads: it must spend its time outside Python, as a network does."""
    from concurrent.futures import ThreadPoolExecutor

    results = []
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        for result in threads.map(work, items):
            results.append(result)
            progress.advance(1)
    finally:
        threads.shutdown(cancel_futures=True)  # So that Ctrl-C needn't wait for all.
    return results
