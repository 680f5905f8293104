"""The files that a turn is likely to be about."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from gitmem.learn.extract.prose import content
from gitmem.learn.transcripts.turns import Turn

_REACH = 20  # Turns.
_MAX_FILES = 3
_GENERIC = content("src lib app test tests spec index main init py js ts tsx jsx go rs rb java md")


def touched(turns: Iterable[Turn], roles: Sequence[str] = ("edit",)) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for turn in turns if turn.role in roles for path in turn.paths))


def exchange(turns: Sequence[Turn], at: int, step: int) -> list[Turn]:
    """What the agent did after a turn, or with a `step` of -1 before it, up to the user's next word. Nearest first."""
    found = []
    for other in range(at + step, at + step * _REACH, step):
        if not 0 <= other < len(turns) or turns[other].role == "user":
            break
        found.append(turns[other])
    return found


def last_file(turns: Sequence[Turn], at: int) -> str | None:
    """What "that file" means."""
    before = exchange(turns, at, -1)
    files = touched(before) or touched(before, ("read",))
    return files[0] if files else None


def concerned(turns: Sequence[Turn], at: int, text: str, kind: str) -> tuple[str, ...]:
    """The files around a turn that the text names or alludes to; failing that, those edited because of it.

    A convention that alludes to none is general, and one that does applies to the folder.
    """
    before, after = exchange(turns, at, -1), exchange(turns, at, 1)
    files, words = touched([*after, *before], ("edit", "read")), content(text) - _GENERIC
    if named := [path for path in files if posixpath.basename(path) in text]:
        return tuple(named[:_MAX_FILES])
    if kind == "convention":
        folders = (posixpath.dirname(path) for path in files)
        return tuple(dict.fromkeys(f for f in folders if words & content(posixpath.basename(f))))[:_MAX_FILES]
    alluded = [path for path in files if words & content(path)]
    return tuple(alluded or (() if kind == "fact" else touched(after) or touched(before)))[:_MAX_FILES]
