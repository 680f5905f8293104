"""How well each of some changes fits the text of a fix, by the rare words and the literals that they share."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from gitmem.anchors.edits import Code, Edit
from gitmem.code.checkout import Checkout
from gitmem.git import history
from gitmem.model.gist import stem
from gitmem.model.terms import STOP_WORDS, terms

# The edits of each commit, newest first, and under None those that are not committed.
Changes = Mapping[str | None, Sequence[Edit]]

# What a word of the text is worth, by where a change has it.
_IN_SUBJECT = 1.0
_ADDED_OR_REMOVED = 1.0
_ON_CHANGED_LINES = 0.5
_IN_BODY = 0.7
_IN_OTHER_FILES = 0.6  # Its tests and its entry in the changelog often describe the bug.
_USUAL_WORDS = 20  # A place with more words than this shares some with any text, so each is worth less.
_MAX_OTHER_FILES = 8

_MESSAGES_READ = 1_000  # To learn which words are common in this project.
_MESSAGES_ASSUMED = 300  # In a short history, no word has yet shown itself to be common.

_EMPTY_WORDS = STOP_WORDS | {"fix", "fixed", "fixes", "bug", "now", "must", "longer", "used", "instead", "self"}
_LITERAL = r"[^\s`'\"]*[^\w\s`'\",.;:()-][^\s`'\",.;)]*|--[\w-]+"  # Such as `2>&1`, `<=` or `--key`.


def scores(checkout: Checkout, text: str, changes: Changes, messages: Mapping[str, str]) -> dict[str | None, float]:
    """Return a score for each change. A word that only its subject has, in all the project's log, is worth 1."""
    names = (f"{edit.new.path} {edit.new.symbol or ''}" for edits in changes.values() for edit in edits)
    wanted = words([text]) - words(names)  # The name of the code says nothing of which change it was.
    literals = {literal for literal in re.findall(_LITERAL, text) if len(literal) > 1}
    shared = {}
    for commit, edits in changes.items():
        worths = _worths(checkout, commit, edits, messages.get(commit or "", ""))
        shared[commit] = {word: worths[word] for word in sorted(wanted & worths.keys())}
        shared[commit] |= {literal: _ADDED_OR_REMOVED for literal in sorted(literals) if _moves(edits, literal)}

    holders = Counter(word for worths in shared.values() for word in worths)
    rarity = _rarity(checkout, holders)
    return {
        commit: sum(worth * rarity[word] / math.sqrt(holders[word]) for word, worth in worths.items())
        for commit, worths in shared.items()
    }


def words(texts: Iterable[str]) -> set[str]:
    """Return the stems of the words that mean something."""
    return {stem(term) for term in set(terms(" ".join(texts))) - _EMPTY_WORDS}


def _rarity(checkout: Checkout, wanted: Iterable[str]) -> dict[str, float]:
    """Return for each word a number from 0, if every commit's message has it, to 1, if at most one does."""
    messages = [words([message]) for message in history.messages(checkout.files.repo, limit=_MESSAGES_READ)]
    total = max(len(messages), _MESSAGES_ASSUMED)
    return {word: 1 - math.log(max(1, sum(word in message for message in messages)), total) for word in wanted}


def _worths(checkout: Checkout, commit: str | None, edits: Sequence[Edit], message: str) -> dict[str, float]:
    """Return the words of a change, each with the worth of the best place in which it stands."""
    subject, _, body = message.partition("\n")
    old = Counter(line for edit in edits for line in _lines(edit.old))
    new = Counter(line for edit in edits for line in _lines(edit.new))
    removed, added = words(old - new), words(new - old)
    places = [
        (_IN_SUBJECT, words([subject])),
        (_ADDED_OR_REMOVED, added ^ removed),
        (_ON_CHANGED_LINES, added | removed),
        (_IN_BODY, words([body])),
        (_IN_OTHER_FILES, words(_patch_lines(checkout, commit) if commit else [])),
    ]
    worths: dict[str, float] = {}
    for worth, found in places:
        diluted = worth * math.sqrt(_USUAL_WORDS / max(_USUAL_WORDS, len(found)))
        for word in found:
            worths[word] = max(diluted, worths.get(word, 0))
    return worths


def _moves(edits: Sequence[Edit], literal: str) -> bool:
    """Return whether a change puts a literal in or takes it out."""

    def count(code: Code | None) -> int:
        return sum(line.count(literal) for line in _lines(code))

    return any(count(edit.old) != count(edit.new) for edit in edits)


def _lines(code: Code | None) -> list[str]:
    return [line.strip().decode(errors="replace") for line in code.text()] if code else []


def _patch_lines(checkout: Checkout, commit: str) -> list[str]:
    """Return every line that a commit changed, or none if it changed many files."""
    repo = checkout.files.repo
    if repo.promisors:  # Git would go to the network for each of the files.
        return []
    if len(history.changed_paths(repo, f"{commit}^", commit)) > _MAX_OTHER_FILES:
        return []
    return [line.decode(errors="replace") for patch in history.diff(repo, None, commit) for line in patch.lines]
