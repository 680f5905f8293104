"""Walking through the memories that need a decision, one key for each."""

from __future__ import annotations

import shlex
import sys
from collections import Counter

import click

from gitmem import GitmemError, InvalidInputError, Memory, Repository
from gitmem.cli import inputs, proposals, render
from gitmem.cli.output import json_option, note, paint, report, repository, show, show_json
from gitmem.model.vocabulary import COMPATIBLE

_ACTIONS = {"c": "confirm", "r": "revise", "a": "re-anchor", "f": "forget", "s": "skip", "q": "quit"}
_DONE = {
    "c": "confirmed",
    "r": "revised",
    "a": "re-anchored",
    "f": "forgotten",
    "b": "kept both",
    "y": "accepted",
    "n": "turned down",
    "s": "skipped",
}


@click.command()
@click.argument("path", required=False)
@click.option("--mine", is_flag=True, help="Only memories that you wrote or changed.")
@json_option
def review(path: str | None, mine: bool, as_json: bool) -> None:
    """Go through proposals and stale, conflicting or orphaned memory.

    Each memory is shown with the diff of its code. One key confirms, revises, re-anchors, forgets or skips it, and each
    answer is stored at once. Without a terminal, they are only listed.
    """
    repo = repository()
    offered = [] if as_json else repo.pending_proposals()
    if offered and not inputs.attended():
        proposals.offer(repo, offered, yes=False, private=False, as_json=False)
    elif not proposals.walk(repo, offered):
        return
    waiting = repo.review(path, mine=mine)
    if as_json:
        show_json(waiting)
    elif not waiting:
        note("Nothing else to review" if offered else "Nothing to review")
    elif not inputs.attended():
        show(render.brief(waiting))
        note("Run this in a terminal to go through them, or use: git mem confirm, revise or forget")
    else:
        tally = _walk(repo, waiting)
        counts = ", ".join(f"{count} {outcome}" for outcome, count in tally.items()) or "Nothing changed"
        left = len(waiting) - tally.total() + tally["skipped"]
        show(["", f"{counts}. {f'{left} left' if left else 'All done'}"])


def _walk(repo: Repository, waiting: list[Memory]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for number, listed in enumerate(waiting, 1):
        memory = repo.get(listed.id)
        if memory.state != "stale" and not memory.conflicts and not memory.orphan and not memory.unsigned:
            tally["settled with another"] += 1
            continue
        show(["", paint(f"[{number}/{len(waiting)}]", bold=True), *render.card(memory), ""])
        key = _decide(repo, memory)
        if key == "q":
            break
        tally[_DONE.get(key, "revised")] += 1
    return tally


def _choices(memory: Memory, texts: list[str]) -> dict[str, str]:
    if memory.unsigned:
        return {"y": f"accept the {memory.unsigned[-1].action}", "n": "turn it down", "s": "skip", "q": "quit"}
    actions = {key: name for key, name in _ACTIONS.items() if key not in "ra" or not (memory.key or memory.link)}
    if any(rival.id == memory.id or rival.reason == "property" for rival in memory.conflicts):
        keep = {str(number): f"keep text {number}" for number in range(1, len(texts) + 1)}
        return keep | {key: name for key, name in actions.items() if key not in "ca"}
    return ({"b": "both are true"} if memory.conflicts else {}) | actions


def _decide(repo: Repository, memory: Memory) -> str:
    """Ask until something has been done, and return its key."""
    rivals = (rival.text for rival in memory.conflicts if rival.reason in ("revision", "property"))
    texts = [memory.text, *rivals][:9]
    actions = _choices(memory, texts)
    while True:
        key = inputs.choose(actions)
        try:
            if done := _act(repo, memory, key, texts):
                show([render.heading(done)])
            return key
        except GitmemError as error:
            report(error)


def _act(repo: Repository, memory: Memory, key: str, texts: list[str]) -> Memory | None:
    if key in "yn":
        return _answer(repo, memory, accepted=key == "y")
    if key == "c":
        return repo.confirm(memory.id)[0]
    if key == "b":
        for rival in (rival for rival in memory.conflicts if rival.id != memory.id):
            repo.link(memory.id, COMPATIBLE, rival.id)
        return repo.get(memory.id)
    if key.isdigit() and memory.key:
        return repo.set(f":/{next(iter(memory.about), '')}", [texts[int(key) - 1]])[0]
    if key == "f":
        return repo.forget(memory.id)[0]
    if key == "a":
        return _reanchor(repo, memory)
    if key == "r":
        with inputs.text(None, "\n\n".join(texts)) as text:
            return repo.revise(memory.id, text)
    return repo.revise(memory.id, texts[int(key) - 1]) if key.isdigit() else None


def _answer(repo: Repository, memory: Memory, *, accepted: bool) -> Memory | None:
    """Sign, in the user's own name, either the unsigned change or what stood before it."""
    latest = memory.unsigned[-1]
    if accepted and latest.action == "purge":
        repo.purge(memory.id)
        return None
    if accepted and latest.action != "forget":
        return repo.confirm(memory.id)[0] if latest.text == memory.text else repo.revise(memory.id, latest.text)
    stood = memory.state != "retired" and memory.unsigned[0].action != "add"
    return (repo.confirm if stood and not accepted else repo.forget)(memory.id)[0]


def _reanchor(repo: Repository, memory: Memory) -> Memory:
    click.echo("Anchors such as src/pay.py::capture, or a folder/ or glob for reach: ", nl=False)
    try:
        words = shlex.split(sys.stdin.readline())
    except ValueError as error:
        raise InvalidInputError(f"Cannot read that: {error}") from None
    if not words:
        raise InvalidInputError("No anchor was given")
    about = [word for word in words if word.endswith("/") or word == "." or ("*" in word and "::" not in word)]
    return repo.revise(memory.id, on=[word for word in words if word not in about], about=about or None)
