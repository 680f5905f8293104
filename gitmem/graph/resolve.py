"""Following a name through imports, re-exports and base classes to its definition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitmem.graph.facts import HERE, SUPER, WHOLE, Ref, family_of
from gitmem.graph.modules import Modules
from gitmem.graph.sources import Sources

# A file, a symbol in it or None for the module, and how many names were still to be followed from there.
Step = tuple[str, str | None, int]

# Bounds cycles. It is part of what is remembered, so that an answer never depends on the order of the questions.
_MAX_HOPS = 16
_MAX_NAMES = 24


class Resolver:
    def __init__(self, sources: Sources, modules: Modules) -> None:
        self._sources = sources
        self.modules = modules
        self._known: dict[tuple[str, Ref, int], tuple[list[Step], set[str]]] = {}
        self.consulted: set[str] = set()  # Answers hold until one of these names, or the stars of these files, change.

    def follow(self, path: str, ref: Ref, hops: int = 0) -> list[Step]:
        """Every module and symbol that a reference in a file passes through."""
        module, names = ref
        if hops > _MAX_HOPS or len(names) > _MAX_NAMES:
            return []
        if module == HERE:
            return self._remembered(path, (HERE, names), hops)
        target = self.modules.locate(path, module)
        return self._enter(target, names, hops) if target else []

    def _enter(self, path: str, names: tuple[str, ...], hops: int) -> list[Step]:
        return [(path, None, len(names)), *self._remembered(path, (path, names), hops)]

    def _remembered(self, path: str, ref: Ref, hops: int) -> list[Step]:
        key, outer = (path, ref, hops), self.consulted
        if key not in self._known:
            self.consulted = {name.rpartition(".")[2] for name in ref[1]}
            look = self._own if ref[0] == HERE else self._exported
            self._known[key] = (list(dict.fromkeys(look(path, ref[1], hops + 1))), self.consulted)
            self.consulted = outer
        steps, consulted = self._known[key]
        outer |= consulted
        return steps

    def _exported(self, path: str, names: tuple[str, ...], hops: int) -> list[Step]:
        exports = self._sources[path].exports
        if names and names[0] in exports:
            refs = [(module, (*known, *names[1:])) for module, known in exports[names[0]]]
            # A package's `from . import name` leads back to itself, and means its submodule.
            onward = [r for r in refs if r[0] == HERE or (self.modules.locate(path, r[0]), r[1]) != (path, names)]
            steps = [step for ref in onward for step in self.follow(path, ref, hops)]
            if onward == refs:
                return steps
        else:
            steps = self._own(path, names, hops) if names else []
        if names and not steps and (submodule := self.modules.submodule(path, names[0])):
            return self._enter(submodule, names[1:], hops)
        if steps or family_of(path) != "script":
            return steps
        self.consulted.add(path)
        rest = names[1:] if names[:1] == ("default",) else names
        steps = [s for module, known in exports.get(WHOLE, ()) for s in self.follow(path, (module, known + rest), hops)]
        return steps if rest == names else [*steps, *self._enter(path, rest, hops)]

    def _own(self, path: str, names: tuple[str, ...], hops: int) -> list[Step]:
        if steps := list(self._members(path, names[0], names[1:], hops)):
            return steps
        self.consulted.add(path)
        for module in reversed(self._sources[path].stars):
            target = self.modules.locate(path, module)
            if target and self._offers(target, names[0]):
                steps = [step for step in self.follow(path, (module, names), hops) if step[2] < len(names)]
                if steps:
                    return steps
        return []

    def _offers(self, path: str, name: str) -> bool:
        """Whether a star takes this name from a module."""
        self.consulted.add(path)
        if family_of(path) != "python":
            return name != "default"
        public = self._sources[path].public
        return not name.startswith("_") if public is None else name in public

    def _homes(self, path: str, symbol: str) -> list[str]:
        """Several only in Go, where each platform may have a file of its own."""
        return [other for other in self.modules.siblings(path) if symbol in self._sources[other].definitions]

    def _members(self, path: str, symbol: str, rest: Sequence[str], hops: int) -> Iterator[Step]:
        for home in self._homes(path, symbol):
            facts = self._sources[home]
            yield home, symbol, len(rest)
            if not rest:
                continue
            # What a Python function defines is local to it, while a script's function may be a constructor.
            local = facts.definitions[symbol][0] == "function" and family_of(home) == "python"
            steps = [] if local else list(self._members(home, f"{symbol}.{rest[0]}", rest[1:], hops))
            wanted = tuple(rest[1:] if rest[0] == SUPER else rest)
            for module, names in facts.bases.get(symbol, ()):
                if not steps:
                    steps = [s for s in self.follow(home, (module, (*names, *wanted)), hops) if s[2] < len(wanted)]
            yield from steps
