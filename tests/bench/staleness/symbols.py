"""What gitmem offers to anchor. The library has no call that lists symbols, so this one goes below it."""

from gitmem.code.reader import parse


def symbols_in(files):
    """The line spans of each (path, name)."""
    return {
        (path, name): symbol.spans for path, data in files.items() for name, symbol in parse(path, data).symbols.items()
    }
