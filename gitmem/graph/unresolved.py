"""Uses that lead to no definition, and so may mean any symbol of their name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.graph.facts import HERE, RESOLVED, UNBOUND, UNKNOWN, Facts, Use, family_of
from gitmem.graph.names import is_distinctive
from gitmem.graph.resolve import NameResolver

_ALIAS = r"[~$#]|@/"  # No package in a registry is named so.


class Namesakes(NamedTuple):
    """The names by which unresolved uses could reach some symbols of one file."""

    path: str
    members: dict[str, str]  # Symbols that are called after a dot, by their last name.
    top_level: dict[str, str]  # Symbols that are imported, or are global.

    @classmethod
    def of(cls, path: str, facts: Facts, symbols: list[str]) -> Namesakes:
        """Return the names of these symbols. A function inside another has none, since only that one can call it."""
        found = cls(path, {}, {})
        for symbol in symbols:
            owner, _, name = symbol.rpartition(".")
            is_local = facts.kind_of(symbol) == "function" and facts.kind_of(owner) in ("function", "method")
            if not owner:
                found.top_level[name] = symbol
            elif not is_local and not name.startswith("#"):
                found.members.setdefault(name, symbol)
        return found


def possible_uses(resolver: NameResolver, path: str, facts: Facts, wanted: Namesakes) -> Iterator[tuple[Use, str]]:
    """Yield each use in a file that cannot be resolved and may mean a wanted symbol, with that symbol."""
    for use in facts.uses:
        _, (module, names), names_written, called, _ = use
        if not names:
            continue
        member = wanted.members.get(names[-1]) if called else None
        top_level = wanted.top_level.get(names[0])
        if member is None and top_level is None:
            continue
        meant = None
        if family_of(path) not in RESOLVED:
            meant = member or top_level
        elif module == UNKNOWN:
            # A script's value may be a module, as in `(await load()).run()`.
            may_be_a_module = family_of(path) == "script" and is_distinctive(names[0])
            meant = member or (top_level if may_be_a_module else None)
        elif module == UNBOUND:
            meant = (member if len(names) > 1 else None) or top_level
        elif module == HERE or resolver.modules.locate(path, module):
            steps = [step for step in resolver.follow(path, (module, names)) if step.symbol]
            is_on_a_value = bool(steps) or names_written < len(names)
            meant = member if is_on_a_value and all(step.names_left for step in steps) else None
        elif family_of(path) == "script" and _may_be_ours(module, wanted.path):
            meant = (member if len(names) > 1 else None) or (top_level if names_written >= len(names) else None)
        if meant:
            yield use, meant


def _may_be_ours(module: str, path: str) -> bool:
    """Return whether an import that leads to no file may mean this one, through an alias that a bundler knows."""
    last_part = module.rpartition("/")[2].partition(".")[0]
    is_named_alike = ("/" in module or module.startswith("@")) and last_part.lstrip("@") in re.split("[/.]", path)
    return is_named_alike or re.match(_ALIAS, module) is not None
