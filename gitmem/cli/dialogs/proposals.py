"""Offering proposals to their owner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem import GitmemError, Repository
from gitmem.cli.render.memories import headings, memory_list, step_counter
from gitmem.cli.render.proposals import proposal_list
from gitmem.cli.terminal import inputs
from gitmem.cli.terminal.inputs import QUIT
from gitmem.cli.terminal.output import note, report, show_json, show_lines, show_result
from gitmem.results.history import has_outlived_its_lines, is_from_a_stranger
from gitmem.util.text import plural

if TYPE_CHECKING:
    from gitmem import Memory, Proposal

_ACCEPT = "y"
_EDIT = "e"
_KEEP_PRIVATE = "p"
_REJECT = "n"
_SKIP = "s"


def offer(
    repo: Repository, proposals: Sequence[Proposal], *, yes: bool, private: bool, everywhere: bool, as_json: bool
) -> None:
    """Accept proposals with `yes`, ask about them on a terminal, and otherwise leave them waiting."""
    if yes:
        accept_new(repo, proposals, private=private, everywhere=everywhere, as_json=as_json)
    elif as_json:
        show_json(proposals)
    elif inputs.attended():
        walk(repo, proposals, private=private, everywhere=everywhere)
    else:
        list_waiting(proposals)


def accept_new(
    repo: Repository, proposals: Sequence[Proposal], *, private: bool, everywhere: bool, as_json: bool
) -> None:
    """Accept every proposed new memory without asking.

    A change to a pinned memory is what a person must look at, so it is never accepted wholesale.
    Nor is a fact whose lines have changed, since it would be stored as true of the new ones.
    """
    new_ids = [proposal.id for proposal in proposals if not (proposal.target or has_outlived_its_lines(proposal))]
    accepted = repo.accept(*new_ids, private=private, everywhere=everywhere)
    if_none = "No new memory is waiting"
    if any(proposal.target for proposal in proposals):
        if_none += ". Decide on the changes with: git mem review"
    outdated = sum(map(has_outlived_its_lines, proposals))
    if outdated:
        if_none = "Nothing was accepted"
    show_result(accepted, memory_list(accepted), as_json=as_json, if_none=if_none)
    if outdated:
        note(f"{plural(outdated, 'proposal')} left waiting, as the code has changed. Decide with: git mem review")


def list_waiting(proposals: Sequence[Proposal]) -> None:
    """Print proposals and leave them waiting, for when there is nobody to ask."""
    show_lines(proposal_list(proposals))
    advice = f"{plural(len(proposals), 'proposal')} waiting. Decide in a terminal with: git mem review"
    if not all(one.target or is_from_a_stranger(one) or has_outlived_its_lines(one) for one in proposals):
        advice += ", or take the new ones: git mem learn --yes"
    note(advice)


def walk(repo: Repository, proposals: Sequence[Proposal], *, private: bool = False, everywhere: bool = False) -> bool:
    """Ask about each proposal, and return whether the user stayed to the end."""
    for number, proposal in enumerate(proposals, 1):
        show_lines(["", step_counter(number, len(proposals))])
        if proposal.target:
            show_lines(["It says now:", *memory_list([repo.get(proposal.target)])])
        show_lines(proposal_list([proposal]))
        if _decide(repo, proposal, private=private, everywhere=everywhere) == QUIT:
            return False
    return True


def _decide(repo: Repository, proposal: Proposal, *, private: bool, everywhere: bool) -> str:
    """Ask until an answer has been carried out, and return its key."""
    while True:
        key = inputs.choose(_actions(proposal))
        if key in (_SKIP, QUIT):
            return key
        try:
            accepted = _carry_out(repo, proposal, key, private=private, everywhere=everywhere)
        except GitmemError as error:
            report(error)
        else:
            show_lines(headings(accepted))
            return key


def _actions(proposal: Proposal) -> dict[str, str]:
    """Return the answers that fit a proposal, by their keys."""
    actions = {_ACCEPT: "accept"}
    if proposal.action != "forget":
        actions[_EDIT] = "edit"
    if proposal.action == "add":
        actions[_KEEP_PRIVATE] = "keep private"
    return actions | {_REJECT: "reject", _SKIP: "skip", QUIT: "quit"}


def _carry_out(repo: Repository, proposal: Proposal, key: str, *, private: bool, everywhere: bool) -> list[Memory]:
    """Accept or reject a proposal, and return the memories that this wrote."""
    if key == _REJECT:
        repo.reject(proposal.id)
        return []
    if key == _EDIT:
        with inputs.text(None, proposal.text) as text:
            return repo.accept(proposal.id, text=text, private=private, everywhere=everywhere)
    return repo.accept(proposal.id, private=private or key == _KEEP_PRIVATE, everywhere=everywhere)
