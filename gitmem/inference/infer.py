"""Deciding what a memory should be tied to, from its text alone."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitmem.anchors.deciding import holds_code
from gitmem.anchors.statement import Statement, is_spelled_as_code, read
from gitmem.code.outline import Span, own_name
from gitmem.inference.lines import deciding_lines, signature_lines
from gitmem.inference.named import path_named
from gitmem.inference.ranking import CodeSearch, Match, Ranking
from gitmem.inference.units import Unit
from gitmem.inference.words import is_pair
from gitmem.model.mood import gives_an_order
from gitmem.model.records import Anchor, Passage, Scope
from gitmem.model.validate import MAX_ANCHORS

# For these kinds a named file is evidence. For the others it is a scope: "never edit ledger.py without
# reconciling" must outlive edits to that file.
_KINDS_ABOUT_CONTENT = ("fact", "fix", "note")
_MAX_CHOSEN = 3
_RUNNERS_UP = 2
_CONSIDERED = 12
_NEARLY_AS_GOOD = 0.8  # Of the best score.
_WORTH_NAMING = 0.5
_ADDS_ENOUGH = 0.15
_ENOUGH_WORDS = 3
_ENOUGH_SHARE = 0.3


class Inference(NamedTuple):
    on: list[Anchor]
    about: list[Scope]
    runners_up: tuple[str, ...] = ()  # Other code that fits, as it is typed.


def infer(search: CodeSearch, text: str, kind: str, near: Collection[str] = ()) -> Inference:
    """Return the evidence and the scopes for a text. Both are empty for a rule or a remark that describes no code."""
    statement = read(text)
    parts, places = _spelled_out(search, statement)
    if parts:  # The author wrote `pay.py::capture` or `pay.py:10-12`, which leaves nothing to guess.
        return _with_places(parts, places, kind)

    is_order = gives_an_order(text)
    if is_order and not any(mention.form == "name" and is_spelled_as_code(mention) for mention in statement.mentions):
        return _with_places([], places, "convention")
    ranking = search.rank(statement, [place.path for place in places], near)
    chosen = _named(ranking) if is_order else _described(ranking)
    on = []
    for match in chosen:
        if kind == "fix":  # Any edit to its function may undo a fix.
            on += _anchors(match.unit, [])
        elif is_order:  # "Always use `to_cents`" holds for as long as that can be called.
            on += _anchors(match.unit, signature_lines(match.unit))
        else:
            lines = deciding_lines(match.unit, statement, ranking.weights)
            on += _anchors(match.unit, lines)
            on += [a for constant in _constants_used(search, match.unit, lines) for a in _anchors(constant, [])]
    on = [anchor for anchor in on if not anchor.lines or holds_code(search.checkout, anchor)]
    inference = _with_places(on, places, "convention" if is_order else kind)
    return inference._replace(runners_up=_runners_up(ranking, on) if on else ())


def lines_again(search: CodeSearch, text: str, kind: str, anchor: Anchor) -> Anchor:
    """Return a symbol with deciding lines chosen anew, after its code or the text has changed."""
    statement = read(text)
    unit = next((unit for unit in search.units(anchor.path) if unit.name == anchor.symbol), None)
    if unit is None or kind == "fix":
        return anchor
    if gives_an_order(text):
        return _anchors(unit, signature_lines(unit))[0]
    return _anchors(unit, deciding_lines(unit, statement, search.rank(statement, [anchor.path]).weights))[0]


def places_in(search: CodeSearch, text: str) -> list[Scope]:
    """Return the files, folders and globs that a text names."""
    return _spelled_out(search, read(text))[1]


def _spelled_out(search: CodeSearch, statement: Statement) -> tuple[list[Anchor], list[Scope]]:
    """Return the parts of files that a text names, and the files, folders and globs."""
    may_be_paths = (mention for mention in statement.mentions if mention.may_be_a_path and not mention.in_command)
    found = [path_named(search.checkout, mention.word, marked=mention.marked) for mention in may_be_paths]
    return [one for one in found if isinstance(one, Anchor)], [one for one in found if isinstance(one, Scope)]


def _with_places(on: Sequence[Anchor], places: Sequence[Scope], kind: str) -> Inference:
    """Return evidence together with the places that the text names, unless they only say where that evidence is."""
    anchors = list({anchor.spec: anchor for anchor in reversed(on)}.values())[::-1]
    about = [place for place in dict.fromkeys(places) if not any(anchor.path == place.path for anchor in anchors)]
    if kind in _KINDS_ABOUT_CONTENT and not anchors:
        anchors = [Anchor(place.path) for place in about if place.form == "file"]
        about = [place for place in about if place.form != "file"]
    anchors = anchors[:MAX_ANCHORS]
    return Inference(anchors, about[: MAX_ANCHORS - len(anchors)])


def _named(ranking: Ranking) -> list[Match]:
    """Return the best definition for each name that could be nothing but code."""
    best: dict[str, Match] = {}
    for match in ranking.matches:
        if match.named_by and is_spelled_as_code(match.named_by):
            best.setdefault(match.named_by.word, match)
    return list(best.values())[:_MAX_CHOSEN]


def _described(ranking: Ranking) -> list[Match]:
    """Return the best match if it is convincing, with others that account for words which it lacks."""
    if not ranking.matches or not _is_convincing(ranking.matches[0], ranking):
        return []
    best, *others = ranking.matches[:_CONSIDERED]
    chosen = [best]
    named = _named(ranking)
    total = sum(weight for word, weight in ranking.weights.items() if not is_pair(word))
    for match in others:
        covered = set().union(*(_words_shared(one.unit, ranking) for one in chosen))
        added = sum(ranking.weights[word] for word in _words_shared(match.unit, ranking) - covered)
        is_named = match in named and match.unit.kind != "class" and not match.unit.is_constructor
        if (is_named and match.score >= _WORTH_NAMING * best.score) or (
            match.score >= _NEARLY_AS_GOOD * best.score and added >= _ADDS_ENOUGH * total
        ):
            chosen.append(match)
    return chosen[:_MAX_CHOSEN]


def _words_shared(unit: Unit, ranking: Ranking) -> set[str]:
    own = (unit.code_words, unit.comment_words, unit.place_words)
    return {word for word in ranking.weights if any(word in words for words in own)}


def _is_convincing(match: Match, ranking: Ranking) -> bool:
    """Return whether the text names a definition, or a fair share of its words stand there."""
    if match.named_by and is_spelled_as_code(match.named_by):
        return True
    shared = _words_shared(match.unit, ranking)
    words = [word for word in ranking.weights if not is_pair(word)]
    share = len(shared.intersection(words)) / max(1, len(words))
    return len(shared) >= _ENOUGH_WORDS and share >= _ENOUGH_SHARE


def _constants_used(search: CodeSearch, unit: Unit, spans: Sequence[Span]) -> Iterator[Unit]:
    """Yield the constants of the same file that some lines use, since a limit or a default is often kept in one."""
    text = " ".join(line.text for line in unit.code if any(first <= line.number <= last for first, last in spans))
    names = set(re.findall(r"\w+", text))
    for other in search.units(unit.path):
        is_field = "." in other.name and not own_name(other.name).isupper()
        if other.kind == "constant" and not is_field and other is not unit and own_name(other.name) in names:
            yield other


def _anchors(unit: Unit, spans: Sequence[Span]) -> list[Anchor]:
    """Return the evidence for some lines of a unit. With no lines, it is the whole of it."""
    code = unit.code
    if unit.symbol is None:
        return [Anchor(unit.path, lines=lines) for lines in spans or [(code[0].number, code[-1].number)]]
    return [Anchor(unit.path, unit.name, passages=tuple(Passage(lines) for lines in spans))]


def _runners_up(ranking: Ranking, on: Sequence[Anchor]) -> tuple[str, ...]:
    taken = {anchor.spec for anchor in on}
    floor = ranking.matches[0].score * _WORTH_NAMING
    good = (match.unit for match in ranking.matches[:_CONSIDERED] if match.score >= floor and match.unit.symbol)
    specs = (Anchor(unit.path, unit.name).spec for unit in good)
    return tuple(spec for spec in specs if spec not in taken)[:_RUNNERS_UP]
