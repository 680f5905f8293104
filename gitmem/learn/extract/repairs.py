"""Fixes and failed attempts, from the agent's commands, edits and explanations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gitmem.learn.extract import nearby, prose
from gitmem.learn.extract.prose import has, opens
from gitmem.learn.transcripts.turns import Turn
from gitmem.results.history import Proposal

_MAX_SPAN = 60  # Turns from a failure to the run that passes.
_MAX_ERROR = 200
_MAX_FILES = 3
# A pipe hides the exit status.
_FAILING = r"(?m)\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:--- )?FAIL(?:ED)?\b|^Traceback "
_ERRORS = (  # The most telling first.
    r"\b\w*(?:Error|Exception)\b(?: \[\w+\])?: \S.*|\bpanic: .*",
    r"(?i)\b(?:error|fatal)(?:\[\w+\]| \w+)?: \S.*|^E {2,}\S.*",
    r"(?i)^.*\b(?:expected|want|timed out|timeout|refused|denied|deadlock|data race|cannot|not found)\b.*",
    r"(?i)^.*(?:error|fail).*",
)
_SLIP = (
    r"SyntaxError|IndentationError|NameError|ReferenceError|is not defined|unused \w+|not used|cannot find name"
    r"|undefined: \w+|would reformat|typos?|misspel\w+|mistyped|my (?:mistake|bad|error|edit|change|new \w+)|oops"
    r"|i (?:forgot|missed|left|accidentally|introduced|wrote|misnamed|used the wrong)|missing (?:an? |the )?"
    r"(?:import|comma|semicolon|bracket|paren\w*)|not (?:yet )?implemented|as expected|snapshots?"
    r"|old (?:name|\w+ing|label|value|signature)|still (?:expects|asserts)|i (?:just )?(?:added|renamed|changed|passed)"
    r"|import path|required positional|(?:does ?n[o']t) exist yet"
)
_CHORES = r"ruff|eslint|prettier|black|flake8|gofmt|fmt|lint|clippy|rubocop|git"
_ANNOUNCED = (
    r"(?i)^(?:found it|i see|i found (?:it|the \w+)|got it|fixed|done|it turns out(?: that)?|turns out"
    r"|(?:the |root |real |actual |underlying ){0,3}(?:cause|problem|issue|bug|reason|culprit)(?: here)?"
    r"(?:(?: is| was)(?: that)?|(?=:))|(?:it|this|that|the \w+) (?:fail\w+|happen\w+) because)\b[:,.! \u2014-]*"
)
_CAUSAL = (
    r"because|caused by|causes|causing|due to|so(?! i| let| we| far)|which (?:\w+s|meant|made|left)|but|instead of"
    r"|rather than|whereas|while|without|before|never|doesn'?t|does not|wasn'?t|isn'?t"
)
_NARRATION = r"let me|let'?s|i'?ll|i will|i'?m|i need|now|next|running|checking|all \S+ ?tests|tests? (?:now )?pass\w*"
_IN_VAIN = (
    r"did(?:n'?t| not) (?:work|help|fix|solve|make (?:a|any) difference)|made (?:no difference|\w+ (?:worse|slower))"
    r"|had no effect|won'?t work|(?:is|was) a dead end|(?:is|was)(?:n'?t| not) (?:enough|viable)|backfired"
)
_UNDONE = r"revert(?:ed|ing)?|roll(?:ed|ing)? (?:\w+ )?back|back(?:ed|ing) (?:\w+ )?out|undoing|abandon\w*"


def fixes(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """A command failed, code was edited, it passed, and the agent said why."""
    failures: dict[str, int] = {}
    for at, turn in enumerate(turns):
        if turn.role != "command":
            continue
        name = _program(turn.command)
        if turn.failed or re.search(_FAILING, turn.text):
            if at - failures.setdefault(name, at) > _MAX_SPAN or _slip(turns[failures[name]]):
                failures[name] = at
        elif (start := failures.pop(name, None)) is not None and at - start <= _MAX_SPAN:
            summary = [later for later in nearby.exchange(turns, at, 1)[:2] if later.role == "assistant"]
            if fix := _fix(turns[start:at], summary):
                yield at, fix


def _program(command: str) -> str:
    """What is run, without the arguments that narrow it: a fix is often checked by a wider or narrower run."""
    steps = [step.split() for step in re.split(r"&&|;", command[:1_000].partition("|")[0])]
    words = [word for word in steps[-1] if not re.match(r"-|\w+=|\d?>", word)]
    words = [word for word in words if word not in ("uv", "poetry", "npx", "run", "exec", "bundle", "time")]
    if len(words) > 1 and re.fullmatch(r"python[\d.]*|node|sh|bash", words[0].rpartition("/")[2]):
        return words[1]
    runner = words and words[0] in ("npm", "pnpm", "yarn", "go", "cargo", "make", "git", "dotnet", "docker")
    return " ".join(words[: 2 if runner else 1]).rpartition("/")[2]


def _error(output: str) -> str:
    lines = [line.strip()[:_MAX_ERROR] for line in re.sub(r"\x1b\[[0-9;]{0,20}m", "", output).splitlines() if line]
    # Rust puts a panic's message on the line after its place.
    lines = [f"panic: {line}" if "panicked at" in last else line for last, line in pairwise(["", *lines])]
    found = (match[0] for pattern in _ERRORS for line in lines if (match := re.search(pattern, line)))
    # A place in the line would be taken for the code that the fix is in.
    return re.sub(r"^E +|^\S+:\d+: ", "", next(found, "")).replace("`", "'")


def _slip(failure: Turn) -> bool:
    return has(_SLIP, _error(failure.text)) or has(_CHORES, _program(failure.command))


def _fix(span: Sequence[Turn], summary: Sequence[Turn]) -> Proposal | None:
    failure = span[0]
    # Edits before a later failure did not do it, though what was said then may still explain it.
    last = max(at for at, turn in enumerate(span) if turn.failed or at == 0)
    edited, error = nearby.touched(span[last:]), _error(failure.text)
    if not edited or not error or _slip(failure):
        return None
    messages = [turn.text for turn in (*span[last:], *summary, *span[:last]) if turn.role == "assistant"]
    said = [sentence for message in messages for sentence in prose.sentences(message)]
    causes = [cause for sentence in said if (cause := _cause(sentence))]
    if not causes or has(_SLIP, said[0]):
        return None
    score, text, quotation = max(causes, key=lambda cause: cause[0])
    # With no word of cause in it, only a remark on code that comes straight after the failure is taken for one.
    if has(_SLIP, quotation) or not (score or (quotation in said[:2] and re.search(r"`|\w_\w|\(\)", text))):
        return None
    code = [path for path in edited if not re.search(r"(?:^|[/_.])(?:test|spec)s?[/_.]", path)] or edited
    text = f"Fixed `{error}`: {text.rstrip('.')}."
    return Proposal(text=text, kind="fix", on=tuple(code[:_MAX_FILES]), evidence=quotation)


def _cause(sentence: str) -> tuple[int, str, str] | None:
    """How surely the sentence gives a cause, the cause, and the sentence."""
    body = prose.opening(sentence.replace("**", ""))[1]
    text = re.sub(_ANNOUNCED, "", re.sub(_ANNOUNCED, "", body))
    if opens(_NARRATION, text) or has(rf"{_IN_VAIN}|might|maybe|may be|perhaps", text) or text.endswith("?"):
        return None
    text = re.split(r"[,;] (?:so )?(?:I'll|I will|let me) ", text)[0]
    score = 2 * (text != body and has(r"cause|problem|issue|bug|reason|culprit|because|turns out|found", body))
    score += has(_CAUSAL, text) + has(r"because|so|caus\w+", text)
    return (score, text, sentence) if len(text.split()) > 5 and not opens("i", text) else None


def _named(claim: str, before: Sequence[Turn]) -> str:
    """A bare "that didn't work", with what the agent had last said that it would try. Empty if it said nothing."""
    plans = (sentence for turn in before if turn.role == "assistant" for sentence in prose.sentences(turn.text)[::-1])
    plan = next(
        filter(None, (re.search(r"(?i)\b(?:I'll|I will|let me|let's) try ([^,]+)", one) for one in plans)), None
    )
    rest = re.match(r"(?i)(?:that|this|it) (.+)", claim)
    return f"Trying {plan[1].rstrip('.:')} {rest[1]}" if plan and rest else ""


def attempts(turns: Sequence[Turn]) -> Iterator[tuple[int, Proposal]]:
    """What the agent says that it tried in vain, when it names the thing and says why it failed."""
    for at, turn in enumerate(turns):
        said = prose.sentences(turn.text) if turn.role == "assistant" else []
        for sentence, following in zip(said, [*said[1:], ""], strict=False):
            body = prose.opening(sentence)[1]
            tried = opens(r"i (?:first |also )?tried", body) and has(r"but|however", body)
            undone = opens(r"\w+ing", body) and has(_UNDONE, f"{body.partition(' ')[2]} {following}")
            if not (tried or undone or has(_IN_VAIN, body)) or has(_SLIP, body) or body.endswith("?"):
                continue
            edited = nearby.touched(nearby.exchange(turns, at, -1))
            claim, why = prose.reasoned(re.split(r"[,;] (?:so )?(?:I'll|I'm|I will|let me) ", body)[0])
            if not why and has(_CAUSAL, following) and not opens(_NARRATION, following):
                why = following.rstrip(".")
            explained = why or tried or len(prose.clauses(claim)) > 1
            if not prose.standalone(claim, None):
                claim = _named(claim, nearby.exchange(turns, at, -1))
            if edited and explained and claim:
                text, about = prose.finished(re.sub(r"^I (?:first |also )?", "", claim)), edited[:_MAX_FILES]
                yield at, Proposal(text=text, kind="attempt", outcome="failed", why=why, about=about, evidence=sentence)
                break
