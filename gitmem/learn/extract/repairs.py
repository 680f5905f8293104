"""Fixes of bugs that were there before the agent came, from its commands, edits and explanations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitmem.learn.extract import commands, nearby, prose
from gitmem.learn.extract.commands import Repair
from gitmem.learn.extract.prose import has
from gitmem.learn.transcripts.turns import Turn
from gitmem.results.history import Proposal
from gitmem.util.paths import is_test_file

_SUMMARY_TURNS = 2  # After the run that passes, in which the agent may still say why.
_MIN_CAUSE_WORDS = 6

_THE_CAUSE = r"(?:the )?(?:root |real |actual |underlying )?(?:cause|problem|issue|bug)"
_FOUND = rf"(?:now )?(?:i(?:'ve)? )?(?:found it|(?:found|see) {_THE_CAUSE})"
_THE_FAILURE = r"it|this|the (?:tests?|build|error|failure|crash|`?\w+(?:Error|Exception)`?)"
_ANNOUNCEMENTS = (
    rf"{_THE_CAUSE}(?: (?:is|was) that|(?: is| was)?:)",
    rf"(?:{_THE_FAILURE}) (?:fail(?:s|ed)?|(?:is|are|was|were) failing|happen(?:s|ed)|occur(?:s|red)) because",
    rf"{_FOUND}:",
)
_CAUSE = rf"(?i)(?:{_FOUND}[:.!] )?(?:{'|'.join(_ANNOUNCEMENTS)}) (?P<cause>.+)"
# A cause with these words is a guess, or lies in the work at hand.
_NOT_IN_THE_CODE = r"i|i'\w+|my|we|we'\w+|our|let me|might|maybe|may|probably|tests?|mocks?|fixtures?|typos?|now|still"


def fixes(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """Yield a fix, with the position of the run that passed, for each repair whose cause the agent spells out."""
    passing_output = "\n".join(turn.text for turn in turns if turn.role == "command" and not commands.has_failed(turn))
    for repair in commands.repairs(turns):
        fix = _fix(turns, repair, passing_output)
        if fix:
            yield repair.passed, fix


def _fix(turns: Sequence[Turn], repair: Repair, passing_output: str) -> Proposal | None:
    during = turns[repair.failed : repair.passed]
    fixed_files = _edited_code(during)
    # Once the agent has edited code, a failure is nearly always of its own making.
    if not fixed_files or _edited_code(turns[: repair.failed]):
        return None
    error = commands.error_line(turns[repair.failed].text, passing_output)
    if not error or not _lasted(error, turns[repair.failed], during):
        return None
    for turn in [*during, *nearby.turns_after(turns, repair.passed)[:_SUMMARY_TURNS]]:
        for sentence in prose.sentences(turn.text) if turn.role == "assistant" else ():
            cause = _cause_in(sentence)
            if cause:
                on = tuple(fixed_files[: nearby.MAX_FILES])
                return Proposal(text=f"Fixed `{error}`: {cause}.", kind="fix", on=on, evidence=sentence)
    return None


def _lasted(error: str, failure: Turn, during: Sequence[Turn]) -> bool:
    """Return whether every later failure of a command had this error too. If not, the pass is due to another fix."""
    program = commands.program(failure.command)
    reruns = [turn for turn in during if turn.role == "command" and commands.program(turn.command) == program]
    return all(commands.error_line(turn.text, "") == error or error in turn.text for turn in reruns[1:])


def _edited_code(turns: Sequence[Turn]) -> list[str]:
    return [path for path in nearby.edited_files(turns) if not is_test_file(path)]


def _cause_in(sentence: str) -> str | None:
    """Return what follows an announcement such as "The cause is that", if it can be understood alone."""
    announced = re.match(_CAUSE, sentence.replace("**", ""))
    if announced is None or sentence.endswith(("?", ":")):
        return None
    cause = announced["cause"].rstrip(".!")
    if prose.word_count(cause) < _MIN_CAUSE_WORDS or has(_NOT_IN_THE_CODE, cause) or not prose.stands_alone(cause):
        return None
    return cause
