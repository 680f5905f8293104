"""Reading a commit's message: whether it is a fix or a revert, and how well it explains itself."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmem.model.terms import terms
from gitmem.util.text import one_line

_MAX_BODY = 20_000  # Characters that are read.
_MAX_REASON = 600  # Characters.
_FEWEST_WORDS_OF_A_FIX = 6
_FEWEST_NEW_WORDS_OF_A_FIX = 3  # With fewer, the body only repeats the subject.
_FEWEST_NEW_WORDS_OF_A_REVERT = 2
_MOST_SIGNS = 3  # Of each sort. More show a long text, and not a better one.
_WORDS_OF_A_FULL_SUBJECT = 4  # After its prefix. "Fix the parser" says too little to be a memory.
_FILLER = "a an and bug change commit fix fixed fixes for in is issue it of on pr revert reverts that the this to with"

_PULL_REQUEST_NUMBER = r"\s*\(#\d+\)"
# Subjects such as `Revert "Add a cache"` and `revert(api): add a cache`, or `Fix ...` and `api: hotfix ...`.
_REVERT = r'(?i)revert(?:\([^)]*\))?!?:? +"?\s*(?P<reverted>.+?)"?'
_FIX = r"(?i)(?:\[[^]]*\]:? )?(?:[\w/.-]+: )?(?:bug|hot)?fix(?:e[sd])?\b(?:\([^)]*\))?"
# A subject about the upkeep of a project, and not about how its code behaves.
_CHORE = (
    r"(?i)\b(?:typos?|spelling|grammar|wording|lint\w*|clippy|formatting|whitespace|docs?|docstrings?|documentation"
    r"|readme|changelog|release notes|comments?|ci|mypy|typing|deps|bump|tests?|flaky|nits?)\b"
    r"|\b(?:pr|code) review|review feedback"
)

# The parts of a body that give no reason.
_AFTER_THE_REASON = r"(?ims)^(?:#+ *|\*\*)?(?:test plan|testing|tests|verification|validation|checklist)\W*$.*"
_MARKUP = r"(?s)<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)|\*\*(?=\S)|(?<=\S)\*\*"
_LISTING = r"(?ms)^ *```.*?(?:^ *```|\Z)|^\n(?:(?:\t| {4})[^\n]*\n){3,}"  # Code or a log, which one line cannot hold.
_LINK = r"\[([^][\n]+)\]\([^()\s]+\)"
_BOILERPLATE = (
    r"(?im)^this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?"
    r"|^(?:\w+(?:-\w+)+: *\S+$|[\w-]+-(?:by|id|on|to):.*|(?:cc|refs?|link):.*)"  # A trailer.
    r"|^\W*(?:fix(?:es)?|close[sd]?|resolves?|see|reverts):? +\S*(?:#\d|://)\S*$"  # A link to an issue.
    r"|^\(cherry picked.*|^\W*generated (?:with|by) .*|^\[\w+\]:? .*"
    r"|^(?:\* |#|-{3,}|\||- \[[ x]\]).*"  # A squashed commit's subject, a heading, a rule, a table or a checklist.
)
_WHOLE_SENTENCES = rf".{{{_MAX_REASON // 3},{_MAX_REASON - 1}}}(?<! \d)\.(?= )"  # The `2.` of a list ends none.

# A good explanation says what went wrong, and why it did.
_HARM = (
    r"(?i)\b(crash|panic|segfault|thr[eo]w|fail|error|hang|fr[eo]+z|deadlock|race|leak|corrupt|overflow|los[st]|drop"
    r"|wrong|incorrect|silent|ignor|regress|br[eo]+a?k|stale|duplicat|never|miss|null|nil\b|undefined|invalid)"
)
_CAUSE = (
    r"(?i)\b(because|since|so|caus\w+|otherwise|when|whenever|if|but|however|instead|result\w+|therefore|due to"
    r"|led to|leads to|assum\w+|must)\b"
)


class Message(NamedTuple):
    """A commit's message, in its parts."""

    subject: str  # Without the number of its pull request.
    reason: str  # The start of the body on one line, without boilerplate.
    reverted: str | None  # The subject of the commit that it reverts.

    @property
    def reverts_a_revert(self) -> bool:
        return re.match(_REVERT, self.reverted or "") is not None

    @property
    def is_explained(self) -> bool:
        """Whether it is a revert or a fix of some behaviour, with a body that says more than its subject."""
        new_words = len(set(terms(self.reason)) - set(terms(f"{self.subject} {_FILLER}")))
        if self.reverted:
            return new_words >= _FEWEST_NEW_WORDS_OF_A_REVERT
        is_chore = re.search(_CHORE, self.subject) is not None
        is_long_enough = len(self.reason.split()) >= _FEWEST_WORDS_OF_A_FIX
        return not is_chore and is_long_enough and new_words >= _FEWEST_NEW_WORDS_OF_A_FIX

    @property
    def clarity(self) -> int:
        """How well it explains: a point for each word of harm or of cause, and some for a subject that says much."""
        harms = {word.lower() for word in re.findall(_HARM, f"{self.subject} {self.reason}")}
        causes = {word.lower() for word in re.findall(_CAUSE, self.reason)}
        subject_words = len(re.sub(_FIX, "", self.subject, count=1).strip(":! ").split())
        says_much = subject_words >= _WORDS_OF_A_FULL_SUBJECT
        return min(len(harms), _MOST_SIGNS) + min(len(causes), _MOST_SIGNS) + _MOST_SIGNS * says_much


def read(message: str) -> Message:
    """Return the parts of a message. Only a fix or a revert is given its reason."""
    subject, _, body = message.partition("\n")
    subject = re.sub(_PULL_REQUEST_NUMBER, "", subject).strip()
    revert = re.fullmatch(_REVERT, subject)
    reason = _reason_in(body) if revert or re.match(_FIX, subject) else ""
    return Message(subject, reason, revert["reverted"] if revert else None)


def _reason_in(body: str) -> str:
    """Return the prose at the start of a body, cut after a sentence if it is too long."""
    text = body[:_MAX_BODY].replace("\r\n", "\n")
    text = re.sub(_MARKUP, "", re.sub(_AFTER_THE_REASON, "", text))
    text = re.sub(_LINK, r"\1", re.sub(_LISTING, "\n[…]\n", text))
    reason = one_line(re.sub(_BOILERPLATE, "", text))
    if len(reason) <= _MAX_REASON:
        return reason
    sentences = re.match(_WHOLE_SENTENCES, reason)
    return sentences[0] if sentences else one_line(reason, _MAX_REASON)
