"""Working out an `Explanation`. Callers use `explanation.explain`, which loads this only when the cache has none."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile, zip_longest

from gitmem.anchors import diff
from gitmem.anchors.causes import CauseFinder
from gitmem.anchors.diff import Line, Sides
from gitmem.anchors.explanation import Commit, Explanation, PresentLine, Question
from gitmem.anchors.relevance import Relevance
from gitmem.anchors.short_diff import Syntax, short_diff
from gitmem.anchors.verify import Verdict
from gitmem.anchors.whereabouts import Place, whereabouts
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.outline import all_but
from gitmem.code.reader import source_of
from gitmem.errors import GitError
from gitmem.git.files import File
from gitmem.model.records import Anchor

_ANNOTATED_LANGUAGES = ("python", "typescript", "tsx", "vue", "svelte", "astro")
_LONGEST_LINE = 1_000  # Characters. A minified file is one line.
_NEARBY = 8  # Lines on each side of a range.
_QUOTABLE = 100  # So many of the present lines are looked at closely.
_MARGIN = 3
_WEAK = 0.5  # An unchanged line is quoted only if it scores this share of the best.

Tokens = dict[int, list[bytes]]  # By the number of their line.


def work_out(checkout: Checkout, question: Question, verdict: Verdict, deadline: float | None) -> Explanation:
    """Return the explanation of one piece of evidence."""
    anchor, now = question.anchor, question.now
    sides = diff.sides(checkout, anchor, verdict) if anchor.blob else None
    file = checkout.files.read(now.path) if now else None
    whole_file = (diff.lines_of(file) if file else None) or []
    old_file = (diff.lines_of(sides.old.file) if sides else None) or []
    relevance = Relevance(question.sentence, (line.text[:_LONGEST_LINE] for line in (*whole_file, *old_file)))

    around = _clipped(_around(checkout, now, file, sides)) if now and file else []
    around = sorted(sorted(around, key=lambda line: -relevance.of(line.text))[:_QUOTABLE])
    changed_before, changed_after = _between_the_changes(sides) if sides else ([], [])
    tokens = _tokens(now.path, file, [*around, *changed_after]) if now and file else {}

    explanation = Explanation()
    added: list[Line] = []
    removed: list[Line] = []
    places: list[Place] = []
    if sides:
        if verdict.state == "renamed" and sides.is_widened:  # Its class or its file has a new name, and that is all.
            sides = sides._replace(before=[], after=[])
        sides = sides._replace(before=_clipped(sides.before), after=_clipped(sides.after))
        ignores_types = language_of(anchor.path).name in _ANNOTATED_LANGUAGES and "types" not in anchor.keeps
        syntax = Syntax(_tokens(sides.old.anchor.path, sides.old.file, changed_before), tokens, ignores_types)
        text, left_out, removed, added = short_diff(sides, syntax, relevance, _deciding(sides), question.room)
        places = whereabouts(checkout, sides.old, removed, now, sides.after, question.origin.commit)
        dropped = removed[0].text if removed and not added and not places else None
        explanation = Explanation(text, left_out, dropped=dropped, went_to=[place.spec for place in places])

    here = []
    if now and file:
        code = [line for line in around if line.number in tokens]
        here = [PresentLine(now.path, *line) for line in _best_lines(added, code, relevance)]
    there = [PresentLine(place.path, *line) for place in places for line in _clipped(place.lines)]
    in_turn = chain.from_iterable(zip_longest(here, there) if added else zip_longest(there, here))
    present = list(dict.fromkeys(line for line in in_turn if line))[: question.room // 2]
    explanation = explanation._replace(present=present)

    with contextlib.suppress(GitError, TimeoutError):  # History that cannot be read is no reason to withhold the rest.
        finder = CauseFinder(checkout, anchor, now, sides.old if sides else None, question.tip)
        shown = {line.text.strip() for line in (*added, *removed)}
        changes = finder.changes(question.origin, deadline)
        causes = [Commit(change.commit, change.subject, len(change.lines & shown)) for change in changes]
        explanation = explanation._replace(causes=causes, uncommitted=finder.is_uncommitted(), has_history=True)
    return explanation


def _clipped(lines: Sequence[Line]) -> list[Line]:
    return [Line(number, f"{text[:_LONGEST_LINE]}…" if text[_LONGEST_LINE:] else text) for number, text in lines]


def _between_the_changes(sides: Sides) -> tuple[Sequence[Line], Sequence[Line]]:
    """Return the old and the new lines without those that both begin and end with, but for a margin."""

    def alike(old: Iterable[Line], new: Iterable[Line]) -> int:
        same = takewhile(lambda pair: pair[0].text == pair[1].text, zip(old, new, strict=False))
        return sum(1 for _ in same)

    start = alike(sides.before, sides.after)
    end = max(0, alike(reversed(sides.before[start:]), reversed(sides.after[start:])) - _MARGIN)
    start = max(0, start - _MARGIN)
    return sides.before[start : len(sides.before) - end], sides.after[start : len(sides.after) - end]


def _tokens(path: str, file: File, wanted: Sequence[Line]) -> Tokens:
    """Return the tokens on some lines of a file. The rest of it, which may be long, is passed over."""
    source = source_of(file) or b""
    by_line: Tokens = {}
    for token in language_of(path).adapter.tokens(source, all_but(source, {line.number for line in wanted})):
        if token.line is not None and token.text.strip():
            by_line.setdefault(token.line, []).append(token.text)
    return by_line


def _deciding(sides: Sides) -> set[int]:
    """Return the numbers of the old lines that were compared, or none if all of a symbol or a file was."""
    anchor = sides.old.anchor
    spans = [passage.lines for passage in anchor.passages] or [anchor.lines]
    return {number for span in spans if span for number in range(span[0], span[1] + 1)}


def _around(checkout: Checkout, now: Anchor, file: File, sides: Sides | None) -> list[Line]:
    """Return the present lines among which to look for those that bear on the sentence."""
    if now.lines and sides and sides.after:
        return sides.after
    symbol = now.symbol or now.within
    found = diff.excerpt(checkout, Anchor(now.path, symbol), file) if symbol else None
    if found:
        return found
    lines = diff.lines_of(file) or []
    if now.lines:
        return lines[max(0, now.lines[0] - 1 - _NEARBY) : now.lines[1] + _NEARBY] or lines
    return lines


def _best_lines(added: Sequence[Line], around: Sequence[Line], relevance: Relevance) -> list[Line]:
    """Return the new lines and the unchanged ones that say most of the sentence, best first."""
    scores = {line: relevance.of(line.text) for line in around if line not in added}
    best = max([*scores.values(), *(relevance.of(line.text) for line in added)], default=0)
    strong = sorted((line for line in scores if scores[line] >= _WEAK * best), key=lambda line: -scores[line])
    if added and not best:
        return list(added)
    telling = [line for line in added[2:] if relevance.of(line.text)]
    return [*added[:1], *strong[:1], *added[1:2], *telling, *strong[1:]]
