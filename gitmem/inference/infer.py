"""Deciding what a memory should be tied to, from its text alone.

1. `anchors/statement.py` reads the names, paths and values in the text.
2. `files.py` picks a few files, `units.py` cuts them into definitions, and `ranking.py` ranks those.
3. `choice.py` takes the best few, or none, and `lines.py` picks the deciding lines in each.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.anchors.deciding import holds_code
from gitmem.anchors.statement import Statement, is_spelled_as_code, read
from gitmem.code.outline import Span
from gitmem.inference import choice
from gitmem.inference.lines import deciding_lines, signature_lines
from gitmem.inference.named import path_named
from gitmem.inference.ranking import CodeSearch, Ranking
from gitmem.inference.units import Unit
from gitmem.model.records import Anchor, Passage, Scope
from gitmem.model.validate import MAX_ANCHORS

# For these kinds a named file is evidence. For the others it is a scope: "never edit ledger.py without
# reconciling" must outlive edits to that file.
_KINDS_ABOUT_CONTENT = ("fact", "fix", "note")


class Inference(NamedTuple):
    on: list[Anchor]
    about: list[Scope]
    runners_up: tuple[str, ...] = ()  # Other code that fits, as it is typed.


def infer(search: CodeSearch, text: str, kind: str, near: Collection[str] = ()) -> Inference:
    """Return the evidence and the scopes for a text. Both are empty for a rule or a remark that describes no code.

    The files in `near` are preferred.
    """
    statement = read(text)
    is_order = statement.is_order
    files_are_evidence = kind in _KINDS_ABOUT_CONTENT and not is_order
    spelled_out = _spelled_out(search, statement)
    parts = [one for one in spelled_out.values() if isinstance(one, Anchor)]
    places = [one for one in spelled_out.values() if isinstance(one, Scope)]
    statement = statement.without(spelled_out)  # They say where to look, and not what for.
    has_names = any(mention.form == "name" and is_spelled_as_code(mention) for mention in statement.mentions)
    # `pay.py::capture` leaves nothing to guess, and an order is about no code but what it names.
    if parts or (is_order and not has_names):
        return _with_places(parts, places, files_are_evidence)

    ranking = search.rank(statement, [place.path for place in places], near)
    matches = choice.named(ranking) if is_order else choice.described(ranking, statement, kind)
    on, watched = [], []
    for match in matches:
        lines = _lines_to_watch(match.unit, statement, kind, ranking)
        constants = list(choice.constants_used(match.unit, lines, search.units(match.unit.path), ranking))
        on += _anchors(match.unit, lines)
        on += [Anchor(constant.path, constant.name) for constant in constants]
        watched += [match.unit, *constants]
    for unit, line in () if is_order else choice.lines_that_set(ranking, statement):
        if unit not in watched:
            on += _anchors(unit, [(line.number, line.number)])
            watched.append(unit)
    on = [anchor for anchor in on if not anchor.lines or holds_code(search.checkout, anchor)]
    runners_up = choice.runners_up(ranking, watched) if on else []
    inference = _with_places(on, places, files_are_evidence)
    return inference._replace(runners_up=tuple(Anchor(unit.path, unit.name).spec for unit in runners_up))


def lines_again(search: CodeSearch, text: str, kind: str, anchor: Anchor) -> Anchor:
    """Return a symbol with deciding lines chosen anew, after its code has changed."""
    statement = read(text)
    unit = next((unit for unit in search.units(anchor.path) if unit.name == anchor.symbol), None)
    if unit is None:
        return anchor
    lines = _lines_to_watch(unit, statement, kind, search.rank(statement, [anchor.path]))
    return anchor._replace(passages=tuple(map(Passage, lines)))


def places_in(search: CodeSearch, text: str) -> list[Scope]:
    """Return the files, folders and globs that a text names."""
    return [one for one in _spelled_out(search, read(text)).values() if isinstance(one, Scope)]


def _spelled_out(search: CodeSearch, statement: Statement) -> dict[str, Anchor | Scope]:
    """Return, by the word that names it, each file, folder, glob or part of a file in a text."""
    found: dict[str, Anchor | Scope] = {}
    for mention in statement.mentions:
        if mention.may_be_a_path and not mention.in_command and not mention.forbidden:
            place = path_named(search.checkout, mention.word, marked=mention.marked)
            if isinstance(place, Anchor) and place.lines and not holds_code(search.checkout, place):
                place = Scope(place.path)  # The line is quoted from a log, perhaps of another version.
            if place:
                found[mention.word] = place
    return found


def _lines_to_watch(unit: Unit, statement: Statement, kind: str, ranking: Ranking) -> list[Span]:
    """Return the lines of a unit that decide, or none if all of it counts."""
    if kind == "fix":  # Any edit to its function may undo a fix.
        return []
    if unit.kind == "key" and not unit.is_long:
        return []
    only_its_name = all(word in unit.name_words for word in ranking.weights if word in unit.code_words)
    if statement.is_order or (statement.has_advice and only_its_name):
        # "Always use `to_cents`" holds for as long as that can be called.
        return signature_lines(unit)
    return deciding_lines(unit, statement, ranking.weights)


def _anchors(unit: Unit, spans: Sequence[Span]) -> list[Anchor]:
    """Return the evidence for some lines of a unit. With no lines, it is the whole of it."""
    if unit.symbol is None:
        whole = (unit.code[0].number, unit.code[-1].number)
        return [Anchor(unit.path, lines=lines) for lines in spans or [whole]]
    return [Anchor(unit.path, unit.name, passages=tuple(map(Passage, spans[:MAX_ANCHORS])))]


def _with_places(on: Sequence[Anchor], places: Sequence[Scope], files_are_evidence: bool) -> Inference:
    """Return evidence together with the places that the text names, unless they only say where that evidence is."""
    by_spec: dict[str, Anchor] = {}
    for anchor in on:
        by_spec.setdefault(anchor.spec, anchor)
    anchors = list(by_spec.values())
    about = [place for place in dict.fromkeys(places) if not any(anchor.path == place.path for anchor in anchors)]
    if files_are_evidence and not anchors:
        anchors = [Anchor(place.path) for place in about if place.form == "file"]
        about = [place for place in about if place.form != "file"]
    anchors = anchors[:MAX_ANCHORS]
    return Inference(anchors, about[: MAX_ANCHORS - len(anchors)])
