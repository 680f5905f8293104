"""Guessing what a name means where it cannot be resolved."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from gitmem.graph.facts import RESOLVED, Definition, family_of

# Methods of built-in types and standard libraries, which a lone namesake in the repository says nothing about.
_COMMON = frozenset(
    """
    accept addeventlistener append appendchild apply assert assertequal assertequals assertfalse assertin assertraises
    asserttrue cancel catch clear clone close collect commit compare compareto compile concat connect contains
    containskey context count create debug decode default delete discard dispose encode endswith entries equals error
    every execute exists expect extend fetchall fetchone filter finally findall flush foreach format getattribute
    gethashcode getlogger getmessage getname getvalue group groups hashcode hasnext hasownproperty includes index
    indexof initialize insert isempty isoformat items iterator length lower match merge object option parse print printf
    println push_back readline readlines reduce remove replace reset resolve result reverse search select setattribute
    setdefault setup shift slice splice split splitlines start startswith strftime string strip substring to_string
    tostring unlock unwrap update upper value valueof values warning write writeline
    """.split()  # noqa: SIM905
)
_SHORTEST = 5


def is_distinctive(name: str) -> bool:
    """Return whether a name is rare enough that a definition of it is likely to be the one that is meant."""
    return len(name) >= _SHORTEST and name.lower() not in _COMMON and not re.fullmatch(r"__\w+__", name)


class NameGuesser:
    """Guesses among the definitions of some files."""

    def __init__(self, definitions: Mapping[str, Iterable[Definition]]) -> None:
        self._by_last_name: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for path, symbols in definitions.items():
            for symbol, kind, _ in symbols:
                self._by_last_name[symbol.rpartition(".")[2]].append((path, symbol, kind))

    def guess(self, family: str | None, name: str) -> list[tuple[str, str]]:
        """Return the file and symbol that a name means, if it is distinctive and only one symbol has it."""
        if name not in self._by_last_name or not is_distinctive(name):
            return []
        found = []
        for path, symbol, kind in self._by_last_name[name]:
            is_constructor = symbol.endswith(f"{name}.{name}")  # It goes by its class's name.
            if family_of(path) != family or is_constructor:
                continue
            is_method = "." in symbol and kind in ("function", "method")
            if is_method or family not in RESOLVED:  # Where imports are followed, only a call of a member is guessed.
                found.append((path, symbol))
        if len(found) == 1:
            return found
        # A C function is declared in one file and defined in another.
        if family == "c" and len(found) == 2 and len({symbol for _, symbol in found}) == 1:
            return found
        return []
