"""Fixes and failed attempts, from the agent's commands, edits and explanations."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.learn.extract import commands, nearby, prose
from gitmem.learn.extract.prose import has, opens
from gitmem.learn.transcripts.turns import Turn
from gitmem.results.history import Proposal
from gitmem.util.paths import is_test_file

_MAX_TURNS_TO_PASS = 60  # From a failure to the run that passes.
_SUMMARY_TURNS = 2  # After the run that passes, in which the agent may still say why.
_FIRST_REACTION = 2  # Sentences.
_MIN_CAUSE_WORDS = 6
_ANNOUNCED_SCORE = 2  # "The cause is ..." counts double.

# The agent's own slips, and failures that any change of the code brings with it. Neither teaches anything.
_SLIP = (
    r"SyntaxError|IndentationError|NameError|ReferenceError|is not defined|unused \w+|not used|cannot find name"
    r"|undefined: \w+|would reformat|typos?|misspel\w+|mistyped|my (?:mistake|bad|error|edit|change|new \w+)|oops"
    r"|i (?:forgot|missed|left|accidentally|introduced|wrote|misnamed|used the wrong)|missing (?:an? |the )?"
    r"(?:import|comma|semicolon|bracket|paren\w*)|not (?:yet )?implemented|as expected|snapshots?"
    r"|old (?:name|\w+ing|label|value|signature)|still (?:expects|asserts)|i (?:just )?(?:added|renamed|changed|passed)"
    r"|import path|required positional|(?:does ?n[o']t) exist yet"
)
_HOUSEKEEPING_PROGRAM = r"ruff|eslint|prettier|black|flake8|gofmt|fmt|lint|clippy|rubocop|git"
# What stands before a cause: "Found it: ", "The root cause is that ", "It fails because ".
_ANNOUNCEMENT = (
    r"(?i)^(?:found it|i see|i found (?:it|the \w+)|got it|fixed|done|it turns out(?: that)?|turns out"
    r"|(?:the |root |real |actual |underlying ){0,3}(?:cause|problem|issue|bug|reason|culprit)(?: here)?"
    r"(?:(?: is| was)(?: that)?|(?=:))|(?:it|this|that|the \w+) (?:fail\w+|happen\w+) because)\b[:,.! \u2014-]*"
)
_CAUSAL = (
    r"because|caused by|causes|causing|due to|so(?! i| let| we| far)|which (?:\w+s|meant|made|left)|but|instead of"
    r"|rather than|whereas|while|without|before|never|doesn'?t|does not|wasn'?t|isn'?t"
)
_NARRATION = r"let me|let'?s|i'?ll|i will|i'?m|i need|now|next|running|checking|all \S+ ?tests|tests? (?:now )?pass\w*"
_NAMES_CODE = r"`|\w_\w|\(\)"
_IN_VAIN = (
    r"did(?:n'?t| not) (?:work|help|fix|solve|make (?:a|any) difference)|made (?:no difference|\w+ (?:worse|slower))"
    r"|had no effect|won'?t work|(?:is|was) a dead end|(?:is|was)(?:n'?t| not) (?:enough|viable)|backfired"
)
_UNDONE = r"revert(?:ed|ing)?|roll(?:ed|ing)? (?:\w+ )?back|back(?:ed|ing) (?:\w+ )?out|undoing|abandon\w*"
_WILL_TRY = r"(?i)\b(?:I'll|I will|let me|let's) try (?P<plan>[^,]+)"


class _Cause(NamedTuple):
    score: int  # How surely the sentence gives a cause; 0 if no word of it says so.
    text: str
    quotation: str


def fixes(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """Yield a fix wherever a command failed, code was edited, the command passed, and the agent said why.

    Each comes with the position of the run that passed.
    """
    first_failures: dict[str, int] = {}  # The position of each, by program.
    for position, turn in enumerate(turns):
        if turn.role != "command":
            continue
        program = commands.program(turn.command)
        if commands.has_failed(turn):
            first = first_failures.setdefault(program, position)
            if position - first > _MAX_TURNS_TO_PASS or _is_slip(turns[first]):
                first_failures[program] = position
        elif program in first_failures:
            first = first_failures.pop(program)
            if position - first > _MAX_TURNS_TO_PASS:
                continue
            fix = _fix(turns[first:position], nearby.turns_after(turns, position)[:_SUMMARY_TURNS])
            if fix:
                yield position, fix


def _is_slip(failure: Turn) -> bool:
    if has(_SLIP, commands.error_line(failure.text)):
        return True
    return has(_HOUSEKEEPING_PROGRAM, commands.program(failure.command))


def _fix(repair: Sequence[Turn], summary: Sequence[Turn]) -> Proposal | None:
    """Return the fix in `repair`, the turns from a failure up to the run that passed. `summary` follows that run."""
    failure = repair[0]
    # Edits before a later failure did not do it, though what was said then may still explain it.
    last_failure = max((position for position, turn in enumerate(repair) if turn.failed), default=0)
    earlier_tries, last_try = repair[:last_failure], repair[last_failure:]
    edited = nearby.edited_files(last_try)
    error = commands.error_line(failure.text)
    if not edited or not error or _is_slip(failure):
        return None
    cause = _best_cause(_agent_sentences([*last_try, *summary, *earlier_tries]))
    if cause is None:
        return None
    fixed_files = [path for path in edited if not is_test_file(path)] or edited
    return Proposal(
        text=f"Fixed `{error}`: {cause.text.rstrip('.')}.",
        kind="fix",
        on=tuple(fixed_files[: nearby.MAX_FILES]),
        evidence=cause.quotation,
    )


def _agent_sentences(turns: Iterable[Turn]) -> list[str]:
    sentences = []
    for turn in turns:
        if turn.role == "assistant":
            sentences += prose.sentences(turn.text)
    return sentences


def _best_cause(sentences: Sequence[str]) -> _Cause | None:
    """Return the likeliest cause among the agent's sentences. None if there is none, or the agent owns up to a slip."""
    causes = list(filter(None, map(_cause, sentences)))
    if not causes or has(_SLIP, sentences[0]):
        return None
    best = max(causes, key=lambda cause: cause.score)
    if has(_SLIP, best.quotation):
        return None
    if best.score:
        return best
    # With no word of cause in it, only a remark on code that comes straight after the failure is taken for one.
    if best.quotation in sentences[:_FIRST_REACTION] and re.search(_NAMES_CODE, best.text):
        return best
    return None


def _cause(sentence: str) -> _Cause | None:
    """Return a sentence as a cause, without its announcement and the agent's next step. None if it cannot be one."""
    body = prose.split_opening(sentence.replace("**", "")).body
    text = re.sub(_ANNOUNCEMENT, "", body)
    text = re.sub(_ANNOUNCEMENT, "", text)  # There may be two: "Found it: the cause is ...".
    if opens(_NARRATION, text) or has(rf"{_IN_VAIN}|might|maybe|may be|perhaps", text) or text.endswith("?"):
        return None
    text = re.split(r"[,;] (?:so )?(?:I'll|I will|let me) ", text)[0]
    if prose.word_count(text) < _MIN_CAUSE_WORDS or opens("i", text):
        return None
    score = 0
    if text != body and has(r"cause|problem|issue|bug|reason|culprit|because|turns out|found", body):
        score += _ANNOUNCED_SCORE
    if has(_CAUSAL, text):
        score += 1
    if has(r"because|so|caus\w+", text):
        score += 1
    return _Cause(score, text, sentence)


def attempts(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """Yield what the agent says that it tried in vain, when it names the thing and says why it failed.

    A turn gives at most one, which comes with the position of that turn.
    """
    for position, turn in enumerate(turns):
        if turn.role != "assistant":
            continue
        before = nearby.turns_before(turns, position)
        for sentence, following in prose.with_following(prose.sentences(turn.text)):
            attempt = _attempt(sentence, following, before)
            if attempt:
                yield position, attempt
                break


def _attempt(sentence: str, following: str, before: Sequence[Turn]) -> Proposal | None:
    """Return the failed attempt that a sentence reports, about the files that were edited `before` it."""
    body = prose.split_opening(sentence).body
    tried_but = opens(r"i (?:first |also )?tried", body) and has(r"but|however", body)
    if not (tried_but or _was_undone(body, following) or has(_IN_VAIN, body)):
        return None
    edited = nearby.edited_files(before)
    if not edited or has(_SLIP, body) or body.endswith("?"):
        return None

    without_next_step = re.split(r"[,;] (?:so )?(?:I'll|I'm|I will|let me) ", body)[0]
    claim, why = prose.split_reason(without_next_step)
    if not why and has(_CAUSAL, following) and not opens(_NARRATION, following):
        why = following.rstrip(".")
    explained = why or tried_but or len(prose.clauses(claim)) > 1
    if not prose.stands_alone(claim):
        claim = _naming_plan(claim, before)
    if not explained or not claim:
        return None
    text = prose.as_sentence(re.sub(r"^I (?:first |also )?", "", claim))
    about = edited[: nearby.MAX_FILES]
    return Proposal(text=text, kind="attempt", outcome="failed", why=why, about=about, evidence=sentence)


def _was_undone(body: str, following: str) -> bool:
    """Return whether a sentence is like "Caching the totals failed, so I backed it out"."""
    after_first_word = body.partition(" ")[2]  # "Reverting the change" alone is only narration.
    return opens(r"\w+ing", body) and has(_UNDONE, f"{after_first_word} {following}")


def _naming_plan(claim: str, before: Sequence[Turn]) -> str:
    """Return "that didn't work" with what the agent last said that it would try. Empty if it said no such thing."""
    verdict = re.match(r"(?i)(?:that|this|it) (?P<predicate>.+)", claim)
    if not verdict:
        return ""
    for sentence in reversed(_agent_sentences(reversed(before))):
        announced = re.search(_WILL_TRY, sentence)
        if announced:
            return f"Trying {announced['plan'].rstrip('.:')} {verdict['predicate']}"
    return ""
