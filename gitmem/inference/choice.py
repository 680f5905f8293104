"""Choosing, among the code that fits a statement, what to watch. It is nothing at all for a general remark."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitmem.anchors.statement import Statement, is_spelled_as_code
from gitmem.code.outline import Span, own_name
from gitmem.inference.ranking import Match, Ranking
from gitmem.inference.units import Line, Unit
from gitmem.inference.words import is_pair

_MAX_CHOSEN = 3
_RUNNERS_UP = 2
_CONSIDERED = 12

# The best match counts only if it has so many of the text's words, and such a share of them.
_ENOUGH_WORDS = 3
_ENOUGH_SHARE = 0.3
_ENOUGH_SHARE_OF_A_RULE = 0.5
_ENOUGH_WORDS_IN_A_SETTING = 2
_ENOUGH_SHARE_IN_A_SETTING = 0.5

# Another match joins it with this share of its score, if it is named or accounts for this share more of the text.
_NEARLY_AS_GOOD = 0.5
_ADDS_ENOUGH = 0.08
_AS_GOOD = 0.95

_LITERAL = r"""\b(?:\d[\d_.]*|[Tt]rue|[Ff]alse|None|null|nil)\b|"[^"]*"|'[^']*'"""

_THIN = 5  # Lines of code. Such a definition only declares something, or hands the work on.
_WORTH_FOLLOWING = 0.2  # Of the best score.


def named(ranking: Ranking) -> list[Match]:
    """Return the best definition for each name that could be nothing but code."""
    best: dict[str, Match] = {}
    for match in ranking.matches:
        if match.named_by and is_spelled_as_code(match.named_by):
            best.setdefault(match.named_by.word, match)
    return [match for match in best.values() if not _is_a_toss_up(match, ranking)][:_MAX_CHOSEN]


def _is_a_toss_up(match: Match, ranking: Ranking) -> bool:
    """Return whether another definition has the same name, and the text has no word to tell the two apart by."""
    if _words_shared(match.unit, ranking) - match.unit.name_words:
        return False
    rivals = (
        other for other in ranking.matches if other.named_by == match.named_by and other.unit.path != match.unit.path
    )
    return any(other.score >= _AS_GOOD * match.score for other in rivals)


def described(ranking: Ranking, statement: Statement, kind: str) -> list[Match]:
    """Return the best match if it is convincing, with others that account for words which it lacks."""
    may_be_a_rule = kind in ("convention", "decision") or statement.has_advice
    if not ranking.matches or not _is_convincing(ranking.matches[0], ranking, may_be_a_rule):
        return []
    best, *others = ranking.matches[:_CONSIDERED]
    # A class, such as an exception, is often only mentioned. That it still exists is checked anyway.
    wanted = [match for match in named(ranking) if match.unit.kind != "class" and not match.unit.is_constructor]
    total = sum(weight for word, weight in ranking.weights.items() if not is_pair(word))
    chosen = [best]
    covered = _words_shared(best.unit, ranking)
    for match in others:
        new_words = _words_shared(match.unit, ranking) - covered
        is_good = match.score >= _NEARLY_AS_GOOD * best.score
        adds_enough = sum(ranking.weights[word] for word in new_words) >= _ADDS_ENOUGH * total
        if len(chosen) < _MAX_CHOSEN and is_good and (adds_enough or match in wanted):
            chosen.append(match)
            covered |= new_words
    if all(len(match.unit.code) <= _THIN and match.unit.kind != "key" for match in chosen):
        chosen += _doing_the_work(best, ranking)
    if all(match in wanted for match in chosen):  # Then they are listed as the text lists them.
        chosen.sort(key=lambda match: statement.text.find(own_name(match.unit.name)))
    return chosen


def _words_shared(unit: Unit, ranking: Ranking) -> set[str]:
    return {word for word in ranking.weights if unit.has(word)}


def _is_convincing(match: Match, ranking: Ranking, may_be_a_rule: bool) -> bool:
    """Return whether the text names a definition or quotes it, or a fair share of its words stand there."""
    if match.has_message or match in named(ranking):
        return True
    if match.named_by and _is_a_toss_up(match, ranking):
        return False
    shared = _words_shared(match.unit, ranking)
    words = [word for word in ranking.weights if not is_pair(word)]
    share = len(shared.intersection(words)) / max(1, len(words))
    is_setting = match.unit.kind == "key" and not may_be_a_rule
    if is_setting and len(shared) >= _ENOUGH_WORDS_IN_A_SETTING and share >= _ENOUGH_SHARE_IN_A_SETTING:
        return True
    needed_share = _ENOUGH_SHARE_OF_A_RULE if may_be_a_rule else _ENOUGH_SHARE
    return len(shared) >= _ENOUGH_WORDS and (match.is_cited or share >= needed_share)


def _doing_the_work(thin: Match, ranking: Ranking) -> list[Match]:
    """Return the best function that a wrapper calls, or that reads what a setter or a field holds."""
    names = {own_name(thin.unit.name), *re.findall(r"(?<=\.)\w{4,}|\w{4,}(?=\()", _text_of(thin.unit.code))}
    for match in ranking.matches:
        unit = match.unit
        if match.score < thin.score * _WORTH_FOLLOWING:
            break
        has_a_body = len(unit.code) > _THIN and unit.kind in ("function", "method") and not unit.is_constructor
        if has_a_body and not names.isdisjoint(re.findall(r"\w+", _text_of(unit.code))):
            return [match]
    return []


def lines_that_set(ranking: Ranking, statement: Statement) -> Iterator[tuple[Unit, Line]]:
    """Yield for each name of a text the one line that sets it to a value of that text, such as `"LIMIT": 500,`.

    A table of defaults shares few words with the text, so it ranks below the code that reads the setting.
    """
    for mention in statement.mentions:
        if mention.form != "name" or mention.forbidden or not is_spelled_as_code(mention):
            continue
        name = mention.parts[-1]
        said = _literals_or_words(statement.without([mention.word]).text)
        assignment = re.compile(rf"""\W*{re.escape(name)}["']?\s*[:=](?!=)(.*)""")
        found = [
            (match.unit, line)
            for match in ranking.matches
            for line in (match.unit.code if match.is_cited else ())
            if (value := assignment.match(line.text))
            and said & _literals_or_words(" ".join(re.findall(_LITERAL, value[1])))
        ]
        if len(found) == 1:
            yield found[0]


def _literals_or_words(text: str) -> set[str]:
    """Return the words and numbers of a text, so that `500_000` meets `500,000` and `True` meets `true`."""
    return set(re.findall(r"\w+", re.sub(r"(?<=\d)[_,](?=\d)", "", text.lower())))


def constants_used(unit: Unit, spans: Sequence[Span], in_file: Sequence[Unit], ranking: Ranking) -> Iterator[Unit]:
    """Yield the constants that some lines use and the text speaks of. A limit or a default is often kept in one."""
    lines = [line for line in unit.code if any(first <= line.number <= last for first, last in spans)]
    names = set(re.findall(r"\w+", _text_of(lines)))
    for other in in_file:
        name = own_name(other.name)
        is_field = other.owner and not name.isupper()
        if other.kind == "constant" and name in names and not is_field and other is not unit:
            has_a_number = re.search(r"=\W*[0-9]", _text_of(other.code))  # The text may spell it as a word.
            if has_a_number or _words_shared(other, ranking) - other.place_words:
                yield other


def runners_up(ranking: Ranking, chosen: Sequence[Unit]) -> list[Unit]:
    """Return the best definitions that were not chosen."""
    floor = ranking.matches[0].score * _NEARLY_AS_GOOD
    good = (match.unit for match in ranking.matches[:_CONSIDERED] if match.score >= floor and match.unit.symbol)
    return [unit for unit in good if unit not in chosen][:_RUNNERS_UP]


def _text_of(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)
