"""Commands that set a clone up."""

from __future__ import annotations

import json
from dataclasses import replace

import click

from gitmem import Setting
from gitmem.cli import hook as hooks
from gitmem.cli import manual, options, render
from gitmem.cli.output import json_option, note, paint, repository, show, show_json
from gitmem.cli.progress import announce
from gitmem.util.text import one_line, plural


@click.command()
@options.remote
@click.option(
    "--branch", is_flag=True, help="Carry memory on the branch gitmem/notes, for a host that takes only branches."
)
@click.option("--separate", is_flag=True, help="The remote is for memory alone; keep memory out of every other push.")
@click.option("--no-hooks", is_flag=True, help="Install no git hooks; publish with `git mem sync` instead.")
@json_option
def init(remote: str | None, branch: bool, separate: bool, no_hooks: bool, as_json: bool) -> None:
    """Make `git push` and `git pull` carry memory.

    Run it once in each clone. It adds a fetch refspec and git hooks, keeps the hooks you have, and fetches the
    team's memory. It changes nothing in the work tree, and is harmless to repeat.
    """
    repo = repository()
    announce("Setting up")
    done = repo.init(remote=remote, hooks=not no_hooks, branch=branch, separate=separate)
    if link := manual.link_beside_program():
        done = replace(done, changes=(*done.changes, f"Linked the manual for `git mem --help` at {link}"))
    if as_json:
        show_json(done)
        return
    lines = [*map(one_line, done.changes or ["Already set up"]), *render.hooks(done.hooks)]
    if done.remote and done.url:
        how = "`git push`" if any(h.name == "pre-push" and not h.fix for h in done.hooks) else "`git mem sync`"
        lines.append(
            f"{how} will publish memory to {one_line(done.remote)} ({one_line(done.url)}), for all who can read it"
        )
    else:
        lines.append("There is no remote, so memory stays in this clone. After adding one, run `git mem init` again")
    here = f"{plural(done.memories, 'memory')} here. See them with: git mem list"
    show([*lines, here if done.memories else 'No memory yet. Add one with: git mem add "..."'])


@click.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Restore hooks and config as they were, and keep the memory."""
    done = repository().uninstall()
    if as_json:
        show_json(done)
    else:
        kept = [f"Kept {plural(done.memories, 'memory')} in refs/memory/notes"] if done.memories else []
        show([*map(one_line, done.changes or ["Nothing was installed"]), *kept])


@click.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--team", is_flag=True, help="Write to the tracked .gitmem.toml, not to this clone's git config.")
@click.option("--unset", is_flag=True, help="Remove the setting.")
@json_option
def config(key: str | None, value: str | None, team: bool, unset: bool, as_json: bool) -> None:
    """List, read or change settings.

    A value in git config (gitmem.KEY) wins over the team's in .gitmem.toml.
    """
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE.")
    repo = repository()
    if key is None:
        settings = repo.settings()
        show_json(settings) if as_json else show(map(_described, settings))
        return
    changing = unset or value is not None
    setting = repo.configure(key, value, team=team) if changing else repo.settings(key)[0]
    if as_json:
        show_json(setting)
    else:
        show([_described(setting) if changing else _spelled(setting)])
    if changing and team and setting.source == "git":
        note(f"In this clone, your own setting wins. Remove it with: git mem config --unset {key}")


def _spelled(setting: Setting) -> str:
    return one_line(setting.value) if isinstance(setting.value, str) else json.dumps(setting.value).replace("null", "")


def _described(setting: Setting) -> str:
    pair = f"{setting.key} = {_spelled(setting)}"
    return f"{pair:<24} {paint(f'# {setting.description} ({setting.source})', dim=True)}"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice(hooks.NAMES), metavar="NAME")
@click.argument("args", nargs=-1, metavar="[ARG...]")
def hook(name: str, args: tuple[str, ...]) -> None:
    """Do the work of a git hook or of an agent's hook. It never fails.

    NAME is pre-push, post-merge, post-rewrite or post-commit; or claude, codex, gemini, copilot, opencode, cursor or
    windsurf. Pass on the hook's own arguments and stdin.
    """
    hooks.run(name, args)
