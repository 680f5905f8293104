"""The shell commands that a memory forbids, or that its text names."""

import re

from gitmem.model.mood import is_rule
from gitmem.model.records import Content

_WORD = r"[\w./:=@+-]+"
_IN_BACKTICKS = rf"`(?:\$ )?((?:\./)?[a-z][\w.+-]*(?: {_WORD})*)(?: [^`\n]*)?`"
_AFTER_A_VERB = r"\b(?:[Rr]un|[Rr]unning|[Uu]se|[Uu]sing|[Ee]xecute) ((?:\./)?[a-z][\w+-]*(?: -{0,2}[a-z][\w:-]*)?)"
_PROSE = "after again and as at because before but by directly for from here if in instead on only or since so the to "
_MORE_PROSE = "unless when with without"
_RUNS_ANOTHER = ("run", "exec", "-m")  # After these, the next word still belongs to the command's name.
_MOST_TEXT = 2_000
_MOST_NAMED = 10


def program_name(word: str) -> str:
    """Return the name of a program without its folder."""
    return word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")


def split_words(text: str) -> list[str]:
    """Return a command's words without their quotes, or nothing if a quote is not closed."""
    if not any(mark in text for mark in "'\"\\"):  # Spares importing the lexer.
        return text.split()
    import shlex

    try:
        return shlex.split(text)
    except ValueError:
        return []


def named_in(content: Content) -> list[str]:
    """Return the first words of the commands that a rule or a gotcha may name. Most of those are never run."""
    text = content.text[:_MOST_TEXT]
    if content.kind not in ("convention", "decision", "gotcha", "fact"):
        return []
    quoted = [command.split() for command in re.findall(_IN_BACKTICKS, text)] if "`" in text else []
    plain = [command.split() for command in re.findall(_AFTER_A_VERB, text)]
    if not (quoted or plain) or not (content.kind == "gotcha" or is_rule(content.kind, text)):
        return []
    prose = f"{_PROSE}{_MORE_PROSE}".split()
    named = [*map(_name_of, quoted), *(words[:1] if words[-1] in prose else words for words in plain)]
    return list(dict.fromkeys(map(" ".join, named)))[:_MOST_NAMED]


def _name_of(words: list[str]) -> list[str]:
    """Return the words that say which command it is, as `go test` of `go test ./...`."""
    if len(words) > 1 and words[1] in _RUNS_ANOTHER:
        return words[:3]
    is_subcommand = len(words) > 1 and re.fullmatch(r"-{0,2}[a-zA-Z][\w:-]*", words[1])
    return words[:2] if is_subcommand else words[:1]
