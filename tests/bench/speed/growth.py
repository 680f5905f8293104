"""What single adds cost on disk, packed and before that."""

import time
from itertools import pairwise
from typing import NamedTuple

from tests.bench.speed import rows
from tests.bench.speed.operations import add_probe
from tests.bench.speed.rounds import answer

_ENOUGH = 300
_SAMPLE_EVERY = 10
_GC_SECONDS = 600


class Growth(NamedTuple):
    adds: int
    bytes_per_add: int
    loose: list[int]
    most_packs: int


def was_packed(loose):
    """Whether loose objects were ever cleared away, or none were written."""
    return any(later <= earlier for earlier, later in pairwise(loose))


def _counts(site, work):
    lines = site.git(work, "count-objects", "-v").splitlines()
    return {name: int(value) for name, value in (line.split(": ") for line in lines)}


def _packed_bytes(site, work):
    deadline = time.monotonic() + _GC_SECONDS
    while (work / ".git/gc.pid").exists() and time.monotonic() < deadline:  # Git refuses to run two at once.
        time.sleep(0.2)
    site.git(work, "gc", "--prune=now")
    return sum(file.stat().st_size for file in work.glob(".git/objects/pack/*") if file.suffix in (".pack", ".idx"))


def measure(site, workload, work, most):
    """Adds go on until loose objects are seen to be packed or to pass their bound, but no further than `most`."""
    before = _packed_bytes(site, work)
    samples = [_counts(site, work)]
    for adds in range(1, most + 1):
        answer(site, add_probe(work, workload.new_note(adds)))
        if adds % _SAMPLE_EVERY == 0 or adds == most:
            samples.append(_counts(site, work))
            loose = [sample["count"] for sample in samples]
            if adds >= _ENOUGH and (was_packed(loose) or max(loose) > rows.LOOSE_OBJECTS):
                break
    grown = _packed_bytes(site, work) - before
    return Growth(adds, round(grown / adds), loose, max(sample["packs"] for sample in samples))
