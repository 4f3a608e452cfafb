import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading

import pytest
from support import COMMAND, DOG, SAMPLES, contents, names, start

import eargrep
from eargrep.indexing.workers import Task, WorkerCrashError, Workers
from eargrep.progress import Progress

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these need POSIX signals and limits")


def analysed(folder):
    try:
        connection = sqlite3.connect(f"file:{folder}/library.sqlite?mode=ro", uri=True)
        count = connection.execute("SELECT count(*) FROM recordings WHERE analysed").fetchone()[0]
        connection.close()
    except sqlite3.OperationalError:
        return 0
    return count


def wait_for(condition, running):
    while not condition() and running():
        threading.Event().wait(0.005)


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_run_that_is_stopped_is_completed_by_the_next(library, indexed_samples, how):
    command = [*COMMAND, "index", SAMPLES, "--speech", "never", "--library", library.folder]
    process = start(command, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: analysed(library.folder) >= 2, lambda: process.poll() is None)
    os.killpg(process.pid, getattr(signal, how))
    assert "Traceback" not in process.communicate()[1] and process.returncode in (-9, 130)
    kept = analysed(library.folder)
    assert library.index(SAMPLES, speech="never").analysed == library.status().files - kept
    assert contents(library.folder) == contents(indexed_samples)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(library, indexed_samples):
    import resource

    library.index(DOG, speech="never")
    library.close()
    full = subprocess.run(
        [*COMMAND, "index", SAMPLES, "--speech", "never", "--library", library.folder],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert full.returncode == 2 and "can't use the library" in full.stderr and "Traceback" not in full.stderr
    assert names(library.search("dog")) == [DOG.name]
    library.index(SAMPLES, speech="never")
    assert contents(library.folder)["audio"] == contents(indexed_samples)["audio"]


def test_only_the_task_that_crashes_its_worker_fails():
    done, failed = [], []
    tasks = [Task(abs, (-number,), done.append, failed.append) for number in range(6)]
    tasks.insert(2, Task(os._exit, (1,), done.append, failed.append))
    with Workers(Progress()) as workers:
        workers.run(tasks)
    assert sorted(done) == list(range(6)) and [type(error) for error in failed] == [WorkerCrashError]


def test_a_cluster_that_loses_a_worker_gives_the_same_library(library, indexed_samples):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        threaded = os.environ | {"OMP_NUM_THREADS": "2"}  # Which must not change any result.
        workers = [subprocess.Popen(command + options, env=threaded, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            arguments = {"speech": "never", "cluster": cluster.scheduler_address}
            run = threading.Thread(target=library.index, args=(SAMPLES,), kwargs=arguments)
            run.start()
            wait_for(lambda: analysed(library.folder) >= 2, run.is_alive)
            assert run.is_alive()
            workers[0].kill()
            run.join()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert contents(library.folder) == contents(indexed_samples)


def test_a_library_from_a_newer_release_is_refused_untouched(indexed_samples, folder):
    shutil.copytree(indexed_samples, folder, dirs_exist_ok=True)
    connection = sqlite3.connect(folder / "library.sqlite")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(eargrep.LibraryError, match="newer eargrep"):
        eargrep.Library(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_something_else_in_place_of_a_library_is_refused(folder):
    (folder / "library.sqlite").write_text("not a database, but somebody's notes")
    for path, problem in ((folder, "not a database"), (folder / "library.sqlite", "it is a file")):
        with pytest.raises(eargrep.LibraryError, match=problem):
            eargrep.Library(path)
