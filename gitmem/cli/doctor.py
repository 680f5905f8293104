"""Checking a clone."""

from __future__ import annotations

import sys

import click

from gitmem.cli.output import json_option, paint, repository, show, show_json
from gitmem.util.text import one_line, visible


@click.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that lose nothing and share nothing new.")
@json_option
def doctor(fix: bool, as_json: bool) -> None:
    """Check hooks, refspecs, agent settings, records and the cache.

    Each finding comes with its fix. It exits 1 while any is left.
    """
    repo = repository()
    findings = repo.doctor(fix=fix)
    if as_json:
        show_json(findings)
    elif not findings:
        show(["Nothing is wrong"])
    for finding in () if as_json else findings:
        label = paint("fixed", "green") if finding.fixed else paint(finding.area, "red")
        show([f"{label}: {one_line(finding.problem)}", *[f"  fix: {visible(finding.fix)}"] * (not finding.fixed)])
    if not all(finding.fixed for finding in findings):
        sys.exit(1)
