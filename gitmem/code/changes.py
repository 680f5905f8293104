"""Comparing two outlines of one file."""

from gitmem.code.outline import Outline


def innermost_changed_symbols(before: Outline, after: Outline) -> list[str]:
    """Return the names in `after` that are new or changed, and have no changed symbol inside them.

    An edit to the method `Gateway.capture` changes the class `Gateway` too, but only the method is returned.
    """
    old_fingerprints = {name: symbol.fingerprint for name, symbol in before.symbols.items()}
    changed = [name for name, symbol in after.symbols.items() if symbol.fingerprint != old_fingerprints.get(name)]
    return [name for name in changed if not any(other.startswith(f"{name}.") for other in changed)]
