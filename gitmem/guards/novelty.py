"""Telling the places that a change adds from the old ones, which it may have reformatted, shifted or moved.

Each old place accounts for one place after the change. They are paired from the surest likeness to the least:

1. The same code in the same function, between the same lines, or at least on the same line.
2. The same code in the same function.
3. The same line in any file.
4. The same code in any file, unless it is a single token.
5. A long piece of code that begins the same in the same file. Only its inside was edited.
6. The same for a piece of two or three lines, if it is also in the same function, after the same line.
7. Nearly the same code in the same function, beside the same line. It was touched up where it stands.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from gitmem.guards.patterns import Place, SourceFile, without_layout

_LONG = 4  # Lines.
_LONGEST_LINE = 400
_MOST_COMPARED = 20  # A generated table may have thousands of places between blank lines.
_NEARLY = 0.8  # The share of characters that two pieces of code have in common.
_TELLING = 30  # Characters. In shorter code, the pattern alone makes up that share.


class Sighting(NamedTuple):
    """A place, with the file that has it."""

    place: Place
    file: SourceFile

    def text(self, offset: int = 0) -> str:
        """Return its first line, or one near it, without layout."""
        lines, at = self.file.lines, self.place.line - 1 + offset
        return without_layout(lines[at][:_LONGEST_LINE]) if 0 <= at < len(lines) else ""


def _in_function(one: Sighting) -> Hashable:
    return one.place.path, one.place.owner, one.place.essence


def _beginning(one: Sighting) -> Hashable:
    is_long = one.place.last_line - one.place.line + 1 >= _LONG
    return (one.place.path, one.text()) if is_long else None


def _beginning_in_place(one: Sighting) -> Hashable:
    has_an_inside = one.place.last_line > one.place.line
    return (one.place.path, one.place.owner, one.text(-1), one.text()) if has_an_inside else None


_LIKENESSES: tuple[Callable[[Sighting], Hashable], ...] = (
    lambda one: (_in_function(one), one.text(-1), one.text(), one.text(1)),
    lambda one: (_in_function(one), one.text()),
    _in_function,
    lambda one: (one.place.essence, one.text()),
    lambda one: None if one.place.is_one_token else one.place.essence,
    _beginning,
    _beginning_in_place,
)


def new_among(before: Sequence[Sighting], after: Sequence[Sighting]) -> list[Sighting]:
    """Return the sightings after a change that none from before it accounts for."""
    old, new = list(before), list(after)
    for likeness in _LIKENESSES:
        paired = Counter(map(likeness, old)) & Counter(map(likeness, new))
        del paired[None]
        old, new = _without(old, likeness, paired), _without(new, likeness, paired)
    return _not_touched_up(old, new)


def _not_touched_up(old: Sequence[Sighting], new: Sequence[Sighting]) -> list[Sighting]:
    """Return the new sightings beside which no old one stood that is nearly the same."""
    beside: dict[Hashable, list[Sighting]] = {}
    for one in old:
        for neighbour in _neighbours(one) if len(one.place.essence) >= _TELLING else ():
            beside.setdefault(neighbour, []).append(one)
    paired: set[Sighting] = set()
    left = []
    for one in new:
        unpaired = (other for key in _neighbours(one) for other in beside.get(key, ()) if other not in paired)
        if earlier := next((other for other in islice(unpaired, _MOST_COMPARED) if _is_alike(other, one)), None):
            paired.add(earlier)
        else:
            left.append(one)
    return left


def _neighbours(one: Sighting) -> list[Hashable]:
    """Return the lines before and after a sighting's first, each with its function."""
    return [(one.place.path, one.place.owner, offset, one.text(offset)) for offset in (-1, 1)]


def _is_alike(old: Sighting, new: Sighting) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, old.place.essence, new.place.essence).ratio() >= _NEARLY


def _without(
    sightings: Sequence[Sighting], likeness: Callable[[Sighting], Hashable], paired: Counter[Hashable]
) -> list[Sighting]:
    to_drop, left = paired.copy(), []
    for sighting in sightings:
        key = likeness(sighting)
        to_drop[key] -= 1
        if to_drop[key] < 0:
            left.append(sighting)
    return left
