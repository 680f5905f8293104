"""The oldest git that gitmem works with."""

import re

from gitmem.errors import GitError

OLDEST = (2, 34)  # What Ubuntu 22.04 ships. It is the first to sign with SSH keys.
NEEDED = f"git {OLDEST[0]}.{OLDEST[1]} or newer"


def parse(printed: str) -> tuple[int, int] | None:
    """Return the first two numbers in what `git version` printed, or None if it has none."""
    found = re.search(r"(\d+)\.(\d+)", printed)
    return (int(found[1]), int(found[2])) if found else None


def require(printed: str) -> None:
    """Raise GitError if what `git version` printed names a git that is too old."""
    found = parse(printed)
    if found and found < OLDEST:
        raise GitError(
            f"gitmem needs {NEEDED}, and this is {printed.replace(' version', '', 1)}",
            hint="Put a newer git first on PATH. Your memory is unchanged",
        )
