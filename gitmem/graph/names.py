"""Guessing what a name means where it cannot be resolved."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from gitmem.graph.facts import RESOLVED, family_of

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


def distinctive(name: str) -> bool:
    return len(name) >= _SHORTEST and name.lower() not in _COMMON and not re.fullmatch(r"__\w+__", name)


class Names:
    """The distinctive names that just one symbol of some files has."""

    def __init__(self, definitions: Mapping[str, Iterable[tuple[str, str, int]]]) -> None:
        self._found: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for path, symbols in definitions.items():
            for symbol, kind, _ in symbols:
                self._found[symbol.rpartition(".")[2]].append((path, symbol, kind))

    def guess(self, family: str | None, name: str) -> list[tuple[str, str]]:
        found = [entry for entry in self._found.get(name, ()) if family_of(entry[0]) == family and distinctive(name)]
        # A constructor goes by its class's name.
        found = [entry for entry in found if not entry[1].endswith(f"{name}.{name}")]
        if family in RESOLVED:  # There, only a call of a member is guessed at.
            found = [entry for entry in found if "." in entry[1] and entry[2] in ("function", "method")]
        # A C function is declared in one file and defined in another.
        alone = len(found) == 1 or (family == "c" and len(found) == 2 and found[0][1] == found[1][1])
        return [(path, symbol) for path, symbol, _ in found] if alone else []
