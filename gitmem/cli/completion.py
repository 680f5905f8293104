"""Shell completion. The scripts know no commands: at each TAB they ask `git-mem completion SHELL --answer`.

The question is the words after `git mem`, each ended by NUL, the last being the one under the cursor. The answer
is the line `paths`, or the line `words` and then a candidate a line, with a tab before its description.
Descriptions hold the text of memories, so no script may evaluate or expand an answer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import click

from gitmem import GitmemError
from gitmem.backend import Backend, setting_descriptions
from gitmem.util.text import SHORT_ID, one_line, summary

_PATH_PLACEHOLDERS = {"PATH", "FILE", "ANCHOR"}
_DESCRIPTION_WIDTH = 70
_WHOLE_SENTENCE = 200  # A width at which click does not cut a command's summary.


class _Candidate(NamedTuple):
    word: str
    description: str = ""


_Offer = list[_Candidate] | Literal["paths"]  # The shell lists paths itself.


class _Position(NamedTuple):
    """What the words before the cursor leave to be typed."""

    ctx: click.Context  # Of the innermost command that they name.
    option: click.Option | None  # One that still needs its value.
    argument: click.Argument | None  # The next one to fill.
    options_ended: bool  # By `--`.


def answer(root: click.Context, question: bytes) -> list[str]:
    """Return the lines that answer a script's question."""
    *before, typed = os.fsdecode(question).removesuffix("\0").split("\0")
    position = _find_position(root, before)
    if position is None:
        return ["words"]
    offer = _offer_at(position, typed)
    if offer == "paths":
        return ["paths"]
    lines = [f"{word}\t{description}".rstrip() for word, description in offer if word.startswith(typed)]
    return ["words", *lines]


def _find_position(ctx: click.Context, words: Sequence[str]) -> _Position | None:
    """Follow the words before the cursor as click would. Return None if they name an unknown command."""
    command = ctx.command
    options = _options_by_flag(ctx)
    arguments = [param for param in command.get_params(ctx) if isinstance(param, click.Argument)]
    needs_value: click.Option | None = None
    options_ended = False
    for index, word in enumerate(words):
        if needs_value:
            needs_value = None
        elif word.startswith("-") and word != "-" and not options_ended:
            options_ended = word == "--"
            option = options.get(word)
            if option and not option.is_flag and not option.count:
                needs_value = option
        elif isinstance(command, click.Group):
            subcommand = command.get_command(ctx, word)
            if subcommand is None:
                return None
            return _find_position(click.Context(subcommand, ctx, word), words[index + 1 :])
        elif arguments and not _is_repeatable(arguments[0]):
            del arguments[0]
    return _Position(ctx, needs_value, next(iter(arguments), None), options_ended)


def _options_by_flag(ctx: click.Context) -> dict[str, click.Option]:
    options = {}
    for param in ctx.command.get_params(ctx):
        if isinstance(param, click.Option):
            for flag in (*param.opts, *param.secondary_opts):
                options[flag] = param
    return options


def _is_repeatable(argument: click.Argument) -> bool:
    return argument.nargs == -1


def _offer_at(position: _Position, typed: str) -> _Offer:
    """Return what can stand where the partly typed word does."""
    ctx = position.ctx
    if position.option:
        return _values(ctx, position.option, typed)
    if typed.startswith("-") and not position.options_ended:
        return _options(ctx, typed)
    if isinstance(ctx.command, click.Group):
        return _commands(ctx, ctx.command)
    if position.argument:
        return _values(ctx, position.argument, typed)
    return []


def _options(ctx: click.Context, typed: str) -> _Offer:
    """Return the command's flags, or after `--flag=`, that flag with each of its values."""
    options = _options_by_flag(ctx)
    flag, equals, value = typed.partition("=")
    if not equals or flag not in options:
        return [_Candidate(name, _describe(option.help)) for name, option in options.items() if not option.hidden]
    values = _values(ctx, options[flag], value)
    if values == "paths":
        return values
    return [_Candidate(f"{flag}={word}", description) for word, description in values]


def _commands(ctx: click.Context, group: click.Group) -> list[_Candidate]:
    candidates = []
    for name in group.list_commands(ctx):
        command = group.get_command(ctx, name)
        if command and not command.hidden:
            candidates.append(_Candidate(name, _describe(command.get_short_help_str(_WHOLE_SENTENCE))))
    return candidates


def _values(ctx: click.Context, param: click.Parameter, typed: str) -> _Offer:
    """Return the values of an option or argument, going by its choices or its placeholder in the help."""
    if isinstance(param.type, click.Choice):
        return [_Candidate(str(choice)) for choice in param.type.choices]
    placeholders = set(re.findall(r"[A-Z]+", param.make_metavar(ctx)))  # `ID|ENTITY` has two.
    if "KEY" in placeholders and ctx.command.name == "config":
        return [_Candidate(key, _describe(purpose)) for key, purpose in setting_descriptions().items()]
    if "ID" in placeholders:
        ids = _ids(typed)
        if ids:
            return ids
    if placeholders & _PATH_PLACEHOLDERS:
        return "paths"
    return []


def _ids(typed: str) -> list[_Candidate]:
    """Return the ids that `list` would show; once part of an id is typed, the matching ones in any state."""
    try:
        memories = Backend().completions(typed)
    except GitmemError:
        return []
    candidates = []
    for memory in memories:
        word = memory.id if len(typed) > SHORT_ID else memory.id[:SHORT_ID]
        description = summary(memory.kind, memory.text)
        if memory.state != "fresh":
            description = f"({memory.state}) {description}"
        candidates.append(_Candidate(word, _describe(description)))
    return candidates


def _describe(text: str | None) -> str:
    """Return a text cut to fit beside a candidate."""
    return one_line(text or "", _DESCRIPTION_WIDTH).removesuffix(".")
