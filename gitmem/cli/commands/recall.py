"""The commands that read memory. `context` runs often, so what only the others need is imported inside them."""

from __future__ import annotations

import gc

import click

from gitmem.cli import options
from gitmem.cli.connect import open_repository
from gitmem.cli.render.memories import event_list, in_full, memory_list, next_step
from gitmem.cli.terminal.output import note, show_json, show_lines, show_result, show_text
from gitmem.model.vocabulary import ALL_KINDS, STATES, Kind, State
from gitmem.util.text import visible

_explain_option = click.option("--explain", is_flag=True, help="Show why each memory was chosen.")


@click.command()
@click.argument("task", nargs=-1)
@options.paths
@click.option("--budget", type=options.count, metavar="TOKENS", help="The most to use; 2,000 unless configured.")
@_explain_option
@options.as_json
def context(task: tuple[str, ...], paths: tuple[str, ...], budget: int | None, explain: bool, as_json: bool) -> None:
    """Print what an agent should know, as Markdown.

    Only fresh memory is served; relevant stale memory is listed apart, to be re-checked. With no TASK or
    --path, it follows the files changed on this branch, and covers the whole project if there are none.

    \b
      git mem context "add partial refunds" --path src/pay.py
    """
    repo = open_repository()
    words = " ".join(task)
    if_none = "No memory bears on this"
    if as_json:
        show_json(repo.context(words, paths=paths, budget=budget, explain=explain))
    elif explain:
        explained = repo.context(words, paths=paths, budget=budget, explain=True)
        _show_budgeted(explained.text, explained.omitted, if_none)
        if explained.text:
            show_lines(["", "Why these were chosen:", *memory_list(explained.memories + explained.recheck)])
    else:
        plain = repo.context_text(words, paths=paths, budget=budget)
        _show_budgeted(plain.text, plain.omitted, if_none)


def _show_budgeted(text: str, omitted: int, if_none: str) -> None:
    """Print Markdown that was cut to a budget, or say why there is none."""
    if text:
        show_text(text)
    elif omitted:
        note("Nothing fits in that budget")
    else:
        note(if_none)


@click.command()
@click.argument("query", nargs=-1, required=True)
@options.paths
@click.option("--limit", type=options.count, default=10, metavar="N", help="The most to show; 10 by default.")
@click.option("--code", is_flag=True, help="Find symbols of the work tree by meaning, instead of memories.")
@_explain_option
@options.as_json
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
    repo = open_repository()
    words = " ".join(query)
    if code:
        from gitmem.cli.render.code import match_lines

        matches = repo.search_code(words, paths=paths, limit=limit)
        show_result(matches, match_lines(matches), as_json=as_json, if_none="There are no symbols to search")
    else:
        memories = repo.search(words, paths=paths, limit=limit, explain=explain)
        show_result(memories, memory_list(memories), as_json=as_json, if_none="No memory matches")


@click.command("list")
@click.argument("path", required=False)
@click.option("--all", "everything", is_flag=True, help="Include retired memories and those of other branches.")
@click.option("--state", "states", multiple=True, type=click.Choice(STATES), help="Only this state.")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(ALL_KINDS), help="Only this kind.")
@click.option(
    "--where", multiple=True, metavar="KEY=VALUE", help="Only on entities that have or inherit this property."
)
@click.option("--unchecked", is_flag=True, help="Only facts that no evidence checks.")
@click.option("--at", metavar="REV", help="As they stand at this commit, not in the work tree.")
@options.as_json
def list_(
    path: str | None,
    everything: bool,
    states: tuple[State, ...],
    kinds: tuple[Kind, ...],
    where: tuple[str, ...],
    unchecked: bool,
    at: str | None,
    as_json: bool,
) -> None:
    """List fresh and stale memories, oldest first.

    With PATH, only those on it, inside it, or about a folder that holds it.
    """
    is_filtered = any((path, states, kinds, where, unchecked, at))
    if not states:
        states = STATES if everything else ("fresh", "stale")
    repo = open_repository()
    memories = repo.memories(path, states=states, kinds=kinds, where=where, at=at, unchecked=unchecked)
    if memories or as_json:
        show_result(memories, memory_list(memories), as_json=as_json)
    elif is_filtered:
        note("No memory matches")
    elif not everything and repo.memories(states=STATES):
        note("No memory is fresh or stale here. See the others with: git mem list --all")
    else:
        note("No memory here. Add one with: git mem add '...'")


@click.command()
@click.argument("name", metavar="ID|ENTITY")
@click.option("--full", is_flag=True, help="Print the whole diff of a stale memory's code.")
@options.as_json
def show(name: str, full: bool, as_json: bool) -> None:
    """Show a memory, or all that is known of an entity.

    A memory comes with its history and, if it is stale, the changed lines that bear on it and the commits that
    changed them. For a folder, file or symbol, one card has its facts, notes, properties, relations and dependents.
    """
    from gitmem import Entity
    from gitmem.cli.render.code import entity_lines

    repo = open_repository()
    found = repo.show(name)
    if as_json:
        show_json(found)
        return
    if isinstance(found, Entity):
        show_lines(entity_lines(found))
        return
    show_lines(in_full(found, whole_diff=full))
    events = repo.log(found.id)
    if len(events) > 1:
        show_lines(["", "History:", *event_list(events, repeat_texts=False)])
    advice = next_step(found)
    if advice:
        show_lines(["", advice])


@click.command("map")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--budget", type=options.count, metavar="TOKENS", help="The most to use; as for context.")
@options.as_json
def map_(paths: tuple[str, ...], budget: int | None, as_json: bool) -> None:
    """Outline the most used code, and mark where memory exists.

    With a PATH (a file, folder, glob or FILE::SYMBOL), it shows that code first, then what it uses and what uses
    it. Tests, vendored and generated files come last unless named. It also names the central modules that have
    no memory.

    \b
      git mem map src/billing --budget 1000
    """
    gc.disable()  # The graph is a mass of live objects, and collecting among them is a fifth of a first run.
    outline = open_repository().map(paths, budget=budget)
    if as_json:
        show_json(outline)
    else:
        _show_budgeted(outline.text, outline.omitted, "No definitions were found")


@click.command()
@click.argument("anchor")
@options.as_json
def impact(anchor: str, as_json: bool) -> None:
    """Show what a change to some code would touch.

    Lists its callers, the files that only import its module, the tests that reach it, and the memories on it and on
    its callers. ANCHOR is a file, FILE::SYMBOL, or a symbol that has no namesake.

    \b
      git mem impact src/ledger.py::post
    """
    from gitmem.cli.render.code import impact_lines

    result = open_repository().impact(anchor)
    show_result(result, impact_lines(result), as_json=as_json)


@click.command()
@click.option(
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    help="Write the page there, or to stdout for -. By default it goes under .git/gitmem.",
)
@click.option("--private", is_flag=True, help="Include your private memories.")
@click.option("--no-open", is_flag=True, help="Only write the page.")
@options.as_json
def browse(output: str | None, private: bool, no_open: bool, as_json: bool) -> None:
    """Look through memory in a browser.

    It writes one HTML page that needs no server or network, prints its path and opens it. The page has an overview,
    search, all that is known of each file and function, and each memory's history. You can go through the review queue
    there, and save one answer for `review --answers`.

    \b
      git mem browse --output memory.html --no-open
    """
    from gitmem.browse import files, launch, page

    if output == "-" and as_json:
        raise click.UsageError("--json does not go with --output -.")
    repo = open_repository()
    snapshot = repo.snapshot(private=private)
    html = page.render(snapshot, for_oneself=private or output is None)
    if output == "-":
        show_text(html.encode())  # The page says that it is UTF-8, whatever stdout's encoding is.
        return
    if output is None:
        path = files.write_to_cache(html, repo.state_dir)
    else:
        path = files.write_to_path(html, output, private=private)

    opened = not no_open and launch.launch(path)
    result = {"path": path, "memories": len(snapshot.memories), "opened": opened}
    show_result(result, [visible(path)], as_json=as_json)
    if not (opened or no_open or as_json):
        note("No graphical browser could be started. Open that file in one")
