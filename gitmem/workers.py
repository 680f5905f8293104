"""Running a pure function over many inputs on several cores.

Workers are new interpreters. Forking is unsafe in a program with threads, and `multiprocessing` would otherwise run
the main module of whoever uses the library again. A worker that fails only costs time: its jobs are done here.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence

from gitmem.collector import uncollected
from gitmem.hints import TYPE_CHECKING, Any
from gitmem.model.codec import pack, unpack

if TYPE_CHECKING:
    from subprocess import Popen
    from typing import IO

Job = tuple[Any, ...]  # The arguments of one call.

_BYTES_EACH = 300_000  # With less to read, a worker takes longer to start than it saves.
_MAX_PROCESSES = 4
# Isolated, so that nothing is imported from the current folder, which holds the code being read.
_PROGRAM = ("-I", "-c", f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()")


def shared_out(function: Callable[..., Any], jobs: Sequence[Job], size: int) -> Iterator[tuple[Job, Any]]:
    """Each job with its result, in no particular order. `size` is how many bytes they have to read in all.

    The function must be a module's own. Arguments and results may pass through msgpack, and so become plain tuples.
    """
    count = min(_processes(size), len(jobs)) or 1
    own, *shares = (jobs[start::count] for start in range(count))
    with contextlib.ExitStack() as stack:
        workers = [_start(stack, function, share) for share in shares]
        yield from ((job, function(*job)) for job in own)
        for share, worker in zip(shares, workers, strict=True):
            results = (worker and _results(*worker)) or (function(*job) for job in share)
            yield from zip(share, results, strict=True)


def _results(process: Popen[bytes], answer: IO[bytes]) -> Any:
    if process.wait() != 0:
        return None
    answer.seek(0)
    try:
        return unpack(answer.read())
    except ValueError:  # Something that Python runs at its start has printed.
        return None


@uncollected()
def work() -> None:
    module, name, jobs = unpack(sys.stdin.buffer.read())
    function = getattr(__import__(module, fromlist=[name]), name)
    sys.stdout.buffer.write(pack([function(*job) for job in jobs]))
    sys.stdout.flush()
    os._exit(0)  # Freeing all that would only keep the caller waiting.


def _processes(size: int) -> int:
    # In a frozen or embedding program, the executable is that program.
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, _MAX_PROCESSES, size // _BYTES_EACH))


def _start(
    stack: contextlib.ExitStack, function: Callable[..., Any], jobs: Sequence[Job]
) -> tuple[Popen[bytes], IO[bytes]] | None:
    import subprocess
    import tempfile

    try:
        given = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        answer = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        given.write(pack([function.__module__, function.__name__, jobs]))
        given.seek(0)
        command = [sys.executable, *_PROGRAM, *filter(None, sys.path)]
        process = stack.enter_context(subprocess.Popen(command, stdin=given, stdout=answer, stderr=subprocess.DEVNULL))
    except OSError:
        return None
    stack.callback(process.kill)
    return process, answer


def over_files(function: Callable[[str, bytes], Any], files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, Any]]:
    """The same for paths with their sources, which are dealt by size so that the shares are even."""
    ordered = sorted(files, key=lambda file: len(file[1]), reverse=True)
    return ((job[0], result) for job, result in shared_out(function, ordered, sum(len(data) for _, data in files)))
