"""Runs tasks on worker processes, here or on a cluster, and survives their crashes."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from functools import cache
from types import TracebackType
from typing import Any, Self

from eargrep.errors import AudioError, InputError, ModelError, cannot_read
from eargrep.progress import Progress

MAX_LOCAL_WORKERS = 8
# The workers fill the cores themselves; a thread pool in each would only make them wait on each other.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class WorkerCrashError(Exception):
    """A task killed its worker, also when run alone."""

    def __str__(self) -> str:
        return "reading it crashed a worker process"


@dataclass(frozen=True)
class Task:
    """`function(*arguments)` runs on a worker; `done` or `failed` then runs in the calling thread."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[BaseException], None] | None = None
    """Without it, the error ends the run."""


class Workers:
    """Processes start with the first task, and leaving the `with` block kills them at once."""

    def __init__(self, progress: Progress, cluster: str | None = None) -> None:
        self._progress = progress
        self._client = _connect(cluster) if cluster else None
        self._executor: Executor | None = None
        self._next: deque[Iterable[Task]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop()
        if self._client:
            self._client.close()

    @property
    def count(self) -> int:
        if self._client:
            return max(1, sum(self._client.nthreads().values()))
        import loky

        return int(min(loky.cpu_count(), MAX_LOCAL_WORKERS))

    def add(self, tasks: Iterable[Task]) -> None:
        """From a callback: run these before the rest. They are drawn only as workers fall free."""
        self._next.appendleft(iter(tasks))

    def run(self, tasks: Iterable[Task]) -> None:
        """Run the tasks, and any that they add, until none is left."""
        self._next = deque([iter(tasks)])
        running: dict[Future[Any], Task] = {}
        suspects: list[Task] = []
        capacity = 0
        while True:
            if suspects and not running:
                self._run_alone(suspects.pop())
                continue
            while not suspects and len(running) < max(capacity, 1) and (task := self._draw()):
                running[self._submit(task)] = task
                capacity = capacity or 2 * self.count + 1
            if not running:
                return
            finished = wait(running, timeout=0.25, return_when=FIRST_COMPLETED).done
            self._progress.advance(0)  # A chance to stop us, however long the tasks take.
            for future in [future for future in running if future in finished]:
                task = running.pop(future)
                if _is_crash(future.exception()):
                    suspects.append(task)
                else:
                    _settle(task, future)

    def _draw(self) -> Task | None:
        while self._next:
            tasks = self._next[0]
            if task := next(iter(tasks), None):
                return task
            self._next.remove(tasks)
        return None

    def _run_alone(self, task: Task) -> None:
        """A crash fails every task in the pool. Run alone, only the guilty one fails again."""
        future = self._submit(task)
        if _is_crash(future.exception()):
            future = Future()
            future.set_exception(WorkerCrashError())
        _settle(task, future)

    def _submit(self, task: Task) -> Future[Any]:
        if self._executor is None:
            self._executor = self._client.get_executor(pure=False) if self._client else self._start_local()
        try:
            if self._client:
                return self._executor.submit(_on_one_thread, task.function, task.arguments)
            return self._executor.submit(task.function, *task.arguments)
        except BrokenExecutor:
            self._stop()
            return self._submit(task)

    def _start_local(self) -> Executor:
        # Unlike the standard pool, loky needs no `if __name__ == "__main__"` in the caller's script.
        import loky

        executor: Executor = loky.ProcessPoolExecutor(
            self.count, initializer=_begin_work, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        return executor

    def _stop(self) -> None:
        executor, self._executor = self._executor, None
        if executor is None:
            return
        if self._client:
            executor.shutdown(wait=False)
        else:
            executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


def failure_cause(error: BaseException) -> str:
    """Why a file failed. A model that fails would fail every file, so that ends the run."""
    if isinstance(error, ModelError) or not isinstance(error, Exception):
        raise error
    if isinstance(error, OSError):
        return cannot_read(error)
    return str(error) if isinstance(error, AudioError | WorkerCrashError) else f"analysing it failed ({error!r})"


def _settle(task: Task, future: Future[Any]) -> None:
    error = future.exception()
    if error is None:
        task.done(future.result())
    elif task.failed:
        task.failed(error)
    else:
        raise error


def _is_crash(error: BaseException | None) -> bool:
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--cluster needs Dask: install eargrep with its `cluster` extra") from error
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"can't reach a Dask scheduler at {address}: {error}") from error


def _on_one_thread(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """As on a local worker: BLAS rounds differently when it splits its work."""
    _limit_threads()
    return function(*arguments)


@cache
def _limit_threads() -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)


def _begin_work(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.

    from loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = 1 << 40  # It would take a model being loaded for a leak.

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=leave_with_parent, daemon=True).start()
