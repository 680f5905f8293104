"""Walking through the memories that need a decision, one key for each."""

from __future__ import annotations

import shlex
import sys
from collections import Counter
from collections.abc import Sequence

from gitmem import GitmemError, InvalidInputError, Memory, Repository
from gitmem.cli.render.guards import only_warns
from gitmem.cli.render.memories import heading, in_full, step_counter
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.inputs import QUIT
from gitmem.cli.terminal.output import report, show_lines, show_text
from gitmem.model.vocabulary import COMPATIBLE

_CONFIRM = "c"
_REVISE = "r"
_REANCHOR = "a"
_FORGET = "f"
_KEEP_BOTH = "b"
_PROJECT_WIDE = "p"
_ACCEPT = "y"
_TURN_DOWN = "n"
_SKIP = "s"
_MOST_TEXTS = 9  # One of several competing texts is chosen by a single digit.

# How the closing line counts each answer. A digit counts as a revision.
_OUTCOMES = {
    _CONFIRM: "confirmed",
    _REVISE: "revised",
    _REANCHOR: "re-anchored",
    _FORGET: "forgotten",
    _KEEP_BOTH: "kept both",
    _PROJECT_WIDE: "kept project-wide",
    _ACCEPT: "accepted",
    _TURN_DOWN: "turned down",
    _SKIP: "skipped",
}


def walk(repo: Repository, memories: Sequence[Memory]) -> None:
    """Ask about each memory, store each answer at once, and end with a line that counts them."""
    outcomes: Counter[str] = Counter()
    for number, listed in enumerate(memories, 1):
        memory = repo.get(listed.id)  # An earlier answer may have changed it.
        if listed.offered and memory.updated == listed.updated and memory.unchecked:
            memory = listed
        if not _needs_decision(memory):
            outcomes["settled with another"] += 1
            continue
        show_lines(["", step_counter(number, len(memories)), *in_full(memory), ""])
        key = _decide(repo, memory)
        if key == QUIT:
            break
        outcomes[_OUTCOMES.get(key, "revised")] += 1
    show_lines(["", _closing_line(outcomes, len(memories))])


def _needs_decision(memory: Memory) -> bool:
    has_a_guard_to_confirm = only_warns(memory) and memory.state == "fresh"
    return (
        memory.state == "stale"
        or memory.orphan
        or has_a_guard_to_confirm
        or bool(memory.conflicts or memory.unsigned or memory.offered)
    )


def _closing_line(outcomes: Counter[str], total: int) -> str:
    """Return a line such as "2 confirmed, 1 skipped. 3 left"."""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "Nothing changed"
    left = total - outcomes.total() + outcomes[_OUTCOMES[_SKIP]]
    if left:
        return f"{counts}. {left} left"
    return f"{counts}. All done"


def _decide(repo: Repository, memory: Memory) -> str:
    """Ask until an answer has been carried out, and return its key."""
    while True:
        key = inputs.choose(_actions(memory))
        if key in (_SKIP, QUIT):
            return key
        try:
            changed = _carry_out(repo, memory, key)
        except GitmemError as error:
            report(error)
            continue
        if changed:
            show_lines([heading(changed)])
        return key


def _texts(memory: Memory) -> list[str]:
    """Return a memory's text, and then the texts that compete to replace it."""
    competing = [conflict.text for conflict in memory.conflicts if conflict.reason in ("revision", "property")]
    return [memory.text, *competing][:_MOST_TEXTS]


def _actions(memory: Memory) -> dict[str, str]:
    """Return the answers that fit a memory, by their keys."""
    leave = {_SKIP: "skip", QUIT: "quit"}
    if memory.unsigned:
        return {_ACCEPT: f"accept the {memory.unsigned[-1].action}", _TURN_DOWN: "turn it down", **leave}

    if memory.offered:
        offer = {_CONFIRM: "tie it there", _PROJECT_WIDE: "keep it project-wide", _REANCHOR: "choose other code"}
        return {**offer, _FORGET: "forget", **leave}

    is_statement = not (memory.key or memory.link)  # Properties and relations have no free text or anchors.
    # Of two versions of one memory, or two values of one property, only one can stay.
    must_choose = any(conflict.id == memory.id or conflict.reason == "property" for conflict in memory.conflicts)
    actions = {}
    if must_choose:
        for number in range(1, len(_texts(memory)) + 1):
            actions[str(number)] = f"keep text {number}"
    else:
        if memory.conflicts:
            actions[_KEEP_BOTH] = "both are true"
        actions[_CONFIRM] = "confirm and enforce" if only_warns(memory) else "confirm"
    if is_statement:
        actions[_REVISE] = "revise"
    if is_statement and not must_choose:
        actions[_REANCHOR] = "re-anchor"
    return {**actions, _FORGET: "forget", **leave}


def _carry_out(repo: Repository, memory: Memory, key: str) -> Memory | None:
    """Do what a key asks. Return the memory as it then is, or None if it was purged."""
    if key == _ACCEPT:
        return _accept_unsigned(repo, memory)
    if key == _TURN_DOWN:
        return _turn_down_unsigned(repo, memory)
    if key == _CONFIRM:
        return repo.confirm(memory.id)[0]
    if key == _FORGET:
        return repo.forget(memory.id)[0]
    if key == _KEEP_BOTH:
        return _keep_both(repo, memory)
    if key == _PROJECT_WIDE:
        return repo.revise(memory.id, about=[":/"])  # `:/` is the root, wherever the user is.
    if key == _REANCHOR:
        return _reanchor(repo, memory)
    if key == _REVISE:
        with inputs.text(None, "\n\n".join(_texts(memory))) as text:
            return repo.revise(memory.id, text)
    return _keep_text(repo, memory, _texts(memory)[int(key) - 1])


def _keep_both(repo: Repository, memory: Memory) -> Memory:
    """Declare a memory compatible with each other memory that it conflicts with."""
    for conflict in memory.conflicts:
        if conflict.id != memory.id:
            repo.link(memory.id, COMPATIBLE, conflict.id)
    return repo.get(memory.id)


def _keep_text(repo: Repository, memory: Memory, text: str) -> Memory:
    """Settle a conflict in favour of one text. That of a property is its KEY=VALUE."""
    if not memory.key:
        return repo.revise(memory.id, text)
    entity = next(iter(memory.about), "")
    return repo.set(f":/{entity}", [text])[0]  # `:/` is the root, wherever the user is.


def _accept_unsigned(repo: Repository, memory: Memory) -> Memory | None:
    """Make the latest unsigned change again, in the user's own name. Return None if that is a purge."""
    change = memory.unsigned[-1]
    if change.action == "purge":
        repo.purge(memory.id)
        return None
    if change.action == "forget":
        return repo.forget(memory.id)[0]
    if change.text == memory.text:
        return repo.confirm(memory.id)[0]
    return repo.revise(memory.id, change.text)


def _turn_down_unsigned(repo: Repository, memory: Memory) -> Memory:
    """Sign, in the user's own name, what was there before the unsigned changes."""
    added_unsigned = memory.unsigned[0].action == "add"
    if added_unsigned or memory.state == "retired":
        return repo.forget(memory.id)[0]
    return repo.confirm(memory.id)[0]


def _reanchor(repo: Repository, memory: Memory) -> Memory:
    """Ask for the code that a memory should be tied to, and tie it there."""
    show_text("Anchors such as src/pay.py::capture, or a folder/ or glob for scope: ")
    try:
        words = shlex.split(sys.stdin.readline())
    except ValueError as error:
        raise InvalidInputError(f"Cannot read that: {error}") from None
    if not words:
        raise InvalidInputError("No anchor was given")
    scopes = [word for word in words if _is_scope(word)]
    anchors = [word for word in words if not _is_scope(word)]
    return repo.revise(memory.id, on=anchors, about=scopes or None)


def _is_scope(word: str) -> bool:
    """Return whether a word is a folder or a glob. A symbol may have a `*` in its name too."""
    is_glob = "*" in word and "::" not in word
    return word.endswith("/") or word == "." or is_glob
