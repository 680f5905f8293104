"""Adding lines to a text in the line endings that it has."""

import re


def used_in(text: str) -> str:
    """Return the first line ending of a text, or LF if it has none."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def like(block: str, text: str) -> str:
    """Return a block of lines with the line endings of a text."""
    return block.replace("\n", used_in(text))


def append(text: str, block: str) -> str:
    """Return a text with a block at its end, starting on a line of its own."""
    if text and not text.endswith(("\r", "\n")):
        block = f"\n{block}"
    return text + like(block, text)
