"""What a typed name means, where a command takes an entity or a memory.

An entity is the project, a folder, a file or a symbol. It is given as a `Scope`, and the project as None.
"""

from __future__ import annotations

from gitmem.anchors import parse
from gitmem.errors import InvalidInputError, NotFoundError
from gitmem.inference import named
from gitmem.model.records import MemoryId, Scope
from gitmem.operations.workspace import Workspace, id_digits

_SURELY_AN_ID = 7  # Hex digits. A shorter word, such as `db`, is a path if there is one.
_CHOICES_SHOWN = 8


def entity(workspace: Workspace, typed: str) -> Scope | None:
    """Return the entity that a path or `FILE::SYMBOL` names. A symbol's name alone will do if it has no namesake."""
    checkout = workspace.checkout
    if parse.anchor(checkout, typed).lines:
        raise InvalidInputError(f"{typed!r} is a range of lines", hint="Name its file, or the symbol around it")
    if "::" in typed:
        anchor = parse.evidence(checkout, typed)
        return Scope(anchor.path, "symbol", symbol=anchor.symbol)
    try:
        found = parse.scope(checkout, typed)
    except NotFoundError as no_path:
        return _symbol_by_name(workspace, typed, no_path)
    if found and found.form == "glob":
        raise InvalidInputError(f"{typed!r} is a glob", hint="Name a folder, a file or a symbol")
    return found


def _symbol_by_name(workspace: Workspace, name: str, no_path: NotFoundError) -> Scope:
    symbols = named.symbols_named(workspace.checkout, name)
    if len(symbols) == 1:
        return Scope(symbols[0].path, "symbol", symbol=symbols[0].symbol)
    if symbols:
        choices = ", ".join(symbol.spec for symbol in symbols[:_CHOICES_SHOWN])
        raise NotFoundError(f"{name!r} names several symbols", hint=f"Choose one of: {choices}") from None
    if name.isidentifier():
        raise NotFoundError(f"No file, folder or symbol {name!r}", hint=no_path.hint) from None
    raise no_path


def memory_or_entity(workspace: Workspace, typed: str) -> MemoryId | Scope | None:
    """Return the memory or the entity that a word names."""
    digits = id_digits(typed)
    if not digits:
        return entity(workspace, typed)
    if len(digits) >= _SURELY_AN_ID and workspace.index.memories(digits):
        return workspace.identify(typed)
    try:
        return entity(workspace, typed)
    except NotFoundError:
        return workspace.identify(typed)
