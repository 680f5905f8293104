"""Commands that read memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmem.cli import options, output, render
from gitmem.cli.output import json_option, note, repository, show_json
from gitmem.model.vocabulary import ALL_KINDS, STATES
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem import CodeMatch, Memory

explain_option = click.option("--explain", is_flag=True, help="Show why each memory was chosen.")


def _list(memories: list[Memory], as_json: bool, if_none: str) -> None:
    if as_json:
        show_json(memories)
    elif memories:
        output.show(render.brief(memories))
    else:
        note(if_none)


@click.command()
@click.argument("task", nargs=-1)
@options.paths
@click.option("--budget", type=options.count, metavar="TOKENS", help="The most to use; 2,000 unless configured.")
@explain_option
@json_option
def context(task: tuple[str, ...], paths: tuple[str, ...], budget: int | None, explain: bool, as_json: bool) -> None:
    """Print what an agent should know, as Markdown.

    Only fresh memory is served; relevant stale memory is listed apart, to be re-checked. With no TASK or
    --path, it follows the files changed on this branch, and covers the whole project if there are none.

    \b
      git mem context "add partial refunds" --path src/pay.py
    """
    repo, text = repository(), " ".join(task)
    if not (as_json or explain):
        packed = repo.context_text(text, paths=paths, budget=budget)
        _print_context(packed.text, packed.omitted)
        return
    found = repo.context(text, paths=paths, budget=budget, explain=explain)
    show_json(found) if as_json else _print_context(found.text, found.omitted)
    if found.text and not as_json:
        output.show(["", "Why these were chosen:", *render.brief([*found.memories, *found.recheck])])


def _print_context(text: str, omitted: int) -> None:
    if text:
        click.echo(text, nl=False)
    else:
        note("Nothing fits in that budget" if omitted else "No memory bears on this")


@click.command()
@click.argument("query", nargs=-1, required=True)
@options.paths
@click.option("--limit", type=options.count, default=10, metavar="N", help="The most to show; 10 by default.")
@click.option("--code", is_flag=True, help="Find symbols of the work tree by meaning, instead of memories.")
@explain_option
@json_option
def search(
    query: tuple[str, ...], paths: tuple[str, ...], limit: int, code: bool, explain: bool, as_json: bool
) -> None:
    """Find memories by their words, best first.

    QUERY is plain text, with no operators. Memories on a --path rank higher. With the `model` setting, meaning
    counts too. --code needs that setting, and looks only within any --path.

    \b
      git mem search --code "where failed payments are retried" --path src
    """
    if code and explain:
        raise click.UsageError("--explain is for memories: --code ranks by its score alone.")
    repo, text = repository(), " ".join(query)
    if code:
        _list_code(repo.search_code(text, paths=paths, limit=limit), as_json)
    else:
        _list(repo.search(text, paths=paths, limit=limit, explain=explain), as_json, "No memory matches")


def _list_code(matches: list[CodeMatch], as_json: bool) -> None:
    if as_json:
        show_json(matches)
    elif matches:
        output.show(
            f"{one.score:.2f}  {one_line(one.path)}:{one.line}  {one.kind} {one_line(one.symbol)}" for one in matches
        )
    else:
        note("There are no symbols to search")


@click.command("list")
@click.argument("path", required=False)
@click.option("--all", "everything", is_flag=True, help="Include retired memories and those of other branches.")
@click.option("--state", "states", multiple=True, type=click.Choice(STATES), help="Only this state.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(ALL_KINDS), help="Only this kind.")
@click.option(
    "--where", multiple=True, metavar="KEY=VALUE", help="Only on entities that have or inherit this property."
)
@click.option("--at", metavar="REV", help="As they stand at this commit, not in the work tree.")
@json_option
def list_(
    path: str | None,
    everything: bool,
    states: tuple[str, ...],
    kinds: tuple[str, ...],
    where: tuple[str, ...],
    at: str | None,
    as_json: bool,
) -> None:
    """List fresh and stale memories, oldest first.

    With PATH, only those on it, inside it, or about a folder that holds it.
    """
    wanted = states or (STATES if everything else ("fresh", "stale"))
    narrowed = path or states or kinds or where or at
    empty = "No memory matches" if narrowed else 'No memory here. Add one with: git mem add "..."'
    repo = repository()
    found = repo.memories(path, states=wanted, kinds=kinds, where=where, at=at)
    if not (found or as_json or narrowed or everything) and repo.memories(states=STATES):
        empty = "No memory is fresh or stale here. See the others with: git mem list --all"
    _list(found, as_json, empty)
