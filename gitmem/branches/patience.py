"""How long an operation may spend on reading history."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.util.progress import Progress


class OutOfPatienceError(Exception):
    """A search was given up. What it had found so far is in the cache."""


class Patience:
    """Commands wait for as long as it takes, and show progress. An agent's hook lowers `seconds_left`."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress
        self.seconds_left = math.inf
        self.ran_out = False  # Some memory was left out for that reason.

    @contextmanager
    def spending(self, *, takes_long: bool = False) -> Iterator[None]:
        """Count the time of one step, or raise OutOfPatienceError in its place. A long one needs endless patience."""
        if self.seconds_left <= 0 or (takes_long and self.seconds_left < math.inf):
            self.ran_out = True
            raise OutOfPatienceError
        began = time.monotonic()
        yield
        self.seconds_left -= time.monotonic() - began
