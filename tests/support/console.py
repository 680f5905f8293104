"""Reading the `console` examples of a Markdown page, and comparing what they show with what is printed.

A line that starts with `$ ` is a command, which a trailing backslash continues. `bob$ ` names the clone to run it in.
The lines below a command are all that it prints, on stdout and stderr together. A line of `...` stands for any lines.

Ids, hashes, times and paths differ in every run, so those shown are placeholders: each stands for one real value
throughout a page, in commands too. A path is a placeholder if it starts with /path/to/.
A number of tokens need only be near the real one, since it depends on the ids in the text.
"""

import difflib
import math
import re
import textwrap
from typing import NamedTuple

_BLOCK = re.compile(r"(?ms)^ *```(?P<language>\w*)\n(?P<body>.*?)^ *```")
_PROMPT = re.compile(r"(?P<clone>[a-z]*)\$ (?P<command>.*)")
_ELLIPSIS = "..."

_TIME = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?"
_HASH = r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b"  # It needs a digit, so that "defaced" stays a word.
_PATH = r"/path/to/[\w-]+"
_TOKEN_COUNT = r"\b\d[\d,]* tokens"
_PLACEHOLDER = re.compile(f"({_TIME}|{_HASH}|{_PATH}|{_TOKEN_COUNT})")
_TOKEN_TOLERANCE = 0.2


class Block(NamedTuple):
    """A fenced code block."""

    language: str
    body: str


class Step(NamedTuple):
    """One command of an example. `clone` is the name in its prompt, or ""."""

    clone: str
    command: str
    shown: str


def code_blocks(markdown):
    """Return the fenced blocks of a page, in order."""
    return [Block(found["language"], textwrap.dedent(found["body"])) for found in _BLOCK.finditer(markdown)]


def parse_steps(body):
    """Return the commands of a console block, each with the output shown below it."""
    steps = []
    for line in body.replace("\\\n", "").splitlines():
        prompt = _PROMPT.fullmatch(line)
        if prompt:
            steps.append(Step(prompt["clone"], prompt["command"], ""))
            continue
        assert steps, f"A console block must start with a command, not with: {line}"
        steps[-1] = steps[-1]._replace(shown=f"{steps[-1].shown}{line}\n")
    return steps


class Placeholders:
    """The real value for which each id, hash, time and path of one page stands."""

    def __init__(self):
        self._real = {}

    def fill(self, text):
        """Return the text with the real value of each placeholder that has been seen."""
        return _PLACEHOLDER.sub(lambda found: self._real.get(found[0], found[0]), text)

    def compare(self, shown, printed):
        """Return how the printed output differs from the one shown, or "" if they match."""
        placeholders = []
        pattern = "".join(_line_pattern(line, placeholders) for line in shown.splitlines())
        lines = [line.rstrip() for line in printed.splitlines()]
        found = re.fullmatch(pattern, "".join(f"{line}\n" for line in lines))
        if not found:
            diff = difflib.unified_diff(self.fill(shown).splitlines(), lines, "shown", "printed", lineterm="")
            return "\n".join(diff)
        for placeholder, value in zip(placeholders, found.groups(), strict=True):
            problem = self._bind(placeholder, value)
            if problem:
                return problem
        return ""

    def _bind(self, placeholder, value):
        """Note what a placeholder stands for. Return how that contradicts what came before, or ""."""
        if re.fullmatch(_TOKEN_COUNT, placeholder):
            is_near = math.isclose(_number_in(placeholder), _number_in(value), rel_tol=_TOKEN_TOLERANCE)
            return "" if is_near else f"{placeholder} is shown, but {value} is printed"
        known = self._real.setdefault(placeholder, value)
        if known != value:
            return f"{placeholder} stands for both {known} and {value}"
        if re.fullmatch(_TIME, placeholder):
            return ""  # What an example spreads over days happens here within a second.
        sharing = [other for other, real in self._real.items() if real == value]
        if len(sharing) > 1:
            return f"{' and '.join(sharing)} both stand for {value}"
        return ""


def _line_pattern(line, placeholders):
    """Return a regular expression for one shown line, with a group for each placeholder, which it appends."""
    if line.strip() == _ELLIPSIS:
        return r"(?:.*\n)*?"
    pattern = ""
    for piece in _PLACEHOLDER.split(line.rstrip()):
        if _PLACEHOLDER.fullmatch(piece):
            placeholders.append(piece)
            pattern += f"({_value_pattern(piece)})"
        else:
            pattern += re.escape(piece)
    return pattern + r"\n"


def _value_pattern(placeholder):
    """Return a regular expression for the values that have the form of a placeholder."""
    if re.fullmatch(_TOKEN_COUNT, placeholder):
        return _TOKEN_COUNT
    if re.fullmatch(_PATH, placeholder):
        return r"/\S+"
    if re.fullmatch(_TIME, placeholder):
        return re.sub(r"\d", r"\\d", placeholder)
    return f"[0-9a-f]{{{len(placeholder)}}}"


def _number_in(text):
    return int(re.sub(r"\D", "", text))
