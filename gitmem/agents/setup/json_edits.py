"""Adding members and hooks to JSON settings and taking them out, with all comments and layout kept."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.agents.setup import line_endings
from gitmem.clients.rows import Row, at, objects
from gitmem.clients.settings import JsonEdit
from gitmem.util import jsonc

_COMMAND_KEYS = ("command", "bash")
_WINDOWS_KEYS = ("powershell", "commandWindows")
_Route = tuple[str | int, ...]  # The keys and list positions that lead to a value.


class _Handler(NamedTuple):
    """The object in a list of hooks that holds a shell command."""

    route: _Route
    command: str
    members: Row


def add(edit: JsonEdit, text: str) -> str:
    """Return a text with the members that it lacks, and our hook for each event that does not run gitmem yet.

    What an earlier release wrote is brought up to date.
    """
    if jsonc.is_blank(text):
        text = line_endings.append(text, f"{json.dumps(edit.seed, indent=2)}\n")
    for route, value in edit.members.items():
        if _value_at(text, route) is None:
            text = _put(text, route, value)
        elif _value_at(text, route) == edit.former_members.get(route):
            text = _update_member(text, route, value)
    for route, hook in edit.hooks.items():
        handlers = _handlers(_value_at(text, route), route)
        if not any("mem hook " in handler.command for handler in handlers):
            text = _put(text, route, [hook])
        else:
            text = _add_windows_commands(text, route, hook)
            text = _update_matcher(text, route, hook, edit.former_matcher)
    return text


def remove(edit: JsonEdit, text: str) -> str:
    """Return a text without the members and commands that are exactly ours. It is empty if only the seed is left."""
    if jsonc.is_blank(text):
        return text
    edited = text
    for route, value in [*edit.members.items(), *edit.former_members.items()]:
        if _value_at(edited, route) == value:
            edited = _prune(edited, route)
    for route, hook in edit.hooks.items():
        ours = next(_handlers(hook, route))
        edited = _remove_command(edited, route, ours.command)
    only_seed_is_left = "".join(edited.split()) == json.dumps(edit.seed, separators=(",", ":"))
    if edited != text and only_seed_is_left:
        return ""
    return edited


def _update_member(text: str, route: tuple[str, ...], value: object) -> str:
    """Return a text in which an object of ours has new values under the same keys."""
    assert isinstance(value, dict)
    for key, item in value.items():
        text = jsonc.replace(text, (*route, key), item)
    return text


def _add_windows_commands(text: str, route: tuple[str, ...], hook: object) -> str:
    ours = next(_handlers(hook, route))
    for handler in _handlers(_value_at(text, route), route):
        for key in _WINDOWS_KEYS:
            if handler.command == ours.command and key in ours.members and key not in handler.members:
                text = jsonc.insert(text, handler.route, key, ours.members[key], line_endings.used_in(text))
    return text


def _update_matcher(text: str, route: tuple[str, ...], hook: object, former: str | None) -> str:
    """Return a text with our present matcher. A group that also has a hook of the user's is left as it is."""
    matcher = at(hook, "matcher")
    groups = _value_at(text, route)
    if not former or not matcher or not isinstance(groups, list):
        return text
    ours = next(_handlers(hook, route))
    for position, group in enumerate(groups):
        commands = [handler.get("command") for handler in objects(group, "hooks")]
        if at(group, "matcher") == former and commands == [ours.command]:
            text = jsonc.replace(text, (*route, position, "matcher"), matcher)
    return text


def _value_at(text: str, route: tuple[str, ...]) -> object:
    return at(jsonc.loads(text), *route)


def _handlers(value: object, route: _Route) -> Iterator[_Handler]:
    """Yield the handlers at any depth in a value, which itself lies at `route`."""
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _handlers(item, (*route, position))
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in _COMMAND_KEYS and isinstance(item, str):
                yield _Handler(route, item, value)
            else:
                yield from _handlers(item, (*route, key))


def _remove_command(text: str, route: tuple[str, ...], command: str) -> str:
    """Return a text without the handlers of a command. Each removal shifts the others, so they are found anew."""
    while True:
        matching = [handler for handler in _handlers(_value_at(text, route), route) if handler.command == command]
        if not matching:
            return text
        text = _prune(text, matching[0].route)


def _put(text: str, route: tuple[str, ...], value: object) -> str:
    """Return a text with a value, and whatever was missing on the way to it. A list is added to one that is there."""
    newline = line_endings.used_in(text)
    present = jsonc.loads(text)
    for depth, key in enumerate(route):
        if not isinstance(present, dict):
            raise ValueError(f"{'.'.join(route[:depth]) or 'the top level'} is not an object")
        if key not in present:
            for inner_key in reversed(route[depth + 1 :]):
                value = {inner_key: value}
            return jsonc.insert(text, route[:depth], key, value, newline)
        present = present[key]
    if not isinstance(value, list):
        raise ValueError(f"{'.'.join(route)} is not an object")
    if not isinstance(present, list):
        raise ValueError(f"{'.'.join(route)} is not a list")
    return jsonc.insert(text, route, None, value[0], newline)


def _prune(text: str, route: _Route) -> str:
    """Return a text without a value, and without the containers that held nothing else."""
    text = jsonc.delete(text, route)
    container = route[:-1]
    if not container or not jsonc.is_empty(text, container):
        return text
    # An item of a list that held the container is a group of hooks. It has only its matcher left, and goes too.
    owner = container[:-1]
    if owner and isinstance(owner[-1], int):
        return _prune(text, owner)
    return _prune(text, container)
