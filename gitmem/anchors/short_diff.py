"""Choosing, from a diff of any length, the few changed lines that bear on a sentence."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from gitmem.anchors.diff import Line, Sides, line_matcher, unified
from gitmem.anchors.relevance import Relevance, likeness, stems

_SPARE_LINES = 4  # Beyond the room for changes, for context and the headers of hunks.
_SMALL_HUNK = 4  # So many changed lines are shown together or not at all.
_MAX_CANDIDATES = 60
_SAME_LINE = 0.4  # The likeness from which one line is taken for the new form of another.

_DECIDING = 100.0  # Outweighs any words.
_ANY_CHANGE = 1.0
_NEIGHBOUR_SHARE = 0.3
_FAINT = 0.15  # A change is left out if it scores less than this share of the best.

_PLAIN_TYPES = (
    "str|int|float|bool|bytes|list|dict|set|tuple|type|object|string|number|boolean|any|unknown|void|undefined"
)
_TYPE_NAME = rf"(?:[a-z_]+\.)*(?:[A-Z]\w*|(?:{_PLAIN_TYPES})\b)"
_TYPE = rf"[\"']?{_TYPE_NAME}(?:\[[^=]*\]|<[^=]*>)?[\"']?"
_ANNOTATION = rf"(?:(?<=[\w?)]):|->|\bas\b)\s*{_TYPE}(?:\s*\|\s*{_TYPE})*(?![\w(.])"
_TRAILING_COMMENT = r"\s(?:#|//)\s[^\"']*$"
_LAYOUT = r"[\s,;]"


class Row(NamedTuple):
    """One line of a diff. An unchanged one is on both sides."""

    mark: Literal[" ", "-", "+"]
    old: Line | None
    new: Line | None
    text: str
    hunk: int


class Syntax(NamedTuple):
    """The tokens on each line of both versions of a file. A comment or a docstring has none."""

    old: dict[int, list[bytes]]
    new: dict[int, list[bytes]]
    ignores_types: bool

    def of(self, row: Row) -> list[bytes]:
        if row.new:
            return self.new.get(row.new.number, [])
        return self.old.get(row.old.number, []) if row.old else []


class ShortDiff(NamedTuple):
    text: str
    left_out: int  # How many changed lines it lacks.
    removed: list[Line]  # The code that it shows as removed, best first.
    added: list[Line]  # Likewise. Comments and new layout are in neither.


def short_diff(sides: Sides, syntax: Syntax, relevance: Relevance, deciding: Collection[int], room: int) -> ShortDiff:
    """Return about `room` lines of a diff. `deciding` has the numbers of the old lines that decide, if known."""
    rows = _rows(sides)
    hunks = {hunk: list(group) for hunk, group in groupby(range(len(rows)), key=lambda at: rows[at].hunk)}
    changed = [at for at, row in enumerate(rows) if row.mark != " "]
    real = _real_changes(rows, hunks, syntax)
    scores = _scores(rows, hunks, real or changed, relevance, deciding)
    ranked = sorted(scores, key=lambda at: -scores[at])

    chosen: dict[int, None] = {}  # In order of merit.
    for at in ranked[:_MAX_CANDIDATES]:
        if scores[at] < _FAINT * scores[ranked[0]]:
            break
        together = dict.fromkeys([at, *_companions(rows, at, hunks[rows[at].hunk], scores)])
        if not chosen or _length(chosen | together) <= room + 1:
            chosen |= together
    removed = [row.old for at in chosen if at in scores and (row := rows[at]).old]
    added = [row.new for at in chosen if at in scores and (row := rows[at]).new]

    whole = unified(sides)
    if whole.count("\n") <= room + 1:
        return ShortDiff(whole, 0, removed, added)
    shown = _with_context(rows, list(chosen), room + _SPARE_LINES)
    return ShortDiff(_text(rows, shown, sides.names), len(set(changed) - shown), removed, added)


def _rows(sides: Sides) -> list[Row]:
    rows = []
    opcodes = line_matcher(sides.before, sides.after).get_opcodes()
    for hunk, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        before, after = sides.before[old_start:old_end], sides.after[new_start:new_end]
        if tag == "equal":
            rows += [Row(" ", old, new, new.text, hunk) for old, new in zip(before, after, strict=True)]
        else:
            rows += [Row("-", old, None, old.text, hunk) for old in before]
            rows += [Row("+", None, new, new.text, hunk) for new in after]
    return rows


def _real_changes(rows: Sequence[Row], hunks: dict[int, list[int]], syntax: Syntax) -> list[int]:
    """Return the changed rows, without those that change only comments, docstrings, layout or annotations."""

    def bare(text: str) -> str:
        text = re.sub(_TRAILING_COMMENT, "", text)
        if syntax.ignores_types:
            text = re.sub(_ANNOTATION, "", text)
        return re.sub(_LAYOUT, "", text).replace("'", '"')

    real = []
    for hunk in hunks.values():
        code = [at for at in hunk if rows[at].mark != " " and syntax.of(rows[at])]
        texts = {mark: [bare(rows[at].text) for at in code if rows[at].mark == mark] for mark in "-+"}
        tokens = {mark: [t for at in code if rows[at].mark == mark for t in syntax.of(rows[at])] for mark in "-+"}
        if tokens["-"] != tokens["+"] and "".join(texts["-"]) != "".join(texts["+"]):
            on_both_sides = set(texts["-"]) & set(texts["+"])
            real += [at for at in code if bare(rows[at].text) not in on_both_sides]
    return real


def _scores(
    rows: Sequence[Row],
    hunks: dict[int, list[int]],
    candidates: Sequence[int],
    relevance: Relevance,
    deciding: Collection[int],
) -> dict[int, float]:
    """Return how much each candidate bears on the sentence. A word that only one side has counts twice."""
    words = [stems(row.text) for row in rows]
    own = [relevance.of_stems(found) for found in words]
    old_words = set[str]().union(*(words[at] for at in candidates if rows[at].old))
    new_words = set[str]().union(*(words[at] for at in candidates if rows[at].new))
    one_sided = old_words ^ new_words
    decides = [row.old is not None and row.old.number in deciding for row in rows]
    scores = {}
    for at in candidates:
        scores[at] = _ANY_CHANGE + own[at] + relevance.of_stems(words[at] & one_sided)
        scores[at] += _NEIGHBOUR_SHARE * max(own[max(0, at - 2) : at + 3])
        hunk = hunks[rows[at].hunk]
        is_insertion = rows[hunk[0]].mark == "+"
        if decides[at]:
            scores[at] += _DECIDING
        elif is_insertion and any(decides[max(0, hunk[0] - 1) : hunk[0]] + decides[hunk[-1] + 1 : hunk[-1] + 2]):
            scores[at] += _DECIDING / 2
        elif deciding and rows[at].new and any(decides[hunk[0] : hunk[-1] + 1]):
            scores[at] += _DECIDING / 4
    return scores


def _companions(rows: Sequence[Row], at: int, hunk: Sequence[int], scores: dict[int, float]) -> list[int]:
    """Return the rows without which one would mislead: the rest of a small hunk, or else its other side."""
    if len(hunk) <= _SMALL_HUNK:
        return list(hunk)
    opposite = [other for other in hunk if rows[other].mark != rows[at].mark]
    alike = {other: likeness(rows[at].text, rows[other].text) for other in opposite}
    if alike and max(alike.values()) >= _SAME_LINE:
        return [max(alike, key=alike.__getitem__)]
    telling = [other for other in opposite if scores.get(other, 0) >= scores[at] / 2]
    return sorted(telling, key=lambda other: -scores[other])[:1]


def _runs(chosen: Collection[int]) -> list[range]:
    """Return the runs of rows that show the chosen ones. A gap of one row is filled, which spares a header."""
    runs: list[range] = []
    for at in sorted(chosen):
        if runs and at - runs[-1].stop <= 1:
            runs[-1] = range(runs[-1].start, at + 1)
        else:
            runs.append(range(at, at + 1))
    return runs


def _length(chosen: Collection[int]) -> int:
    return sum(1 + len(run) for run in _runs(chosen))


def _with_context(rows: Sequence[Row], best_first: Sequence[int], room: int) -> set[int]:
    """Return the rows to show: the chosen, and the unchanged lines next to them while there is room."""
    shown = set(best_first)
    for at in best_first:
        for beside in (at - 1, at + 1):
            is_context = 0 <= beside < len(rows) and rows[beside].mark == " " and rows[beside].text.strip()
            if is_context and _length(shown | {beside}) <= room:
                shown.add(beside)
    return {at for run in _runs(shown) for at in run}


def _text(rows: Sequence[Row], shown: Collection[int], names: tuple[str, str]) -> str:
    out = [f"--- {names[0]}", f"+++ {names[1]}"]
    parts: list[list[int]] = []
    for run in _runs(shown):
        if parts and rows[parts[-1][-1]].hunk == rows[run.start].hunk and _is_unbroken(rows, [*parts[-1], *run]):
            parts[-1] += run
        else:
            parts.append(list(run))
    old_side, new_side = [row.old for row in rows], [row.new for row in rows]
    for part in parts:
        out.append(f"@@ -{_position(old_side, part)} +{_position(new_side, part)} @@")
        out += [rows[at].mark + rows[at].text for at in part]
    return "\n".join(out)


def _is_unbroken(rows: Sequence[Row], part: Sequence[int]) -> bool:
    """Return whether some rows skip no line on either side, and so can share a header."""
    old = [line.number for at in part if (line := rows[at].old)]
    new = [line.number for at in part if (line := rows[at].new)]
    return all(numbers[-1] - numbers[0] < len(numbers) for numbers in (old, new) if numbers)


def _position(side: Sequence[Line | None], part: Sequence[int]) -> str:
    """Return where a hunk starts on one side, and its length. With no lines there, it follows the line before."""
    lines = [line for at in part if (line := side[at])]
    start = lines[0] if lines else next(filter(None, reversed(side[: part[0]])), None)
    return f"{start.number if start else 0},{len(lines)}"
