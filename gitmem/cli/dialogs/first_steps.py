"""The steps of `git mem setup`. Each is reported as soon as it is done, and none asks a question."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gitmem import GitmemError, NotFoundError
from gitmem.cli import manual
from gitmem.cli.render import first_steps as render
from gitmem.cli.render.setup import agent_lines, sharing_lines
from gitmem.cli.terminal.output import report, say, show_lines, warn
from gitmem.cli.terminal.progress import announce
from gitmem.results.transfer import Report
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem import Proposal
    from gitmem.backend import Backend
    from gitmem.results.agents import Outcome

_NOTHING_TO_REMOVE = "Nothing to remove"


class FirstSteps:
    """One run of `setup`. With `aside`, stdout is kept for JSON, and all that is said goes to stderr."""

    def __init__(self, repo: Backend, *, dry_run: bool, aside: bool) -> None:
        self._repo = repo
        self._dry_run = dry_run
        self._aside = aside
        self._has_spoken = False

    def take(self, agents: Sequence[str]) -> list[Outcome]:
        """Take every step, and return what was done for each agent. That is nothing if none was found."""
        self._share()  # It comes first, so that generated rule files hold the team's memory.
        outcomes = self._set_up_agents(agents)
        with _optional("ask-at-end was left as it is"):
            asking = self._repo.start_asking([outcome.agent for outcome in outcomes], dry_run=self._dry_run)
            self._show(render.asking_lines(asking, dry_run=self._dry_run))
        rules = self._check_rule_files()
        fixes = self._offer_fixes()
        if not self._dry_run:
            self._show(render.next_steps(outcomes, rules, fixes))
        return outcomes

    def _share(self) -> None:
        with _optional("`git mem init` was not done"):
            if self._repo.has_run_init():
                return
            if self._dry_run:
                self._show(["Would do `git mem init`, so that `git push` and `git pull` carry memory"])
                return
            announce("Setting up")
            setup = self._repo.init(hooks=self._repo.wants_git_hooks())
            self._show(sharing_lines(manual.with_link(setup)))

    def _set_up_agents(self, agents: Sequence[str]) -> list[Outcome]:
        try:
            outcomes = self._repo.setup_agents(agents, remove=False, dry_run=self._dry_run)
        except NotFoundError as error:
            report(error)
            return []
        if not self._aside:
            self._show(line for outcome in outcomes for line in agent_lines(outcome, if_unchanged="Already set up"))
            _show_problems(outcomes)
        return outcomes

    def _check_rule_files(self) -> Report:
        with _optional("The rule files were not checked"):
            rules = self._repo.import_files([], history=False, dry_run=True)
            self._show(render.dead_lines(rules))
            return rules
        return Report()

    def _offer_fixes(self) -> list[Proposal]:
        with _optional("No fixes from history are offered"):
            fixes = self._repo.propose_best_fixes(dry_run=self._dry_run)
            self._show(render.fix_lines(fixes))
            return fixes
        return []

    def _show(self, lines: Iterable[str]) -> None:
        """Print a step's lines as a paragraph."""
        paragraph = list(lines)
        if paragraph:
            show_lines(["", *paragraph] if self._has_spoken else paragraph, aside=self._aside)
            self._has_spoken = True


def remove_agents(repo: Backend, agents: Sequence[str], *, dry_run: bool, quiet: bool) -> list[Outcome]:
    """Take out what `setup` added for some agents or for all, and return what was done for each."""
    outcomes = repo.setup_agents(agents, remove=True, dry_run=dry_run)
    if not quiet:
        lines = [line for outcome in outcomes for line in agent_lines(outcome, if_unchanged=_NOTHING_TO_REMOVE)]
        show_lines(lines or [_NOTHING_TO_REMOVE])
        _show_problems(outcomes)
    if not dry_run:
        with _optional("ask-at-end was left as it is"):
            repo.stop_asking()
    return outcomes


def _show_problems(outcomes: Sequence[Outcome]) -> None:
    """Print an error for each file of an agent that could not be changed."""
    for outcome in outcomes:
        for problem in outcome.problems:
            say("error", one_line(problem))


@contextmanager
def _optional(consequence: str) -> Iterator[None]:
    """Turn the failure of a step into a warning, since the others are still worth taking."""
    try:
        yield
    except GitmemError as error:
        warn(f"{consequence}: {error.message}")
        if error.hint:
            say("hint", error.hint)
