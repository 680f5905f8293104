"""Offering proposals to their owner."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmem import GitmemError, Memory, Proposal, Repository
from gitmem.cli import inputs, render
from gitmem.cli.output import note, paint, report, show, show_json
from gitmem.util.text import SHORT_ID, one_line, plural

_ACTIONS = {"y": "accept", "e": "edit", "p": "keep private", "n": "reject", "s": "skip", "q": "quit"}


def lines(proposal: Proposal) -> Iterator[str]:
    ties = [f"{word} {', '.join(names)}" for word, names in (("on", proposal.on), ("about", proposal.about)) if names]
    what = f"{proposal.action} {proposal.target[:SHORT_ID]}" if proposal.target else proposal.kind
    where = "; ".join(ties) or ("" if proposal.target else "project-wide")
    yield f"{paint('proposed', 'magenta')}  {what}  {paint(one_line(where), dim=True)}".rstrip()
    yield f"    {one_line(proposal.text)}"
    if proposal.why:
        yield f"    Why: {one_line(proposal.why)}"
    origin = one_line(proposal.source or "an agent")
    quotation = f": “{one_line(proposal.evidence, 300)}”" if proposal.evidence else ""
    yield paint(f"  From {origin}{quotation}", dim=True)


def offer(repo: Repository, found: Sequence[Proposal], *, yes: bool, private: bool, as_json: bool) -> None:
    """Accept them all with `yes`, ask on a terminal, and otherwise leave them waiting."""
    if yes:
        # A change to a pinned memory is what a person must look at, so it is never accepted wholesale.
        accepted = repo.accept(*(proposal.id for proposal in found if not proposal.target), private=private)
        show_json(accepted) if as_json else show(render.brief(accepted))
        if not (accepted or as_json):
            note("No new memory is waiting" + ". Decide on the changes with: git mem review" * bool(found))
    elif as_json:
        show_json(found)
    elif inputs.attended():
        walk(repo, found, private=private)
    else:
        show(line for proposal in found for line in lines(proposal))
        shortcut = ", or take the new ones: git mem add --yes" * any(not proposal.target for proposal in found)
        note(f"{plural(len(found), 'proposal')} waiting. Decide in a terminal with: git mem review{shortcut}")


def walk(repo: Repository, found: Sequence[Proposal], *, private: bool = False) -> bool:
    """Ask about each, and return whether the user stayed to the end."""
    for number, proposal in enumerate(found, 1):
        show(["", paint(f"[{number}/{len(found)}]", bold=True)])
        if proposal.target:
            show(["It says now:", *render.brief([repo.get(proposal.target)])])
        show(lines(proposal))
        unfit = {"add": "", "revise": "p", "forget": "ep"}[proposal.action]
        while (key := inputs.choose({k: name for k, name in _ACTIONS.items() if k not in unfit})) not in "sq":
            try:
                show(map(render.heading, _decide(repo, proposal, key, private)))
                break
            except GitmemError as error:
                report(error)
        if key == "q":
            return False
    return True


def _decide(repo: Repository, proposal: Proposal, key: str, private: bool) -> list[Memory]:
    if key == "n":
        repo.reject(proposal.id)
        return []
    if key == "e":
        with inputs.text(None, proposal.text) as text:
            return repo.accept(proposal.id, text=text, private=private)
    return repo.accept(proposal.id, private=private or key == "p")
