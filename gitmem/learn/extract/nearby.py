"""The turns around a turn, and the files that it is likely to be about."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from gitmem.learn.extract.prose import content_words
from gitmem.learn.transcripts.turns import Turn

MAX_FILES = 3  # That one proposal is tied to.
_MAX_TURNS = 19  # On either side of a turn.
# So many paths have these words that they allude to no file.
_COMMON_PATH_WORDS = content_words("src lib app test tests spec index main init py js ts tsx jsx go rs rb java md")


def turns_before(turns: Sequence[Turn], position: int) -> list[Turn]:
    """Return what the agent did before a turn, back to the user's last message. The nearest comes first."""
    start = max(position - _MAX_TURNS, 0)
    return _until_user(reversed(turns[start:position]))


def turns_after(turns: Sequence[Turn], position: int) -> list[Turn]:
    """Return what the agent did after a turn, up to the user's next message. The nearest comes first."""
    start = position + 1
    return _until_user(turns[start : start + _MAX_TURNS])


def _until_user(turns: Iterable[Turn]) -> list[Turn]:
    found = []
    for turn in turns:
        if turn.role == "user":
            break
        found.append(turn)
    return found


def edited_files(turns: Iterable[Turn]) -> tuple[str, ...]:
    """Return the files that some turns edited, in order and each once."""
    return _paths(turn for turn in turns if turn.role == "edit")


def opened_files(turns: Iterable[Turn]) -> tuple[str, ...]:
    """Return the files that some turns read or edited, in order and each once."""
    return _paths(turn for turn in turns if turn.role in ("edit", "read"))


def _paths(turns: Iterable[Turn]) -> tuple[str, ...]:
    paths: list[str] = []
    for turn in turns:
        paths += turn.paths
    return tuple(dict.fromkeys(paths))


def last_file(turns: Sequence[Turn], position: int) -> str | None:
    """Return what "that file" means in a turn: the file last edited, or else the file last read."""
    before = turns_before(turns, position)
    files = edited_files(before) or opened_files(before)
    return files[0] if files else None


def paths_concerned(turns: Sequence[Turn], position: int, text: str, kind: str) -> tuple[str, ...]:
    """Return the files around a turn that a text names or alludes to; failing that, those edited because of it.

    A convention that alludes to a folder applies to that folder, and one that alludes to none is general.
    """
    before = turns_before(turns, position)
    after = turns_after(turns, position)
    files = opened_files([*after, *before])
    named = [path for path in files if posixpath.basename(path) in text]
    if named:
        return tuple(named[:MAX_FILES])

    words = content_words(text) - _COMMON_PATH_WORDS
    if kind == "convention":
        folders = dict.fromkeys(posixpath.dirname(path) for path in files)
        alluded = [folder for folder in folders if words & content_words(posixpath.basename(folder))]
        return tuple(alluded[:MAX_FILES])
    alluded = [path for path in files if words & content_words(path)]
    if alluded:
        return tuple(alluded[:MAX_FILES])
    edited = edited_files(after) or edited_files(before)
    return edited[:MAX_FILES]
