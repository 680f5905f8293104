"""Running a pure function over many inputs on several cores.

Only the `git-mem` program does so. Workers are new interpreters that import the main module again, which a library
must not bring upon the program that uses it. For everyone else, the same jobs run one after another.
"""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from gitmem.util import system

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
Job = tuple[Any, ...]  # The arguments of one call.

_BYTES_FOR_A_WORKER = 1_000_000  # With less to read, a worker takes longer to start than it saves.
_MAX_WORKERS = 4
_JOBS_AHEAD = 64  # Enough to keep the workers busy, without holding every input in memory.

_allowed = False


def allow_workers() -> None:
    """Let `parallel_map` start processes from now on."""
    global _allowed
    _allowed = True


def parallel_map(function: Callable[..., T], jobs: Iterable[Job], size: int) -> Iterator[tuple[Job, T]]:
    """Yield each job with its result, in order. `size` is about how many bytes the jobs have to read in all.

    The function must be defined at the top of a module. A worker that fails only costs time: its jobs are done here.
    """
    workers = min(system.usable_cores(), _MAX_WORKERS, size // _BYTES_FOR_A_WORKER) if _allowed else 0
    with contextlib.ExitStack() as stack:
        pool = _start_pool(workers, stack) if workers > 1 else None
        waiting: deque[tuple[Job, Future[T] | None]] = deque()
        for job in jobs:
            waiting.append((job, _submit(pool, function, job)))
            if pool is None or len(waiting) > _JOBS_AHEAD:
                yield _finish(function, *waiting.popleft())
        while waiting:
            yield _finish(function, *waiting.popleft())


def map_files(function: Callable[[str, bytes], T], files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, T]]:
    """Yield each path with the result of `function(path, source)`."""
    size = sum(len(source) for _, source in files)
    for (path, _), result in parallel_map(function, files, size):
        yield path, result


def _start_pool(workers: int, stack: contextlib.ExitStack) -> "Executor | None":
    """Return a pool that ends with the stack, or None where the system has no means for one, as in some sandboxes."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Or a new interpreter would import from the current folder, which holds the code that is being read.
    if not os.environ.get("PYTHONSAFEPATH"):
        os.environ["PYTHONSAFEPATH"] = "1"
        stack.callback(os.environ.pop, "PYTHONSAFEPATH")
    try:
        # Not `fork`, which would hand our locks and our database connection to the workers.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_prepare_worker)
    except (OSError, NotImplementedError):
        return None
    stack.callback(pool.shutdown, cancel_futures=True)
    return pool


def _prepare_worker() -> None:
    """Leave Ctrl-C to the parent, and end when the parent does, even if that is killed."""
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            system.terminate_self()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _submit(pool: "Executor | None", function: Callable[..., T], job: Job) -> "Future[T] | None":
    """Hand a job to the pool. Return None if there is no pool, or it has broken down."""
    try:
        return pool.submit(function, *job) if pool else None
    except (OSError, RuntimeError):
        return None


def _finish(function: Callable[..., T], job: Job, future: "Future[T] | None") -> tuple[Job, T]:
    if future and future.exception() is None:
        return job, future.result()
    return job, function(*job)
