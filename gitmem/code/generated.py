"""Telling the files that a tool wrote."""

import re

_HEADER_BYTES = 600
_NOTICES = (
    rb"@generated",
    rb"(code )?(auto-?|automatically )?generated\b.*do not edit",
    rb"this file (is|was) (auto-?|automatically )?generated\b",
)


def has_notice(data: bytes) -> bool:
    """Return whether a file begins with one of the usual notices that a tool wrote it."""
    return re.search(rb"(?im)^\W*(%s)" % b"|".join(_NOTICES), data[:_HEADER_BYTES]) is not None
