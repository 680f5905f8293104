"""Timing commands in turn with bare Python, and refusing the time of one that gave no real answer."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter, truediv
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.downloads import CommandError
from tests.bench.speed.site import Done, TooSlowError, say

OURS = "gitmem"
PEER_SECONDS = 30
_OUR_SECONDS = 900
WALL_TIME, CPU_TIME = attrgetter("seconds"), attrgetter("cpu")


class Probe(NamedTuple):
    row: str
    command: list
    cwd: Path
    expected: tuple[str, ...]  # Patterns, each of which the output must hold.
    given: str = ""
    tool: str = OURS


@dataclass
class Series:
    seconds: list[float] = field(default_factory=list)
    bare: list[float] = field(default_factory=list)
    peak: int = 0
    last: Done | None = None
    failure: CommandError | None = None

    @property
    def ratio(self):
        """Each run counts against the yardstick of its own moment, since a shared host changes pace within seconds."""
        return median(map(truediv, self.seconds, self.bare))


def answer(site, probe):
    done = site.time(probe.command, probe.cwd, probe.given, _OUR_SECONDS if probe.tool == OURS else PEER_SECONDS)
    output = done.out + done.err
    # gitmem's hooks exit 0 whatever happens, and may have printed part of an answer by then.
    if re.search(r"hook (ran out of time|was skipped|failed)", done.err):
        raise CommandError(done.err.strip())
    for pattern in probe.expected:
        if not re.search(pattern, output):
            raise CommandError(f"No {pattern} in the answer: {output[:500]!r}")
    return done


def _yardstick(site, clock):
    """The first run is dropped: after heavy work it starts on cold processor caches, which would inflate it."""
    return [clock(site.time([site.python, "-c", "pass"], site.root, "", PEER_SECONDS)) for _ in range(3)][1:]


def measure(site, rounds, warm_up=(), clock=WALL_TIME):
    """A series for each row and tool. A round may be a generator that sets the scene before each probe."""
    results = defaultdict(Series)
    for timed, group in ((False, warm_up), (True, rounds)):
        for probe in (probe for one in group for probe in one):
            series = results[probe.row, probe.tool]
            if series.failure:
                continue
            before = _yardstick(site, clock) if timed else []
            try:
                done = answer(site, probe)
            except CommandError as error:
                series.failure = error
                if not isinstance(error, TooSlowError):
                    say(f"{probe.tool}, {probe.row}: {error}")
                continue
            if timed:
                series.seconds.append(clock(done))
                series.bare.append(median(before + _yardstick(site, clock)))
                series.peak = max(series.peak, done.peak)
                series.last = done
    return dict(results)
