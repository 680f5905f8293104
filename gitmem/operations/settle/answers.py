"""Checking an answer to the review. If any item of it is wrong, none is taken."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from gitmem.errors import GitmemError, InvalidInputError, NotFoundError
from gitmem.model import validate
from gitmem.model.drafts import Forbidden
from gitmem.model.records import Anchor, Content
from gitmem.model.vocabulary import KINDS, VERDICTS, ReviewVerdict
from gitmem.operations.settle import queue
from gitmem.operations.settle.queue import Asked, Matter
from gitmem.operations.workspace import Workspace, id_digits
from gitmem.operations.write import proposals
from gitmem.operations.write.prepare import AnchorBuilder, tidy
from gitmem.results.history import Proposal
from gitmem.util.text import SHORT_ID, one_line, with_hidden_of

_SHAPE = 'Each item is like {"id": "84147b5a", "verdict": "holds"}, and may have "text", "on" and "why"'
_ASK_AGAIN = "Ask again with: git mem review --prompt"
_BROWSE_AGAIN = "Write the page again, which keeps your other marks: git mem browse"
_TYPES = {"id": str, "verdict": str, "text": str, "why": str, "on": list, "via": str, "stamp": str}
_GUARD_KEYS = ("forbid", "example", "forbid_command")
_TYPES |= dict.fromkeys(_GUARD_KEYS, list)
_SHOWN = 60
_FEWEST_DIGITS = 4  # A model that numbers its items must not hit the memory whose id begins with 1.


class Answer(NamedTuple):
    """One item, checked."""

    matter: Matter
    verdict: ReviewVerdict
    text: str | None = None
    on: tuple[str, ...] = ()  # As they can be typed in any folder.
    why: str | None = None
    via: str = "agent"  # The page of `browse` says `human`.
    forbidden: Forbidden = Forbidden()


def checked(
    workspace: Workspace, items: Sequence[object], only: Collection[str] | None = None, written: float | None = None
) -> list[Answer]:
    """Return the items as answers, or raise an error that names the first wrong one.

    `only` has the ids that a model was asked about. It may then answer for no others, and not in a person's name.
    `written` is the time of the answer's file, which tells whether it was given to an earlier question.
    """
    asked = queue.asked_anywhere(workspace)
    answers: dict[str, Answer] = {}
    for number, item in enumerate(items, 1):
        with _naming_item(number, item):
            fields = _fields(item)
            matter = _matter(workspace, fields["id"])
            if only is not None and matter.id not in only:
                raise NotFoundError("It was not asked about", hint=_ASK_AGAIN)
            if matter.id in answers:
                raise InvalidInputError("It is answered twice", hint="Keep one item for each id")
            answer = _answer(workspace, matter, fields, may_be_human=only is None and "stamp" in fields)
            if answer.verdict != "unsure":
                _check_unchanged(workspace, answer, fields.get("stamp"), asked.get(matter.id), written)
            answers[matter.id] = answer
    return list(answers.values())


@contextmanager
def _naming_item(number: int, item: object) -> Iterator[None]:
    try:
        yield
    except GitmemError as error:
        given = item.get("id") if isinstance(item, dict) else None
        name = f"Item {number} ({one_line(given, _SHOWN)})" if isinstance(given, str) else f"Item {number}"
        hint = f"{error.hint}\nNothing was changed" if error.hint else "Nothing was changed"
        raise type(error)(f"{name} of the answer: {error.message}", hint=hint) from error


def _fields(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise InvalidInputError("It is not an object", hint=_SHAPE)
    fields = {key: value for key, value in item.items() if value not in (None, "", [])}
    fields |= {key: [fields[key]] for key in ("on", *_GUARD_KEYS) if isinstance(fields.get(key), str)}
    for key in ("id", "verdict"):
        if key not in fields:
            raise InvalidInputError(f'It has no "{key}"', hint=_SHAPE)
    for key, value in fields.items():
        if key not in _TYPES:
            raise InvalidInputError(f"It has the unknown key {key[:_SHOWN]!r}", hint=_SHAPE)
        if not isinstance(value, _TYPES[key]) or (
            _TYPES[key] is list and not all(isinstance(one, str) for one in fields[key])
        ):
            raise InvalidInputError(
                f'Its "{key}" is not {"text" if _TYPES[key] is str else "a list of texts"}', hint=_SHAPE
            )
    return fields


def _matter(workspace: Workspace, typed: str) -> Matter:
    digits = id_digits(typed)
    if 0 < len(digits) < _FEWEST_DIGITS:
        raise NotFoundError("That is too short for an id", hint="Give each id as it stands in the prompt")
    if digits and not workspace.index.memories(digits):
        waiting = [proposal for proposal in proposals.waiting(workspace) if proposal.id.startswith(digits)]
        if len(waiting) == 1:
            return waiting[0]
    [memory] = workspace.resolve([workspace.identify(typed)])
    return memory


def _answer(workspace: Workspace, matter: Matter, fields: dict[str, Any], *, may_be_human: bool) -> Answer:
    verdict = validate.check_choice("verdict", fields["verdict"].strip().lower(), VERDICTS)
    via = validate.check_choice("via", fields.get("via", "agent"), ("agent", "human"))
    if via == "human" and not may_be_human:
        raise InvalidInputError("Only the page of `browse` may answer in a person's name", hint='Leave out "via"')
    if via == "agent" and verdict == "holds" and _is_reworded(matter, fields.get("text")):
        return Answer(matter, "unsure", why="The model said that it holds, yet gave another text")
    text = fields.get("text") if verdict == "revise" else None
    if text and via == "human":
        text = with_hidden_of(matter.text, text)
    named = fields.get("on", []) if verdict in ("holds", "revise") else []
    kind = matter.kind if isinstance(matter, Proposal) else matter.content.kind
    # Given only other lines, the text that a model has called false would pass for checked.
    if verdict == "revise" and not (text or (named and via == "human") or fields.keys() & _GUARD_KEYS):
        raise InvalidInputError('It is to be revised, but has no "text"', hint=_SHAPE)
    if verdict == "revise" and kind not in KINDS:
        raise InvalidInputError(f"It is a {kind}, and has no text to revise", hint='Answer "holds" or "retire"')

    workspace.settings.secret_scanner.check([text or "", fields.get("why", ""), *named])
    tidy(Content(text or "unchanged", "note" if kind == "note" else "fact", fields.get("why")))
    validate.check_typed(named)
    on = tuple(map(proposals.from_root, named)) if kind in KINDS else ()
    builder = AnchorBuilder(workspace)
    builder.attach(Content(text or matter.text), *builder.parse(on, ()))
    forbidden = _forbidden(workspace, matter, fields) if verdict in ("holds", "revise") else Forbidden()
    return Answer(matter, verdict, text, on, fields.get("why"), via, forbidden)


def _is_reworded(matter: Matter, text: str | None) -> bool:
    """Return whether a text has other words than the matter's own."""
    return text is not None and re.findall(r"\w+", text.lower()) != re.findall(r"\w+", matter.text.lower())


def _forbidden(workspace: Workspace, matter: Matter, fields: dict[str, Any]) -> Forbidden:
    """Return the guards that an item gives. One that does not work is left out, as it was only an invitation."""
    forbidden = Forbidden(fields.get("forbid"), fields.get("example"), fields.get("forbid_command"))
    if not forbidden.is_given:
        return forbidden
    from gitmem.operations.write import forbidding

    workspace.settings.secret_scanner.check(text for key in _GUARD_KEYS for text in fields.get(key, ()))
    try:
        forbidding.guards_of(forbidden, by_a_person=False)
        forbidding.check_patterns(
            workspace, Content(matter.text) if isinstance(matter, Proposal) else matter.content, forbidden
        )
    except InvalidInputError as error:
        workspace.warn(f"The guard for {matter.id[:SHORT_ID]} is left out: {error.message}")
        return Forbidden()
    return forbidden


def _check_unchanged(
    workspace: Workspace, answer: Answer, stamp: str | None, asked: Asked | None, written: float | None
) -> None:
    """Refuse an answer that was given for other code, or for another version of the memory."""
    checkout = workspace.checkout
    if stamp is not None:  # It says itself what it saw.
        asked = Asked(stamp, {}, {})
    if asked is None:
        return
    if asked.stamp != queue.stamp_of(checkout, answer.matter):
        hint = _BROWSE_AGAIN if answer.via == "human" else _ASK_AGAIN
        raise InvalidInputError("The memory or its code has changed since the question was asked", hint=hint)
    if written is not None and written < asked.replaced_at:
        raise InvalidInputError(
            "It is older than the last prompt, and the memory or its code had changed by then",
            hint="Have the last prompt answered. Print it with: git mem review --prompt",
        )
    changed = [name for name, was in asked.quoted.items() if queue.fingerprint(checkout, _anchor(name)) != was]
    by_lines = {spec.removeprefix(":/").rpartition(":")[0] for spec in answer.on if "::" not in spec}
    changed += [path for path, was in asked.files.items() if path in by_lines and checkout.files.id(path) != was]
    if changed:
        raise InvalidInputError(f"{changed[0]} has changed since the question was asked", hint=_ASK_AGAIN)


def _anchor(entity: str) -> Anchor:
    path, _, symbol = entity.partition("::")
    return Anchor(path, symbol or None)
