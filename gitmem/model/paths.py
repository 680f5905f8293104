"""Paths as they are stored: relative to the root, with slashes."""

from collections.abc import Iterator


def folders_of(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path
