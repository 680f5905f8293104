"""Scanning many files on several cores.

Workers are new interpreters. Forking is unsafe in a program with threads, and `multiprocessing` would otherwise run
the main module of whoever uses the library again. A worker that fails only costs time: its files are scanned here.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO

from gitmem.graph.collector import uncollected
from gitmem.graph.facts import Facts, scan
from gitmem.model.codec import pack, unpack

Job = tuple[str, bytes]  # A path and its source.

_BYTES_EACH = 500_000  # With less to do, a worker takes longer to start than it saves.
_MAX_PROCESSES = 4
# Isolated, so that nothing is imported from the current folder, which holds the code being read.
_PROGRAM = ("-I", "-c", f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()")


def scan_all(jobs: Sequence[Job]) -> Iterator[tuple[str, Facts]]:
    """In no particular order."""
    count = _processes(sum(len(source) for _, source in jobs))
    ordered = sorted(jobs, key=lambda job: len(job[1]))
    own, *shares = (sorted(ordered[start::count]) for start in range(count))
    with contextlib.ExitStack() as stack:
        workers = [_start(stack, share) for share in shares]
        yield from ((path, scan(path, source)) for path, source in own)
        for share, worker in zip(shares, workers, strict=True):
            if worker and worker[0].wait() == 0:
                worker[1].seek(0)
                yield from ((path, Facts(*facts)) for path, facts in unpack(worker[1].read()))
            else:
                yield from ((path, scan(path, source)) for path, source in share)


@uncollected()
def work() -> None:
    jobs = unpack(sys.stdin.buffer.read())
    sys.stdout.buffer.write(pack([[path, scan(path, source)] for path, source in jobs]))


def _processes(size: int) -> int:
    # In a frozen or embedding program, the executable is that program.
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, _MAX_PROCESSES, size // _BYTES_EACH))


def _start(stack: contextlib.ExitStack, jobs: list[Job]) -> tuple[subprocess.Popen[bytes], IO[bytes]] | None:
    try:
        given = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        answer = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        given.write(pack(jobs))
        given.seek(0)
        command = [sys.executable, *_PROGRAM, *filter(None, sys.path)]
        process = stack.enter_context(subprocess.Popen(command, stdin=given, stdout=answer, stderr=subprocess.DEVNULL))
    except OSError:
        return None
    stack.callback(process.kill)
    return process, answer
