"""Whether the prompt hook serves the memories that a task needs, and few others."""

import argparse
import json
import re
import sys
from typing import NamedTuple

from gitmem.agents.respond import respond
from tests.bench.claims import projects
from tests.bench.report import heading, row

TARGET_NEEDED = 0.75
TARGET_APT = 0.60
TARGET_AT_START = 10


class Figures(NamedTuple):
    needed: int  # Over all tasks.
    needed_served: int  # At the session's start, or for the prompt.
    served: int  # For the prompts alone.
    apt: int  # Those of them that were needed, or would not be noise.
    at_start: int


def measure(project):
    """Return the figures of one project. Each task has a session of its own."""
    with projects.at_old(project) as clone:
        memories = projects.add_statements(clone, project)
        numbers = {memory.id[:8]: number for number, memory in enumerate(memories)}

        def told(session, event, **fields):
            payload = {"session_id": str(session), "cwd": str(clone.path), "hook_event_name": event, **fields}
            answer = respond("claude", [], json.dumps(payload).encode())
            return {numbers[cited] for cited in re.findall(r"\\n- \[(\w{8})\]", answer)}

        each_task = []
        for session, task in enumerate(project.tasks):
            at_start = told(session, "SessionStart")
            served = told(session, "UserPromptSubmit", prompt=task["prompt"])
            needed, apt = set(task["needed"]), {*task["needed"], *task["fine"]}
            each_task.append(
                Figures(len(needed), len(needed & (at_start | served)), len(served), len(served & apt), len(at_start))
            )
    return total(each_task)


def total(figures):
    """Return the sum of some figures, but the most that any start served."""
    sums = Figures(*map(sum, zip(*figures, strict=True)))
    return sums._replace(at_start=max(one.at_start for one in figures))


def report(name, figures):
    def share(part, whole):
        return f"{part} of {whole} ({part / (whole or 1):.0%})"

    row(name, share(figures.needed_served, figures.needed), share(figures.apt, figures.served), str(figures.at_start))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_arguments(parser)
    heading("Prompts", "Project", "Needed memories served", "Served ones apt", "Served at the start")
    measured = []
    for project in projects.load(parser.parse_args()):
        measured.append(measure(project))
        report(project.name, measured[-1])
    overall = total(measured)
    report("All", overall)
    sys.exit(
        overall.needed_served < TARGET_NEEDED * overall.needed
        or overall.apt < TARGET_APT * overall.served
        or overall.at_start > TARGET_AT_START
    )


if __name__ == "__main__":
    main()
