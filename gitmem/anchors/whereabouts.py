"""Where removed code seems to have gone. This is a hint for a reader, and never decides whether a memory is fresh."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitmem.anchors.diff import Line, OldCode, lines_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.ranges import symbol_around
from gitmem.git.files import File, Files
from gitmem.model.records import Anchor
from gitmem.util.paths import is_test_file

_NAME = r"[A-Za-z_]\w+|\d+"
# These come and go when code is moved into a function of its own.
_KEYWORDS = "self this return const let var if else for in not is and or def func function"
_NO_NAMES = frozenset(_KEYWORDS.split())
_LEAST_LETTERS = 12  # In the names of a line. With fewer, such a line may stand anywhere.
_ENOUGH_LETTERS = 24  # In all the lines that were found in one place.
_SAME_LINE = 0.7  # The share of names that two lines must have in common.
_LEAST_SHARE = 0.25  # Of the lines that are looked for.
_WORDS_SEARCHED = 3
_MAX_FILES = 20
_MAX_PLACES = 2


class Place(NamedTuple):
    """Somewhere that has gained code like that which was removed."""

    spec: str  # As `path::symbol`, or else `path:line`.
    path: str
    lines: list[Line]  # The lines that were found, in the order of those that were looked for.


def whereabouts(
    checkout: Checkout,
    old: OldCode,
    removed: Sequence[Line],
    now: Anchor | None,
    stayed: Sequence[Line],
    since: str | None,
) -> list[Place]:
    """Return the places that have gained the removed lines, best first. `stayed` is what the evidence has now."""
    kept = [_names(line.text) for line in stayed]
    wanted = [
        names for names in dict.fromkeys(_names(line.text) for line in removed) if _letters(names) >= _LEAST_LETTERS
    ]
    wanted = [names for names in wanted if not any(_is_same(names, other) for other in kept)]
    if not wanted:
        return []
    home = (now or old.anchor).path
    earlier = checkout.earlier(since)
    scored: list[tuple[int, Place]] = []
    for path in _candidates(checkout, home, wanted, earlier):
        before = old.file if path == old.anchor.path else earlier.read(path) if earlier else None
        known = _line_counts(before)
        if path == old.anchor.path:
            known -= Counter(line.text.strip() for line in removed)
        scored += _places_in(checkout, path, wanted, known, {line.number for line in stayed if path == home})
    enough = max(_ENOUGH_LETTERS, _LEAST_SHARE * sum(map(_letters, wanted)))
    scored.sort(key=lambda entry: -entry[0])
    places: list[Place] = []
    accounted_for: list[frozenset[str]] = []
    for _, place in scored:
        found = [_names(line.text) for line in place.lines]
        further = [names for names in found if not any(_is_same(names, other) for other in accounted_for)]
        if sum(map(_letters, further)) >= enough:
            places.append(place)
            accounted_for += found
    return places[:_MAX_PLACES]


def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(_NAME, text)) - _NO_NAMES


def _letters(names: Collection[str]) -> int:
    return sum(map(len, names))


def _is_same(one: frozenset[str], other: frozenset[str]) -> bool:
    return not one.isdisjoint(other) and _letters(one & other) >= _SAME_LINE * _letters(one | other)


def _line_counts(file: File | None) -> Counter[str]:
    lines = lines_of(file) if file else None
    return Counter(line.text.strip() for line in lines or [])


def _candidates(checkout: Checkout, home: str, wanted: Sequence[frozenset[str]], earlier: Files | None) -> list[str]:
    """Return the code's own file, and the changed files that have the longest names of its lines."""
    longest = dict.fromkeys(max(sorted(names), key=len) for names in wanted)
    endings = language_of(home).related_endings
    mentions: Counter[str] = Counter()
    for word in sorted(longest, key=len, reverse=True)[:_WORDS_SEARCHED] if endings else []:
        mentions.update(checkout.mentioning(word, endings))
    others = [path for path, _ in mentions.most_common() if path != home and is_test_file(path) == is_test_file(home)]
    changed = [path for path in others if earlier is None or checkout.files.differs(earlier, path)]
    return [home, *changed[:_MAX_FILES]]


def _places_in(
    checkout: Checkout, path: str, wanted: Sequence[frozenset[str]], known: Counter[str], skipped: Collection[int]
) -> Iterator[tuple[int, Place]]:
    """Yield each symbol of a file that has some of the wanted lines, with a score. `known` lines do not count."""
    file = checkout.files.read(path)
    lines = [line for line in (lines_of(file) if file else None) or [] if line.number not in skipped]
    gained = Counter(line.text.strip() for line in lines) - known
    named = [(line, _names(line.text)) for line in lines if line.text.strip() in gained]
    matches = [(names, line) for names in wanted for line, found in named if _is_same(names, found)]
    outline = checkout.outline(path) if matches else None
    if outline is None:
        return
    by_symbol: dict[str | None, dict[frozenset[str], Line]] = {}
    for names, line in matches:
        by_symbol.setdefault(symbol_around(outline, line.number, line.number), {}).setdefault(names, line)
    for symbol, found in by_symbol.items():
        there = list(found.values())
        spec = f"{path}::{symbol}" if symbol else f"{path}:{min(there).number}"
        yield sum(map(_letters, found)), Place(spec, path, there)
