"""Trying inputs, and telling faults from refusals."""

import itertools
import random
import signal
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from gitmem import GitmemError


class Target(NamedTuple):
    make: Callable[[random.Random], Any]
    feed: Callable[[Any], object]


class TooSlow(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def _expire(*_):
    raise TooSlow


def attempt(feed, given, patience):
    """Give up after `patience` seconds of CPU."""
    previous = signal.signal(signal.SIGPROF, _expire)
    signal.setitimer(signal.ITIMER_PROF, patience)
    try:
        with suppress(GitmemError):
            feed(given)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def campaign(target, seeds, patience, seconds=None):
    """How many inputs were tried, and for each place that failed, the first seed that got there."""
    began, tried, faults = time.monotonic(), 0, {}
    for seed in itertools.takewhile(lambda _: seconds is None or time.monotonic() - began < seconds, seeds):
        given = target.make(random.Random(seed))
        tried += 1
        try:
            attempt(target.feed, given, patience)
        except (Exception, TooSlow) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/gitmem/" in frame.filename]
            place = " < ".join(f"{frame.filename.rpartition('/gitmem/')[2]}:{frame.lineno}" for frame in frames[:-4:-1])
            faults.setdefault(f"{type(error).__name__} at {place}", f"seed {seed}: {str(error)[:300]!a}")
    return tried, faults
