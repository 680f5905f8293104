"""What gitmem adds to a settings file, for each format. A file that cannot take it raises ValueError."""

from __future__ import annotations

import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import tomlkit
import yaml

from gitmem.util import jsonc

SERVER = "gitmem"


@dataclass(frozen=True)
class Edit(ABC):
    """A file that does not exist is an empty text."""

    path: str

    @abstractmethod
    def add(self, text: str) -> str: ...

    @abstractmethod
    def remove(self, text: str) -> str: ...


def _newline(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


def _lines(block: str, text: str) -> str:
    return block.replace("\n", _newline(text))


def _append(text: str, block: str) -> str:
    return text + _lines(("\n" if text and not text.endswith(("\r", "\n")) else "") + block, text)


def _commands(value: object, route: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """The shell commands among hooks, each with the way to its handler."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        if key in ("command", "bash") and isinstance(item, str):
            yield route, item
        else:
            yield from _commands(item, (*route, key))


def _get(value: Any, route: jsonc.Route) -> Any:
    for key in route:
        value = value.get(key) if isinstance(value, dict) else None
    return value


@dataclass(frozen=True)
class Json(Edit):
    """`members` are set and `hooks` are appended to lists. What the user has set in their place is kept."""

    members: Mapping[tuple[str, ...], object] = field(default_factory=dict)
    hooks: Mapping[tuple[str, ...], object] = field(default_factory=dict)
    seed: Mapping[str, object] = field(default_factory=dict)  # What the client needs in any such file.

    def add(self, text: str) -> str:
        if jsonc.is_blank(text):
            text = _append(text, f"{json.dumps(self.seed, indent=2)}\n")
        for route, value in self.members.items():
            if _get(jsonc.loads(text), route) is None:
                text = _put(text, route, value)
        for route, hook in self.hooks.items():
            present = _commands(_get(jsonc.loads(text), route), ())
            if not any("mem hook " in command for _, command in present):
                text = _put(text, route, [hook])
        return text

    def remove(self, text: str) -> str:
        if jsonc.is_blank(text):
            return text
        given = text
        for route, value in self.members.items():
            if _get(jsonc.loads(text), route) == value:
                text = _prune(text, route)
        for route, hook in self.hooks.items():
            _, ours = next(_commands(hook, ()))
            while found := [at for at, run in _commands(_get(jsonc.loads(text), route), route) if run == ours]:
                text = _prune(text, found[0])
        return "" if text != given and "".join(text.split()) == json.dumps(self.seed, separators=(",", ":")) else text


def _put(text: str, route: tuple[str, ...], value: Any) -> str:
    """Create whatever is missing on the way to the value. A list is added to one that is there."""
    held = jsonc.loads(text)
    for depth, key in enumerate(route):
        if not isinstance(held, dict):
            raise ValueError(f"{'.'.join(route[:depth]) or 'the top level'} is not an object")
        if key not in held:
            for name in reversed(route[depth + 1 :]):
                value = {name: value}
            return jsonc.insert(text, route[:depth], key, value, _newline(text))
        held = held[key]
    if not isinstance(held, list) or not isinstance(value, list):
        raise ValueError(f"{'.'.join(route)} is not {'a list' if isinstance(value, list) else 'an object'}")
    return jsonc.insert(text, route, None, value[0], _newline(text))


def _prune(text: str, route: jsonc.Route) -> str:
    """Delete a value, and the containers that held nothing else."""
    text, parent = jsonc.delete(text, route), route[:-1]
    if not parent or not jsonc.is_hollow(text, parent):
        return text
    # A group of hooks that has only its matcher left goes too.
    return _prune(text, parent[:-1] if len(parent) > 1 and isinstance(parent[-2], int) else parent)


@dataclass(frozen=True)
class TomlServer(Edit):
    server: Mapping[str, object]

    @property
    def _block(self) -> str:
        return tomlkit.dumps({"mcp_servers": {SERVER: self.server}})

    def add(self, text: str) -> str:
        servers = tomllib.loads(text).get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise ValueError("mcp_servers is not a table")
        if SERVER in servers:
            return text
        try:
            tomllib.loads(appended := _append(text, f"\n{self._block}" if text else self._block))
        except tomllib.TOMLDecodeError:  # An inline table cannot be continued further down.
            document: Any = tomlkit.parse(text)
            document["mcp_servers"][SERVER] = self.server
            return tomlkit.dumps(document)
        return appended

    def remove(self, text: str) -> str:
        if _get(tomllib.loads(text), ("mcp_servers", SERVER)) != self.server:
            return text
        # tomlkit would take the comments that follow our table along with it.
        block = re.escape(self._block).replace("\\\n", r"\r?\n")
        cut, count = re.subn(rf"(?m)^(\r?\n)?{block}", "", text)
        if count:
            return cut
        document: Any = tomlkit.parse(text)
        del document["mcp_servers"][SERVER]
        return tomlkit.dumps(document)


@dataclass(frozen=True)
class YamlItem(Edit):
    """An item of a top-level setting that is a list or a single value."""

    key: str
    item: str

    def add(self, text: str) -> str:
        node, items = self._setting(text)
        if any(item.value == self.item for item in items):
            return text
        if node is None:
            edited = _append(text, f"{self.key}: [{self.item}]\n")
        else:
            start, end = node.start_mark.index, node.end_mark.index
            if not isinstance(node, yaml.SequenceNode):
                listed = ", ".join([self.item, *(json.dumps(item.value, ensure_ascii=False) for item in items)])
                edited = f"{text[:start]}{' ' * (start == end)}[{listed}]{text[end:]}"
            elif node.flow_style:
                edited = f"{text[: start + 1]}{self.item}{', ' * bool(items)}{text[start + 1 :]}"
            else:
                edited = f"{text[:start]}- {self.item}{_newline(text)}{' ' * node.start_mark.column}{text[start:]}"
        if [item.value for item in self._setting(edited)[1]] != [self.item, *(item.value for item in items)]:
            raise ValueError(f"{self.key} is written in a way that cannot be added to")
        return edited

    def remove(self, text: str) -> str:
        node, items = self._setting(text)
        ours = next((item for item in items if item.value == self.item), None)
        if node is None or ours is None:
            return text
        before, after = text[: ours.start_mark.index], text[ours.end_mark.index :]
        if len(items) == 1:
            return before[: before.rindex(self.key)] + re.sub(r"\A(\s*\])?[ \t]*(\r\n?|\n)?", "", after)
        if text[node.start_mark.index] == "[":
            return before + re.sub(r"\A\s*, ?", "", after)
        return re.sub(r"[ \t]*-\s+\Z", "", before) + re.sub(r"\A[ \t]*(\r\n?|\n)", "", after)

    def _setting(self, text: str) -> tuple[yaml.Node | None, Sequence[yaml.Node]]:
        try:
            root = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = f" (at line {error.problem_mark.line + 1})" if error.problem_mark else ""
            raise ValueError(f"{error.problem}{line}") from None
        except yaml.YAMLError as error:
            raise ValueError(str(error).splitlines()[0]) from None
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise ValueError("the top level is not a mapping")
        node = {str(key.value): value for key, value in root.value}.get(self.key) if root else None
        if isinstance(node, yaml.MappingNode):
            raise ValueError(f"{self.key} is not a list")
        if node is None or node.tag.endswith(":null"):
            return node, []
        return node, node.value if isinstance(node, yaml.SequenceNode) else [node]


@dataclass(frozen=True)
class Whole(Edit):
    """A file of our own, known by its first line."""

    content: str

    def add(self, text: str) -> str:
        if self.remove(text):
            raise ValueError("it was not written by gitmem")
        return _lines(self.content, text)

    def remove(self, text: str) -> str:
        return "" if text.startswith(self.content.partition("\n")[0]) else text
