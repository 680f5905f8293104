"""Running a pure function over many inputs on several cores.

Workers are new interpreters. Forking is unsafe in a program with threads, and `multiprocessing` would otherwise run
the main module of whoever uses the library again. A worker that fails only costs time: its jobs are done here.

A job is laid in one of a worker's trays, which are nameless files, and comes back in it as the result. The pipes carry
only the numbers of trays, so neither side ever waits for the other to read.
"""

from __future__ import annotations

import contextlib
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from gitmem.collector import uncollected
from gitmem.hints import Any
from gitmem.model.codec import pack, unpack

Job = tuple[Any, ...]  # The arguments of one call.

_BYTES_EACH = 300_000  # With less to read, a worker takes longer to start than it saves.
_MAX_PROCESSES = 4
_TRAYS = 4  # Enough to keep a worker busy while the caller does a job of its own and uses the results.
# Isolated, so that nothing is imported from the current folder, which holds the code being read.
_PROGRAM = ("-I", "-c", f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import work; work(sys.argv[1])")


def shared_out(function: Callable[..., Any], jobs: Iterable[Job], size: int) -> Iterator[tuple[Job, Any]]:
    """Each job with its result, in no particular order. `size` is about how many bytes they have to read in all.

    The function must be a module's own. Arguments and results may pass through msgpack, and so become plain tuples.
    """
    with contextlib.ExitStack() as stack:
        workers = []
        with contextlib.suppress(OSError):
            for _ in range(_processes(size) - 1):
                workers.append(_Worker(function, stack))
        for job in jobs:
            for worker in workers:
                yield from worker.finished()
            if not any(worker.take(job) for worker in workers):
                yield job, function(*job)
        for worker in workers:
            yield from worker.rest()


def over_files(function: Callable[[str, bytes], Any], files: Sequence[tuple[str, bytes]]) -> Iterator[tuple[str, Any]]:
    """The same for paths with their sources. The small come last, so that all processes end at about the same time."""
    ordered = sorted(files, key=lambda file: len(file[1]), reverse=True)
    size = sum(len(data) for _, data in files) if len(files) > 1 else 0
    return ((job[0], result) for job, result in shared_out(function, ordered, size))


def _processes(size: int) -> int:
    # In a frozen or embedding program, the executable is that program.
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, _MAX_PROCESSES, size // _BYTES_EACH))


class _Worker:
    def __init__(self, function: Callable[..., Any], stack: contextlib.ExitStack) -> None:
        import subprocess
        import tempfile

        self._function = function
        self._trays = [stack.enter_context(tempfile.TemporaryFile()).fileno() for _ in range(_TRAYS)]  # noqa: SIM115
        self._given: dict[int, Job] = {}  # By the number of the tray, oldest first.
        self._failed = False
        orders = " ".join([function.__module__, function.__name__, *map(str, self._trays)])
        command = [sys.executable, *_PROGRAM, orders, *filter(None, sys.path)]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, pass_fds=self._trays)
        stack.enter_context(process)
        stack.callback(process.kill)
        assert process.stdin
        assert process.stdout
        self._orders, self._reports = process.stdin.fileno(), process.stdout.fileno()
        self._poll = select.poll()
        self._poll.register(self._reports, select.POLLIN)

    def take(self, job: Job) -> bool:
        """Hand a job over, if there is a free tray."""
        number = next((number for number in range(_TRAYS) if number not in self._given), None)
        if number is None or self._failed:
            return False
        try:
            _lay(self._trays[number], job)
            os.write(self._orders, bytes([number]))
        except OSError:
            self._failed = True
            return False
        self._given[number] = job
        return True

    def finished(self) -> Iterator[tuple[Job, Any]]:
        """What is ready now."""
        while self._given and (self._failed or self._poll.poll(0)):
            yield self._oldest()

    def rest(self) -> Iterator[tuple[Job, Any]]:
        """All that is left. Rather than wait, the caller does the jobs that the worker would come to last."""
        yield from self.finished()
        while len(self._given) > 1:
            _, job = self._given.popitem()
            yield job, self._function(*job)
            yield from self.finished()
        if self._given:
            yield self._oldest()

    def _oldest(self) -> tuple[Job, Any]:
        number = next(iter(self._given))
        job = self._given.pop(number)
        # It may have ended, or something that Python runs at its start may have printed.
        self._failed = self._failed or os.read(self._reports, 2) != _report(number)
        return job, self._function(*job) if self._failed else _lift(self._trays[number])


def _report(number: int) -> bytes:
    return bytes([0xFF, number])  # No text begins like this.


def _lay(tray: int, value: object) -> None:
    with open(tray, "wb", closefd=False) as file:
        file.seek(0)
        file.write(pack([value]))  # By itself, a named tuple would be packed as a record is.
        file.truncate()


def _lift(tray: int) -> Any:
    with open(tray, "rb", closefd=False) as file:
        file.seek(0)
        return unpack(file.read())[0]


@uncollected()
def work(orders: str) -> None:
    module, name, *trays = orders.split()
    function = getattr(__import__(module, fromlist=[name]), name)
    while order := os.read(0, 1):
        tray = int(trays[order[0]])
        _lay(tray, function(*_lift(tray)))
        os.write(1, _report(order[0]))
