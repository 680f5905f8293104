from dataclasses import dataclass


@dataclass
class Case:
    """What a language's file in `cases/` supplies to the shared contract, as `CASE`."""

    path: str
    source: str  # Idiomatic code with every kind of definition, no two of them on one line.
    restyled: str  # The same code with other layout, comments, quotes, trailing commas and parentheses.
    symbols: dict[str, str]  # Every symbol in it, in order, with its kind.
    anchor: str  # One of them: a function whose last name is unique.
    wrapper: str  # A file with one symbol, in which %s stands for a fragment of the pairs below.
    same: list[tuple[str, str]]  # Fragments that differ only in spelling.
    different: list[tuple[str, str]]  # Fragments that look alike and behave differently.
    dependent: tuple[str, ...] = ()  # Symbols whose meaning rests on lines outside them, as with Go's `iota`.
