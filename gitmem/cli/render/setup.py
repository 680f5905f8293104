"""What the commands that set a clone up have done or found, as lines of text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.cli.render.memories import NO_MEMORY_YET
from gitmem.cli.render.status import hook_problems
from gitmem.cli.terminal.output import paint
from gitmem.util.text import one_line, plural, visible

if TYPE_CHECKING:
    from gitmem import Finding, Setting, Setup
    from gitmem.results.agents import Outcome


def init_lines(setup: Setup) -> Iterator[str]:
    """Yield the output of `init`."""
    yield from sharing_lines(setup)
    if not setup.memories:
        yield NO_MEMORY_YET


def sharing_lines(setup: Setup) -> Iterator[str]:
    """Yield what `init` changed, who will be able to read memory, and how much of it there is."""
    for change in setup.changes or ["Already set up"]:
        yield one_line(change)
    yield from hook_problems(setup.hooks)
    if setup.remote and setup.url:
        push_publishes = any(hook.name == "pre-push" and not hook.fix for hook in setup.hooks)
        command = "`git push`" if push_publishes else "`git mem sync`"
        remote = f"{one_line(setup.remote)} ({one_line(setup.url)})"
        yield f"{command} will publish memory to {remote}, for all who can read it"
    else:
        yield "There is no remote, so memory stays in this clone. After adding one, run `git mem init` again"
    for upstream in setup.upstreams:
        yield f"The memory of {one_line(upstream)} is read too. None is sent there, and it is not copied to your fork"
    if setup.memories:
        yield f"{plural(setup.memories, 'memory')} here. See them with: git mem list"


def uninstall_lines(setup: Setup) -> Iterator[str]:
    """Yield what `uninstall` changed, and what it kept."""
    for change in setup.changes or ["Nothing was installed"]:
        yield one_line(change)
    if setup.memories:
        yield f"Kept {plural(setup.memories, 'memory')} in refs/memory/notes"


def agent_lines(outcome: Outcome, *, if_unchanged: str) -> Iterator[str]:
    """Yield the files that `setup` changed for one agent, and what is left for the user to do."""
    yield paint(outcome.agent, bold=True)
    for path, action in outcome.changes.items():
        yield f"  {action} {one_line(path)}"
    if not outcome.changes and not outcome.problems:
        yield f"  {if_unchanged}"
    for step in outcome.todo:
        yield f"  {paint('to do:', 'cyan')} {step}"


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    """Yield each problem that `doctor` found, with its fix unless that has been applied."""
    if not findings:
        yield "Nothing is wrong"
    for finding in findings:
        if finding.fixed:
            yield f"{paint('fixed', 'green')}: {one_line(finding.problem)}"
        else:
            yield f"{paint(finding.area, 'red')}: {one_line(finding.problem)}"
            yield f"  fix: {visible(finding.fix)}"


def setting_value(setting: Setting) -> str:
    """Return a setting's value as a user would type it, which is nothing if it is unset."""
    if setting.value is None:
        return ""
    if isinstance(setting.value, str):
        return one_line(setting.value)
    return json.dumps(setting.value)


def setting_line(setting: Setting) -> str:
    """Return a setting as `key = value`, with its purpose and its source as a comment."""
    assignment = f"{setting.key} = {setting_value(setting)}"
    comment = paint(f"# {setting.description} ({setting.source})", dim=True)
    return f"{assignment:<24} {comment}"
