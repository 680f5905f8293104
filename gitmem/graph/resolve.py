"""Following a name through imports, re-exports and base classes to its definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.graph.facts import HERE, SUPER, WHOLE, Ref, family_of
from gitmem.graph.modules import Modules
from gitmem.graph.sources import Sources

# Bounds cycles. The count is part of each cache key, so that an answer never depends on the order of the questions.
_MAX_HOPS = 16
_MAX_NAMES = 24

Names = tuple[str, ...]  # A dotted name, in parts.


class ResolutionStep(NamedTuple):
    """A module or a symbol that a dotted name passes through."""

    path: str
    symbol: str | None  # None for the module itself.
    names_left: int  # How many names were still to be followed from there.


class NameResolver:
    """Resolves the references of one checkout."""

    def __init__(self, sources: Sources, modules: Modules) -> None:
        self._sources = sources
        self.modules = modules
        self._answers: dict[tuple[str, Ref, int], tuple[list[ResolutionStep], set[str]]] = {}
        # Names and files. The answers hold until one of those names, or the stars of one of those files, change.
        self.consulted: set[str] = set()

    def follow(self, path: str, ref: Ref, hops: int = 0) -> list[ResolutionStep]:
        """Return every module and symbol that a reference in a file passes through."""
        module, names = ref
        if hops > _MAX_HOPS or len(names) > _MAX_NAMES:
            return []
        if module == HERE:
            return self._cached(path, ref, hops)
        target = self.modules.locate(path, module)
        if not target:
            return []
        return self._enter(target, names, hops)

    def _follow_all(self, path: str, refs: Iterable[Ref], hops: int) -> list[ResolutionStep]:
        steps = []
        for ref in refs:
            steps += self.follow(path, ref, hops)
        return steps

    def _follow_into(self, path: str, ref: Ref, wanted: int, hops: int) -> list[ResolutionStep]:
        """Return only the steps that get into the last `wanted` names of a reference."""
        return [step for step in self.follow(path, ref, hops) if step.names_left < wanted]

    def _enter(self, path: str, names: Names, hops: int) -> list[ResolutionStep]:
        """Return the step into a module, and the steps of some names from there."""
        return [ResolutionStep(path, None, len(names)), *self._cached(path, (path, names), hops)]

    def _cached(self, path: str, ref: Ref, hops: int) -> list[ResolutionStep]:
        """Return the steps of some names in a file, as seen from inside if the module is HERE, or else from outside."""
        key = (path, ref, hops)
        if key not in self._answers:
            module, names = ref
            outer_consulted = self.consulted
            self.consulted = {name.rpartition(".")[2] for name in names}
            look_up = self._from_inside if module == HERE else self._from_outside
            distinct_steps = list(dict.fromkeys(look_up(path, names, hops + 1)))
            self._answers[key] = (distinct_steps, self.consulted)
            self.consulted = outer_consulted
        steps, consulted = self._answers[key]
        self.consulted |= consulted
        return steps

    def _from_outside(self, path: str, names: Names, hops: int) -> list[ResolutionStep]:
        """Return the steps of some names as an importer sees them: an export, a definition, or else a submodule."""
        if not names:
            return self._through_whole_export(path, names, hops)
        first, rest = names[0], names[1:]
        exports = self._sources[path].exports
        if first in exports:
            refs = [(module, (*known, *rest)) for module, known in exports[first]]
            # A package's `from . import name` leads back to itself, and means its submodule.
            onward = [ref for ref in refs if not self._leads_back(path, ref, names)]
            steps = self._follow_all(path, onward, hops)
            if onward == refs:
                return steps
        else:
            steps = self._from_inside(path, names, hops)
        if steps:
            return steps
        submodule = self.modules.submodule(path, first)
        if submodule:
            return self._enter(submodule, rest, hops)
        return self._through_whole_export(path, names, hops)

    def _leads_back(self, path: str, ref: Ref, names: Names) -> bool:
        module, ref_names = ref
        return module != HERE and self.modules.locate(path, module) == path and ref_names == names

    def _through_whole_export(self, path: str, names: Names, hops: int) -> list[ResolutionStep]:
        """Return the steps of some names in a script's `module.exports`, which is also its default export."""
        if family_of(path) != "script":
            return []
        self.consulted.add(path)
        is_default = names[:1] == ("default",)
        rest = names[1:] if is_default else names
        refs = [(module, known + rest) for module, known in self._sources[path].exports.get(WHOLE, ())]
        steps = self._follow_all(path, refs, hops)
        if is_default:
            steps += self._enter(path, rest, hops)
        return steps

    def _from_inside(self, path: str, names: Names, hops: int) -> list[ResolutionStep]:
        """Return the steps of some names as the file itself sees them: a definition, or else the last star with it."""
        steps = list(self._members(path, names[0], names[1:], hops))
        if steps:
            return steps
        self.consulted.add(path)
        for module in reversed(self._sources[path].stars):
            target = self.modules.locate(path, module)
            if target and self._star_takes(target, names[0]):
                steps = self._follow_into(path, (module, names), len(names), hops)
                if steps:
                    return steps
        return []

    def _star_takes(self, path: str, name: str) -> bool:
        """Return whether importing or exporting `*` from a module would include a name."""
        self.consulted.add(path)
        if family_of(path) != "python":
            return name != "default"
        public = self._sources[path].public
        if public is None:
            return not name.startswith("_")
        return name in public

    def _members(self, path: str, symbol: str, rest: Sequence[str], hops: int) -> Iterator[ResolutionStep]:
        """Yield the step to a symbol's definition, and the steps of the other names among its members.

        Only Go has several definitions, since each platform may have a file of its own.
        """
        for home in self.modules.siblings(path):
            facts = self._sources[home]
            if symbol not in facts.definitions:
                continue
            yield ResolutionStep(home, symbol, len(rest))
            if not rest:
                continue
            # What a Python function defines is local to it, while a script's function may be a constructor.
            is_python_function = facts.kind_of(symbol) == "function" and family_of(home) == "python"
            steps = []
            if not is_python_function:
                steps = list(self._members(home, f"{symbol}.{rest[0]}", rest[1:], hops))
            yield from steps or self._inherited(home, symbol, rest, hops)

    def _inherited(self, path: str, symbol: str, members: Sequence[str], hops: int) -> list[ResolutionStep]:
        """Return the steps of some names in the first of a symbol's bases that has them."""
        if members[0] == SUPER:
            members = members[1:]
        for module, names in self._sources[path].bases.get(symbol, ()):
            steps = self._follow_into(path, (module, (*names, *members)), len(members), hops)
            if steps:
                return steps
        return []
