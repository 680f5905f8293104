"""How long an operation may spend on reading history."""

import math

from gitmem.util.progress import Progress


class OutOfPatienceError(Exception):
    """A search was given up. What it had found so far is in the cache."""


class Patience:
    """Commands wait for as long as it takes, and show progress. An agent's hook lowers `seconds_left`."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress
        self.seconds_left = math.inf
        self.ran_out = False  # Some memory was left out for that reason.
